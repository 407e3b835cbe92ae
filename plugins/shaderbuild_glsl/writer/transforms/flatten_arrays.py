"""Give each array of arrays one dimension, by option or where the version has no others.

    var a: array<array<f32, 3>, 2>;  a[i][j]   ->   var a: array<f32, 6>;  a[i * 3 + j]

A row that is read or written whole is copied element by element. One that a function writes
through goes by way of a variable. An input or output with a row for each vertex keeps its rows.

It is also done where there is an array of one array of matrices. glslang takes a constant of that
for a matrix with one argument, and folds it to other numbers.
"""

from __future__ import annotations

from typing import Any, Final, final

from shaderbuild import ir
from shaderbuild.lowering import Retyping, part_at, recast, types_in, value_at
from shaderbuild_glsl.writer.target import Target

_MAX_LISTED: Final = 16


def run(module: ir.Module, target: Target) -> None:
    is_asked = target.options["flatten_arrays"] or not target.has("nested_arrays")
    # Only the source makes such a type, so those that `glsl_check_version` found will do.
    if is_asked or any(_is_misfolded(type) for type in target.context.state(types_in, module)):
        _Flattener(module).flatten()


def _is_misfolded(type: ir.Type) -> bool:
    is_single = isinstance(type, ir.Array) and type.count == 1 and _span(type) > 1
    return is_single and isinstance(ir.innermost(type), ir.Matrix)


def _span(type: ir.Type) -> int:
    """How many elements of the flat array a value of `type` fills."""
    return type.count * _span(type.element) if isinstance(type, ir.Array) else 1


def _is_nested(type: ir.Type) -> bool:
    return isinstance(type, ir.Array) and isinstance(type.element, ir.Array)


def _plus(base: ir.Expr, index: ir.Expr) -> ir.Expr:
    if isinstance(base, ir.Constant) and isinstance(index, ir.Constant):
        return ir.u32(base.value + index.value)
    if isinstance(index, ir.Constant) and index.value == 0:
        return base
    if isinstance(base, ir.Constant) and base.value == 0:
        return index
    return ir.binary("+", base, recast(index, ir.U32))


