"""Print a compute shader as C for GCC or Clang, to run one invocation after another.

The host sets each `struct { void *data; unsigned size; } buffer_GROUP_BINDING`, whose size is in
bytes, and calls `dispatch(x, y, z)`. Link with `-lm`.
"""

from functools import reduce

from shaderbuild import ir, lowering
from shaderbuild.plugin import Context, Printed

TRANSFORMS = """
    substitute_overrides empty_entry_point unwind_terminations legalize_interface legalize_builtins
    check_capabilities drop_unused_values fold_lets loops_to_for bounds_checks inline_pointer_lets
    specialize_pointer_parameters saturating_conversions integer_division
    float_remainder bit_builtins pack_builtins wrap_entry_point c_scalars lower_continuing
""".split()
SCALARS = {ir.BOOL: "unsigned", ir.I32: "int", ir.U32: "unsigned", ir.F32: "float"}
MATH = "acos asin atan ceil cos cosh exp exp2 floor log log2 sin sinh sqrt tan tanh trunc".split()
# Built-ins on scalars. `Scalars` names their arguments first, so a template can repeat one.
BUILTINS = {name: f"__builtin_{name}f({{0}})" for name in MATH} | {
    "atan2": "__builtin_atan2f({0}, {1})",
    "pow": "__builtin_powf({0}, {1})",
    "round": "__builtin_rintf({0})",
    "abs": "_Generic({0}, float: __builtin_fabsf({0}), default: {0} < 0 ? 0u - {0} : {0})",
    "sign": "({0} > 0) - ({0} < 0)",
    "min": "{1} < {0} || {0} != {0} ? {1} : {0}",
    "max": "{1} > {0} || {0} != {0} ? {1} : {0}",
    "clamp": "{0} > {2} || {1} > {2} ? {2} : {0} > {1} ? {0} : {1}",
    "saturate": "{0} > 1 ? 1 : {0} > 0 ? {0} : 0",
    "select": "{2} ? {1} : {0}",
}
POLYFILLS = set(lowering.POLYFILLS) - set(BUILTINS)
INPUTS = {
    "num_workgroups": "groups[#]",
    "workgroup_id": "group[#]",
    "local_invocation_id": "local[#]",
    "global_invocation_id": "group[#] * size[#] + local[#]",
}
# `Emitter` writes `while (true)`, and variables of several types may share one buffer.
HEAD = "#include <stdbool.h>\n#define MAY_ALIAS __attribute__((may_alias))"
DISPATCH = """void dispatch(unsigned x, unsigned y, unsigned z) {{
  const unsigned groups[] = {{x, y, z}}, size[] = {{{size}}};
  for (unsigned long long g = 0; g < 1ull * x * y * z; g++)
  for (unsigned i = 0; i < size[0] * size[1] * size[2]; i++) {{
    unsigned group[] = {{g % x, g / x % y, g / x / y}};
    unsigned local[] = {{i % size[0], i / size[0] % size[1], i / size[0] / size[1]}};
    {body};
  }}
}}"""


def parts(value: ir.Expr) -> list[ir.Expr]:
    type = value.type.store if isinstance(value.type, ir.Pointer) else value.type
    return [ir.part(value, index) for index in range(ir.count_of(type))]


