"""What this back end's transforms are made of."""

from __future__ import annotations

from collections.abc import Callable

from shaderbuild import ir
from shaderbuild_glsl.target import Target


class Pass(ir.Rewriter):
    """A rewriter that skips each function that lacks its traits."""

    def __init__(self, target: Target, interest: int) -> None:
        super().__init__(target.module, interest)
        self.target = target

    def run(self) -> None:
        self.target.waiting = self.module.functions
        super().run()
        self.target.waiting = []

    def run_with_overrides(self) -> None:
        """`run`, and on the defaults of the overrides that are kept too."""
        for override in self.module.overrides:
            if override.initializer is not None:
                override.initializer = self.expression(override.initializer)
        self.run()

    def begin_function(self, function: ir.Function) -> bool:
        return ir.holds(function.body, self.interest)

    def formula(
        self,
        name: str,
        node: ir.Expr,
        arguments: list[ir.Expr],
        body: Callable[[ir.Writer, list[ir.Expr]], ir.Expr],
    ) -> ir.Expr:
        """What replaces `node`: a call of a function that is made once for each list of types."""
        parameters = {"abcdef"[index]: each.type for index, each in enumerate(arguments)}
        function, out = self.helper(name, parameters, node.type)
        if out is not None:
            # The functions that the body asks for must come ahead of it.
            self.module.functions.pop()
            out.pos = function.pos = self.place_of(node)
            out.return_(body(out, list(function.parameters)))
            self.module.functions.append(function)
        return ir.Call(function, arguments, node.pos)

    def place_of(self, node: ir.Expr) -> int:
        return node.pos if node.pos >= 0 else self.out.pos

    def require(self, feature: str, node: ir.Expr) -> None:
        self.target.require(feature, self.place_of(node), self.function)


class PartwiseCopies(Pass):
    """Loads and stores, part by part, each place that `is_whole` picks."""

    def is_whole(self, place: ir.Expr) -> bool:
        raise NotImplementedError

    def part(self, whole: ir.Expr, index: int) -> ir.Expr:
        return ir.part(whole, index)

    def _load(self, place: ir.Expr) -> ir.Expr:
        if not self.is_whole(place):
            return ir.Load(place, place.pos)
        type = ir.store_of(place.type)
        return ir.Construct(
            type, [self._load(self.part(place, i)) for i in range(ir.count_of(type))]
        )

    def _store(self, place: ir.Expr, value: ir.Expr) -> None:
        if not self.is_whole(place):
            self.out.store(place, value)
            return
        for index in range(ir.count_of(value.type)):
            self._store(self.part(place, index), ir.part(value, index))

    def leave(self, node: ir.Expr) -> ir.Expr:
        if isinstance(node, ir.Load) and self.is_whole(node.place):
            return self._load(self.out.keep(node.place))
        return node

    def statement(self, statement: ir.Stmt) -> None:
        self.descend(statement)
        if isinstance(statement, ir.Store) and self.is_whole(statement.place):
            self.out.body.pop()
            self._store(self.out.keep(statement.place), self.out.keep(statement.value, "block"))


def call(name: str, type: ir.Type, arguments: list[ir.Expr], own: int = 0) -> ir.Expr:
    """A call of GLSL's function `name`."""
    return ir.Intrinsic(name, type, arguments, own)


def choose(condition: ir.Expr, then: ir.Expr, otherwise: ir.Expr) -> ir.Expr:
    return ir.Intrinsic("?:", then.type, [condition, then, otherwise])


def recast(value: ir.Expr, scalar: ir.Scalar) -> ir.Expr:
    """`ir.convert`, which also folds constants and drops a change of sign that it would undo."""
    source = ir.scalar_of(value.type)
    if source is scalar:
        return value
    type = ir.with_scalar(value.type, scalar)
    if isinstance(value, ir.Constant) and source.is_integer:
        return ir.Constant(type, ir.convert_value(value.value, value.type, type), value.pos)
    if isinstance(value, ir.Convert) and value.operand.type is type:
        if source.is_integer and scalar.is_integer and source.size == scalar.size:
            return value.operand
    return ir.Convert(type, value, value.pos)