@final
class _Flattener(Retyping):
    def __init__(self, module: ir.Module) -> None:
        super().__init__(module, self._flat)
        self.kept: set[ir.Expr] = set()
        if module.entry_points[0].stage not in ("vertex", "fragment"):
            stage = [each for each in module.variables if each.space in ("input", "output")]
            self.kept = {each for each in stage if _is_nested(each.store)}
        self.rows: list[tuple[ir.Expr, ir.Expr, ir.Variable]] = []
        """Each row that the current statement's call writes: array, start and stand-in."""

    def flatten(self) -> None:
        module = self.module
        module.structs = [each for each in module.structs if self.type(each) is each]
        if any(_is_nested(type) for type in types_in(module)):
            self.run()

    def member(self, old: ir.Member) -> ir.Member:
        return old.remade(self.type(old.type), old.size, old.align)

    def _flat(self, type: ir.Array, row: ir.Type) -> ir.Type:
        last, element = type, ir.innermost(row)
        if element is type.element:
            return type
        while isinstance(last.element, ir.Array):
            if last.length is not None or last.stride != last.element.size:
                raise self.module.error(f"{type.name} cannot be given one dimension", self.out.pos)
            last = last.element
        if type.length is not None:
            return ir.override_array(element, type.length, type.stride)
        return ir.array(element, _span(type), last.stride)

    def variable(self, old: ir.Variable) -> ir.Variable:
        self.out.pos = old.pos
        if old not in self.kept:
            return super().variable(old)
        row = ir.element_of(old.store)
        if self.type(row) is not row:
            raise self.module.error(f"{row.name} cannot be given one dimension", old.pos)
        return old

    def _value(self, type: ir.Type, value: Any) -> Any:
        if not type.traits & ir.traits.AGGREGATE:
            return value
        parts = [self._value(ir.part_of(type, index), each) for index, each in enumerate(value)]
        return tuple([each for row in parts for each in row] if _is_nested(type) else parts)

    def _row(self, node: ir.Expr) -> tuple[ir.Expr, ir.Expr]:
        """The flat array that `node` lies in, and the index at which it starts."""
        assert isinstance(node, ir.Index)
        is_inner = self._is_row(node.base)
        whole, start = self._row(node.base) if is_inner else (self.expression(node.base), ir.u32(0))
        index, span = recast(self.expression(node.index), ir.U32), _span(ir.store_of(node.type))
        if span > 1:
            index = ir.fold(ir.binary("*", index, span))
        return whole, _plus(start, index) if is_inner else index

    def _is_row(self, node: ir.Expr) -> bool:
        if not isinstance(node, ir.Index) or node.base in self.kept:
            return False
        return _is_nested(ir.store_of(node.base.type))

    def _kept_row(self, node: ir.Expr) -> tuple[ir.Expr, ir.Expr]:
        whole, start = self._row(node)
        return self.out.keep(whole, "rows"), self.out.keep(start, "start")

    def _read_row(self, whole: ir.Expr, start: ir.Expr, type: ir.Type) -> ir.Expr:
        count = ir.count_of(type)
        if count <= _MAX_LISTED:
            places = [ir.Index(whole, _plus(start, ir.u32(index))) for index in range(count)]
            return ir.Construct(type, [value_at(each) for each in places])
        row = self.out.var("row", type)
        at, body = self.out.for_range(0, count)
        body.store(ir.Index(row, at), value_at(ir.Index(whole, _plus(start, at))))
        return ir.Load(row)

    def _write_row(self, whole: ir.Expr, start: ir.Expr, source: ir.Expr) -> None:
        at, body = self.out.for_range(0, ir.count_of(ir.store_of(source.type)))
        body.store(ir.Index(whole, _plus(start, at)), value_at(ir.Index(source, at)))

    def enter(self, node: ir.Expr) -> ir.Expr | None:
        if isinstance(node, ir.Symbol):
            return self.symbols.get(node, node)
        source = node.place if isinstance(node, ir.Load) else node
        if source in self.kept:
            rows = [ir.Load(ir.part(source, index)) for index in range(ir.count_of(node.type))]
            return self.expression(ir.Construct(node.type, [*rows], node.pos))
        if self._is_row(source):
            whole, start = self._kept_row(source)
            type = self.type(ir.store_of(source.type))
            value = self._read_row(whole, start, type)
            if not isinstance(node.type, ir.Pointer):
                return value
            self.rows.append((whole, start, self.out.var("row", type, value)))
            return self.rows[-1][2]
        if isinstance(node, ir.Index) and self._is_row(node.base):
            whole, start = self._row(node)
            return ir.Index(whole, start, node.pos)
        if isinstance(node, ir.Builtin) and node.name == "arrayLength":
            length = ir.builtin(node.name, self.expression(node.arguments[0]))
            span = _span(ir.element_of(ir.store_of(node.arguments[0].type)))
            return ir.binary("/", length, span) if span > 1 else length
        if isinstance(node, ir.Call):
            return ir.Call(node.function, self.expressions(node.arguments), node.pos)
        type = self.type(node.type)
        if type is node.type:
            return None
        if isinstance(node, ir.Constant):
            return ir.Constant(type, self._value(node.type, node.value), node.pos, node.name)
        if isinstance(node, ir.Construct):
            return ir.Construct(type, self._parts(node), node.pos)
        if isinstance(node, ir.Builtin):
            return ir.builtin(node.name, *self.expressions(node.arguments), pos=node.pos)
        return ir.Zero(type, node.pos) if isinstance(node, ir.Zero) else None

    def _parts(self, node: ir.Construct) -> list[ir.Expr]:
        arguments = self.expressions(node.arguments)
        if not _is_nested(node.type):
            return arguments
        parts: list[ir.Expr] = []
        for row in arguments:
            kept = row if isinstance(row, ir.Construct) else self.out.keep(row, "row")
            parts += [part_at(kept, ir.u32(index)) for index in range(ir.count_of(row.type))]
        return parts

    def statement(self, statement: ir.Stmt) -> None:
        if isinstance(statement, ir.Store) and statement.place in self.kept:
            message = "a copy to all vertices at once cannot be given one dimension"
            raise self.module.error(message, statement.pos)
        if isinstance(statement, ir.Store) and self._is_row(statement.place):
            whole, start = self._kept_row(statement.place)
            self._write_row(whole, start, self.out.let("row", self.expression(statement.value)))
            return
        super().statement(statement)
        while self.rows:
            whole, start, row = self.rows.pop()
            self._write_row(whole, start, row)