class Scalars(lowering.Lowering):
    """Leaves operators and built-ins on scalars only, since C has no others."""

    def leave(self, node: ir.Expr) -> ir.Expr:
        name = node.name if isinstance(node, ir.Builtin) else ""
        if name and any(value.type.scalar not in SCALARS for value in node.arguments):
            return node  # The printer refuses its type, at this position.
        if name in POLYFILLS:
            return self.polyfill(node)
        if isinstance(node, ir.Swizzle) and len(node.letters) > 1:
            base = self.keep(node.base)
            return ir.Construct(node.type, [ir.part(base, "xyzw".index(c)) for c in node.letters])
        if isinstance(node, ir.Construct) and isinstance(node.type, ir.Vector):
            found = [part for value in node.arguments for part in self.scalars(value)]
            return ir.Construct(node.type, found * (node.type.count // len(found)), node.pos)
        if name in ("all", "any"):
            op = "&" if name == "all" else "|"
            return reduce(lambda a, b: ir.binary(op, a, b), self.scalars(node.arguments[0]))
        is_operator = isinstance(node, ir.Unary | ir.Binary | ir.Convert | ir.Bitcast)
        if name in BUILTINS or (is_operator and not isinstance(node.type, ir.Scalar)):
            return self.split(node)
        return node

    def keep(self, value: ir.Expr) -> ir.Expr:
        return self.out.keep(value, "value") if self.function else value

    def scalars(self, value: ir.Expr) -> list[ir.Expr]:
        return parts(self.keep(value)) if value.type.width > 1 else [value]

    def split(self, node: ir.Expr) -> ir.Expr:
        if any(value.type.scalar not in SCALARS for value in (node, *node.operands())):
            return node  # The printer refuses its type.
        operands = [self.keep(value) for value in node.operands()]
        if any(isinstance(value.type, ir.Matrix) for value in operands):
            return self.matrices(node, *operands)
        results = []
        for index in range(node.type.width):
            row = [ir.part(value, index) if value.type.width > 1 else value for value in operands]
            if isinstance(node, ir.Builtin):
                results.append(ir.builtin(node.name, *row, pos=node.pos))
            elif isinstance(node, ir.Binary):
                results.append(ir.binary(node.op, *row, node.pos))
            elif isinstance(node, ir.Unary):
                results.append(ir.Unary(node.op, *row, node.pos))
            else:
                results.append(type(node)(node.type.scalar, *row, node.pos))
        return ir.Construct(node.type, results, node.pos) if len(results) > 1 else results[0]

    def matrices(self, node: ir.Expr, left: ir.Expr, right: ir.Expr | None = None) -> ir.Expr:
        if not isinstance(node, ir.Binary):
            raise self.module.error("the C back end has no such operation on matrices", node.pos)
        if node.op != "*":
            values = [ir.binary(node.op, *x) for x in zip(parts(left), parts(right), strict=True)]
        elif left.type.width == 1 or right.type.width == 1:
            scale, matrix = (left, right) if left.type.width else (right, left)
            values = [ir.binary("*", column, scale) for column in parts(matrix)]
        elif left.type.width:
            values = [ir.builtin("dot", left, column) for column in parts(right)]
        elif right.type.width:
            terms = [ir.binary("*", *x) for x in zip(parts(left), parts(right), strict=True)]
            return reduce(lambda a, b: self.leave(ir.binary("+", a, b)), map(self.leave, terms))
        else:
            values = [ir.binary("*", left, column) for column in parts(right)]
        return ir.Construct(node.type, [self.leave(value) for value in values], node.pos)


def c_scalars(module: ir.Module, context: Context) -> None:
    Scalars(module, -1).run()


class Printer(lowering.Emitter):
    def __init__(self, module: ir.Module) -> None:
        super().__init__(lowering.Lines(), ir.Namer(set()))
        self.module, self.head, self.pos = module, [HEAD], -1
        self.types = {ir.VOID: "void"} | SCALARS

    def refuse(self, what: str, pos: int = -1) -> Exception:
        return self.module.error(f"the C back end has no {what}", pos if pos >= 0 else self.pos)

    def name(self, thing: ir.Symbol | ir.Function) -> str:
        # With a prefix, no name is a keyword, a macro or a function of C's library.
        return self.namer.name(thing, "s_" + thing.name)

    def type(self, type: ir.Type) -> str:
        """Each composite is a struct, padded to the source's layout, with a function `set_`."""
        if type in self.types:
            return self.types[type]
        fields, copies, end = [], [], 0
        if isinstance(type, ir.Struct):
            for index, member in enumerate(type.members):
                if member.offset < end or member.row_major or member.matrix_stride:
                    raise self.refuse(f"layout like that of '{member.name}'", member.pos)
                if member.offset > end:
                    fields.append(f"char pad{index}[{member.offset - end}];")
                fields.append(f"{self.type(member.type)} m{index};")
                copies.append(self.store(member.type, f"to->m{index}", f"from.m{index}") + ";")
                end = member.offset + member.type.size
            if type.size > end and type.members[-1].type.size:  # Not after a runtime array.
                fields.append(f"char pad[{type.size - end}];")
        elif isinstance(type, ir.Vector | ir.Matrix | ir.Array):
            element, count = ir.part_of(type, 0), ir.count_of(type)
            stride = element.size if isinstance(type, ir.Vector) else type.stride
            if stride < element.size:
                raise self.refuse(f"layout like that of '{type.name}'")
            fields.append(f"union {{ {self.type(element)} v; char stride[{stride}]; }} e[{count}];")
            copy = self.store(element, "to->e[i].v", "from.e[i].v")
            copies.append(f"for (int i = 0; i < {count}; i++) {copy};")
        else:
            raise self.refuse(f"type '{type.name}'")
        name = self.types[type] = f"t{len(self.types)}_{type.__class__.__name__.lower()}"
        self.head.append(f"typedef struct MAY_ALIAS {{ {' '.join(fields)} }} {name};")
        signature = f"static inline void set_{name}({name} *to, {name} from)"
        self.head.append(f"{signature} {{ {' '.join(copies)} }}")
        return name

    def store(self, type: ir.Type, place: str, value: str) -> str:
        # C's `=` would overwrite the padding in a buffer.
        is_padded = not type.width
        return f"set_{self.type(type)}(&{place}, {value})" if is_padded else f"{place} = {value}"

    def declaration(self, symbol: ir.Symbol, type: ir.Type) -> str:
        if isinstance(type, ir.Pointer):
            return f"{self.type(type.store)} *{self.name(symbol)}"
        return f"{self.type(type)} {self.name(symbol)}"

    def statement(self, statement: ir.Stmt, indent: str) -> None:
        self.pos = statement.pos if statement.pos >= 0 else self.pos
        super().statement(statement, indent)

    def simple(self, statement: ir.Stmt) -> str:
        if not isinstance(statement, ir.Store):
            return super().simple(statement)
        return self.store(statement.value.type, *map(self.expression, statement.expressions()))

    def composite(self, type: ir.Type, texts: list[str]) -> str:
        field = ".m{} = {}" if isinstance(type, ir.Struct) else ".e[{}].v = {}"
        return f"({self.type(type)}){{{', '.join(field.format(*x) for x in enumerate(texts))}}}"

    def constant(self, type: ir.Type, value: ir.Value) -> str:
        if isinstance(value, tuple):
            texts = [self.constant(ir.part_of(type, i), part) for i, part in enumerate(value)]
            return self.composite(type, texts)
        return f"({self.type(type)}){+value!r}"

    def expression(self, node: ir.Expr) -> str:
        """The text binds as tightly as a cast, and that of a place or a composite as a name."""
        texts = [self.expression(operand) for operand in node.operands()]
        type = "" if isinstance(node.type, ir.Pointer) else self.type(node.type)
        match node:
            case ir.Variable(space="storage" | "uniform"):
                return f"(*({self.type(node.store)} *){buffer_of(node)}.data)"
            case ir.Variable() if node.space not in ("function", "private"):
                raise self.refuse(f"{node.space} memory", node.pos)
            case ir.Parameter(type=ir.Pointer()):
                return f"(*{self.name(node)})"
            case ir.Symbol():
                return self.name(node)
            case ir.Constant():
                return self.constant(node.type, node.value)
            case ir.Zero():
                return f"({type}){{0}}"
            case ir.Load():
                return texts[0]
            case ir.Index():
                return f"{texts[0]}.e[{texts[1]}].v"
            case ir.Swizzle():
                return f"{texts[0]}.e[{'xyzw'.index(node.letters)}].v"
            case ir.Field():
                return f"{texts[0]}.m{node.index}"
            case ir.Construct():
                return self.composite(node.type, texts)
            case ir.Unary():
                wraps = node.type is ir.I32
                return f"({type}){node.op}({'(unsigned)' * wraps}{texts[0]})"
            case ir.Binary(op="<<" | ">>"):  # `bit_builtins` shifts by 32, so mask here.
                left = "(unsigned)" * (node.op == "<<") + texts[0]
                return f"({type})({left} {node.op} ({texts[1]} & 31))"
            case ir.Binary(op="+" | "-" | "*", type=ir.I32):  # Signed overflow must wrap.
                return f"(int)((unsigned){texts[0]} {node.op} {texts[1]})"
            case ir.Binary():
                return f"({type})({texts[0]} {node.op} {texts[1]})"
            case ir.Convert():
                return f"({type}){'!!' * (node.type is ir.BOOL)}{texts[0]}"
            case ir.Bitcast():
                source = self.type(node.operand.type)
                return f"(union {{ {source} from; {type} to; }}){{{texts[0]}}}.to"
            case ir.Call():
                marks = ["&" * isinstance(value.type, ir.Pointer) for value in node.arguments]
                return f"{self.name(node.function)}({', '.join(map(str.__add__, marks, texts))})"
            case ir.Builtin(name="arrayLength", arguments=[place]):
                buffer = buffer_of(ir.root_of(place))
                left = f"(char *){buffer}.data + {buffer}.size - (char *)&{texts[0]}"
                return f"(unsigned)(({left}) / {place.type.store.stride})"
            case ir.Builtin() if node.name not in BUILTINS:
                raise self.refuse(f"built-in '{node.name}'", node.pos)
            case ir.Builtin():
                return f"({type})({BUILTINS[node.name].format(*texts)})"
        raise self.refuse("expression of this kind", node.pos)

    def input(self, parameter: ir.Parameter) -> str:
        builtin = parameter.io.builtin
        if builtin == "local_invocation_index":
            return "i"
        if builtin not in INPUTS:
            raise self.refuse(f"input '{builtin}'", parameter.pos)
        return self.composite(parameter.type, [INPUTS[builtin].replace("#", n) for n in "012"])


def buffer_of(variable: ir.Variable) -> str:
    return f"buffer_{variable.group}_{variable.binding}"


def print_c(module: ir.Module, context: Context) -> Printed:
    printer, (entry,), steps = Printer(module), module.entry_points, []
    if entry.stage != "compute":
        raise printer.refuse(f"{entry.stage} shaders", entry.function.pos)
    for variable in module.variables:
        printer.pos = variable.pos
        if variable.space in ("storage", "uniform"):
            printer.head.append(f"struct {{ void *data; unsigned size; }} {buffer_of(variable)};")
        elif variable.space == "private":
            printer.out.add(f"static {printer.declaration(variable, variable.store)};")
            value = printer.expression(variable.initializer or ir.Zero(variable.store))
            steps.append(f"{printer.name(variable)} = {value}")
    for function in module.functions:
        printer.pos = function.pos if function.pos >= 0 else entry.function.pos
        result = printer.type(function.result)
        parameters = ", ".join(printer.declaration(p, p.type) for p in function.parameters)
        printer.out.add(f"static {result} {printer.name(function)}({parameters or 'void'}) {{")
        printer.block(function.body)
        printer.out.add("}")
    inputs = ", ".join(map(printer.input, entry.function.parameters))
    steps.append(f"{printer.name(entry.function)}({inputs})")
    size = ", ".join(map(printer.expression, entry.workgroup_size))
    printer.out.add(DISPATCH.format(size=size, body=";\n    ".join(steps)))
    return Printed("\n".join([*dict.fromkeys(printer.head), *printer.out.texts, ""]), "dispatch")