def component(value: ir.Expr, index: int) -> ir.Expr:
    """A vector's component, or a scalar itself."""
    return value if ir.store_of(value.type).width == 1 else ir.part(value, index)


def vector_of(parts: list[ir.Expr]) -> ir.Expr:
    """Scalars and vectors of one scalar type, joined."""
    if len(parts) == 1:
        return parts[0]
    width = sum([each.type.width for each in parts])
    return ir.Construct(ir.vector(ir.scalar_of(parts[0].type), width), parts)


def resized(value: ir.Expr, width: int) -> ir.Expr:
    """A scalar or vector cut down, or filled up with zeros, to `width` components."""
    spare = width - value.type.width
    if spare < 0:
        return ir.Swizzle(value, "xyzw"[:width], value.pos)
    if spare == 0:
        return value
    return vector_of([value, ir.constant(ir.shaped(ir.scalar_of(value.type), spare), 0)])


def value_at(source: ir.Expr) -> ir.Expr:
    return ir.Load(source, source.pos) if isinstance(source.type, ir.Pointer) else source


def rerooted(place: ir.Expr, root: ir.Expr) -> ir.Expr:
    """The same chain of accesses, from another root."""
    if isinstance(place, ir.Index):
        return ir.Index(rerooted(place.base, root), place.index, place.pos)
    if isinstance(place, ir.Field):
        return ir.Field(rerooted(place.base, root), place.index, place.pos)
    if isinstance(place, ir.Swizzle):
        return ir.Swizzle(rerooted(place.base, root), place.letters, place.pos)
    return root


def with_element(type: ir.Type, element: ir.Type) -> ir.Type:
    """The same arrays, if any, around another element."""
    if isinstance(type, ir.Array):
        return ir.array(with_element(type.element, element), type.count)
    return element


def holds_array(type: ir.Type) -> bool:
    if isinstance(type, ir.Struct):
        return any(holds_array(member.type) for member in type.members)
    return isinstance(type, ir.Array)


def copy_converted(out: ir.Writer, place: ir.Expr, source: ir.Expr) -> None:
    """Store a place's or a value's content in a place of the same shape, converting scalars."""
    store = ir.store_of(place.type)
    if isinstance(store, (ir.Array, ir.Struct)):
        for index in range(ir.count_of(store)):
            copy_converted(out, ir.part(place, index), ir.part(source, index))
    else:
        out.store(place, recast(value_at(source), ir.scalar_of(store)))


def make_private(target: Target, variable: ir.Variable) -> ir.Variable:
    """Replace a global by a private variable, which the caller fills or passes on."""
    module = target.module
    made = ir.Variable(variable.name, "private", variable.store, "read_write", variable.pos)
    made.initializer, made.relaxed = variable.initializer, variable.relaxed
    module.variables[module.variables.index(variable)] = made
    ir.substitute(module, {variable: made})
    return made


def at_start(target: Target, out: ir.Writer) -> None:
    """Run some statements ahead of all else in `main`."""
    target.main().body[:0] = out.body


def at_end(target: Target) -> ir.Writer:
    """Where to write what must run last. After `glsl_entry_point`, `main` has no `return`."""
    return ir.Writer(target.main().body, target.main().pos)


def note_number(variable: ir.Variable, key: str) -> int:
    """A number in a variable's notes, or -1."""
    value = variable.notes.get(key, -1)
    return value if isinstance(value, int) else -1


def words_of(variable: ir.Variable, key: str) -> list[str]:
    """A list of words in a variable's notes, which the caller may add to."""
    words = variable.notes.setdefault(key, [])
    assert isinstance(words, list)
    return words


def typed_name(node: ir.Builtin) -> str:
    """A formula's name, such as `dot_i32x3`."""
    type = node.arguments[0].type
    return f"{node.name}_{ir.scalar_of(type).name}" + (f"x{type.width}" if type.width > 1 else "")
