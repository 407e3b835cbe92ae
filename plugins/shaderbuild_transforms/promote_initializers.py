"""Give a name to each array or struct value that is written out inside an expression.

HLSL, and old GLSL, can spell one only as the initializer of a declaration.

    return Light(colour, 2.0);   ->   let light = Light(colour, 2.0);  return light;
    WEIGHTS[i]                   ->   var<private, read> WEIGHTS = array(...);  WEIGHTS[i]

A constant becomes one read-only variable at module scope, however often it is used. Afterwards such
a value is the whole initializer of a declaration, or directly inside one. `Zero` is left alone,
but a part of it becomes a `Zero` itself, since DXC cannot index a cast.

A part that reads a buffer is named first, unless all parts are plain numbers and vectors. DXC would
give the whole value that buffer's layout, which its other parts lack, and make invalid SPIR-V.
"""

from __future__ import annotations

from typing import Final, final

from shaderbuild import ir
from shaderbuild.plugin import Context

# A back end may have made its storage buffers handles by now.
_BUFFERS: Final = ir.traits.STORAGE | ir.traits.UNIFORM | ir.traits.IMMEDIATE | ir.traits.HANDLE


def run(module: ir.Module, context: Context) -> None:
    _Promotion(module).promote()


def _is_written_out(node: ir.Expr) -> bool:
    return isinstance(node, (ir.Construct, ir.Constant)) and node.type.scalar is None


def _is_flat(node: ir.Construct) -> bool:
    """Whether all its parts are numbers or vectors of them, which have one form in any memory."""
    return all(part.type.width > 0 and part.type.scalar is not ir.BOOL for part in node.arguments)


def _name_for(type: ir.Type) -> str:
    name = type.name.lstrip("_") if isinstance(type, ir.Struct) else "values"
    return name[:1].lower() + name[1:]


@final
class _Promotion(ir.Rewriter):
    def __init__(self, module: ir.Module) -> None:
        super().__init__(module, ir.traits.AGGREGATE)
        self.constants: dict[object, ir.Variable] = {}
        self.seen: list[ir.Constant] = []

    def promote(self) -> None:
        module = self.module
        for override in module.overrides:
            default = override.initializer
            if default is not None and default.traits & ir.traits.AGGREGATE:
                message = f"the default of '{override.name}' uses an array or a struct"
                raise module.error(f"{message}, so it cannot be kept: give it a value", default.pos)
        variables, module.variables = module.variables, []
        for variable in variables:
            if variable.initializer is not None:
                variable.initializer = self._initializer(variable.initializer)
            module.variables.append(variable)
        for function in module.functions:
            if ir.holds(function.body, ir.traits.AGGREGATE):
                self.function = function
                function.body = self.block(function.body)

    def statement(self, statement: ir.Stmt) -> None:
        if isinstance(statement, ir.Bind):
            statement.value = self._initializer(statement.value)
            self.out.add(statement)
        elif isinstance(statement, ir.Declare) and statement.value is not None:
            statement.value = self._initializer(statement.value)
            self.out.add(statement)
        else:
            self.descend(statement)

    def _initializer(self, node: ir.Expr) -> ir.Expr:
        if _is_written_out(node):
            if isinstance(node, ir.Construct):
                return self._construct(node, _is_flat(node))
            if isinstance(node, ir.Constant) and (not node.name or self.function is None):
                return node
        return self.expression(node)

    def _construct(self, node: ir.Construct, flat: bool) -> ir.Expr:
        parts: list[ir.Expr] = []
        for index, part in enumerate(node.arguments):
            if isinstance(part, ir.Construct) and _is_written_out(part):
                parts.append(self._construct(part, False))
            elif flat or not part.traits & _BUFFERS:
                parts.append(self._initializer(part))
            else:
                name = node.type.members[index].name if isinstance(node.type, ir.Struct) else "item"
                parts.append(self.out.let(name, self.expression(part)))
        return ir.Construct(node.type, parts, node.pos)

    def enter(self, node: ir.Expr) -> ir.Expr | None:
        if isinstance(node, (ir.Index, ir.Field)) and isinstance(ir.root_of(node), ir.Zero):
            return ir.Zero(node.type)
        if not _is_written_out(node):
            return None
        if isinstance(node, ir.Constant):
            return ir.Load(self._shared(node), node.pos)
        value = self._initializer(node)
        if self.function is None:
            return ir.Load(self._global(_name_for(node.type), value), node.pos)
        return self.out.let(_name_for(node.type), value)

    def _shared(self, node: ir.Constant) -> ir.Variable:
        # Uses of one declaration share its value, so a large table is spelled only once. Others go
        # by their text, which tells 0.0 from -0.0. `seen` keeps each id from being used again.
        same = (node.type, id(node.value))
        if same not in self.constants:
            self.seen.append(node)
            equal = (node.type, node.name, repr(node.value))
            if equal not in self.constants:
                self.constants[equal] = self._global(node.name or _name_for(node.type), node)
            self.constants[same] = self.constants[equal]
        return self.constants[same]

    def _global(self, name: str, value: ir.Expr) -> ir.Variable:
        variable = ir.Variable(name, "private", value.type, "read", value.pos)
        variable.initializer = value
        self.module.variables.append(variable)
        return variable
