"""Give each buffer and workgroup variable a type whose WGSL layout is the one that it has.

    float a[4] at stride 16       ->   a: array<Stride16, 4>, read as a[i].value
    row_major mat4x3 m            ->   m: mat3x4f, read as transpose(m)
    vec3 v at offset 4            ->   v: array<f32, 3>, read as vec3f(v[0], v[1], v[2])
    uint n, with atomicAdd(n, 1)  ->   n: atomic<u32>, read as atomicLoad(&n)
    float a[2] in push constants  ->   a: Elements, read as a.e0, or array(a.e0, a.e1)[i]

Values keep their types, whose layouts mean nothing outside memory. A whole one is copied part by
part.
"""

from __future__ import annotations

from typing import Final, final

from shaderbuild import ir
from shaderbuild.plugin import Context
from shaderbuild_wgsl.writer.layouts import ANY, LayoutError, Shape, Shapes

_SPACES: Final = ir.traits.UNIFORM | ir.traits.STORAGE | ir.traits.IMMEDIATE | ir.traits.WORKGROUP
_MAX_UNROLLED: Final = 4


def run(module: ir.Module, context: Context) -> None:
    if not module.rules.explicit_layout:
        return
    atomics, accesses = _atomic_parts(module), _Accesses(module)
    buffers = Shapes(True)
    others = {"workgroup": Shapes(False), "immediate": Shapes(True, arrays=False)}
    for index, variable in enumerate(module.variables):
        paths = frozenset(atomics.get(variable, []) if variable.access != "read" else [])
        if not variable.traits & _SPACES or (variable.space == "workgroup" and not paths):
            continue
        try:
            shape = others.get(variable.space, buffers).of(variable.store, paths)
        except LayoutError as error:
            message = f"WGSL has no way to put {error}, as '{variable.name}' does"
            raise module.error(message, variable.pos) from None
        if not shape.is_plain() or variable in atomics:
            made = variable.remade(variable.space, shape.memory, variable.access)
            made.initializer = None
            module.variables[index] = made
            accesses.spots[variable] = _Spot(shape, made)
    if accesses.spots or atomics:
        accesses.run()


def _atomic_parts(module: ir.Module) -> dict[ir.Expr, list[tuple[int, ...]]]:
    found: dict[ir.Expr, list[tuple[int, ...]]] = {}
    for function in module.functions:
        for node in ir.nodes_in(function.body, ir.traits.ATOMIC):
            if isinstance(node, ir.Builtin) and node.overload.traits & ir.traits.ATOMIC:
                place, steps = node.arguments[0], list[int]()
                while isinstance(place, (ir.Index, ir.Field, ir.Swizzle)):
                    steps.insert(0, place.index if isinstance(place, ir.Field) else ANY)
                    place = place.base
                found.setdefault(place, []).append(tuple(steps))
    return found


@final
class _Spot:
    """Where a value lies. With a `column`, it is that column of the rows at `place`."""

    def __init__(self, shape: Shape, place: ir.Expr, column: ir.Expr | None = None) -> None:
        self.shape = shape
        self.place = place
        self.column = column

    def type(self) -> ir.Type:
        return self.shape.value if self.column is None else ir.element_of(self.shape.value)

    def is_plain(self) -> bool:
        return self.column is None and self.shape.is_plain()

    def member(self, index: int) -> _Spot | None:
        shape = self.shape
        if shape.is_plain():
            return _plain(ir.Field(self.place, index))
        slot = shape.slots[index]
        return None if slot < 0 else _Spot(shape.parts[index], ir.Field(self.place, slot))

    def element(self, index: ir.Expr) -> _Spot:
        shape = self.shape
        if self.column is None and shape.transposed:
            return _Spot(shape, self.place, index)
        place: ir.Expr
        if isinstance(index, ir.Constant) and isinstance(shape.memory, (ir.Vector, ir.Struct)):
            place = ir.part(self.place, index.value)
        else:
            place = ir.Index(self.place, index)
        if shape.is_plain():
            return _plain(place)
        spot = _Spot(shape.parts[0], ir.Field(place, 0) if shape.wrapped else place)
        return spot if self.column is None else spot.element(self.column)

    def part(self, index: int) -> _Spot | None:
        is_struct = isinstance(self.type(), ir.Struct)
        return self.member(index) if is_struct else self.element(ir.u32(index))


def _plain(place: ir.Expr) -> _Spot:
    type = ir.store_of(place.type)
    return _Spot(Shape(type, type), place)


def _is_long(type: ir.Array) -> bool:
    return not 0 < type.count <= _MAX_UNROLLED


@final
class _FromValue(ir.Mapper):
    """Makes an access take its part from the loaded value of its base."""

    def __init__(self, access: ir.Expr) -> None:
        self.base = access.operands()[0]

    def expression(self, node: ir.Expr) -> ir.Expr:
        return ir.Load(node) if node is self.base else node


@final
class _Accesses(ir.Rewriter):
    def __init__(self, module: ir.Module) -> None:
        super().__init__(module, _SPACES)
        self.spots: dict[ir.Expr, _Spot] = {}

    def _spot(self, place: ir.Expr) -> _Spot | None:
        """None for a member that takes no room, and for its parts."""
        if not isinstance(place, (ir.Index, ir.Field, ir.Swizzle)):
            return self.spots[place]
        base = self._spot(place.base)
        if base is None:
            return None
        if isinstance(place, ir.Field):
            return base.member(place.index)
        if isinstance(place, ir.Swizzle):
            return base.element(ir.u32(place.indices()[0]))
        return base.element(self.expression(place.index))

    def statement(self, statement: ir.Stmt) -> None:
        if isinstance(statement, ir.Store) and ir.root_of(statement.place) in self.spots:
            place = statement.place
            if statement.value.type.width != 1 and place.traits & ir.traits.READS:
                # It may become many stores, and one could change what an index reads.
                place = self._with_fixed_indices(place)
            spot = self._spot(place)
            self._store(self.out, spot, self.expression(statement.value))
        else:
            self.descend(statement)

    def _with_fixed_indices(self, place: ir.Expr) -> ir.Expr:
        if isinstance(place, ir.Field):
            return ir.Field(self._with_fixed_indices(place.base), place.index, place.pos)
        if not isinstance(place, ir.Index):
            return place
        base, index = self._with_fixed_indices(place.base), place.index
        if index.traits & (ir.traits.STORAGE | ir.traits.WORKGROUP | ir.traits.CALL):
            index = self.out.let("index", self.expression(index))
        return ir.Index(base, index, place.pos)

    def enter(self, node: ir.Expr) -> ir.Expr | None:
        if isinstance(node, ir.Load) and ir.root_of(node.place) in self.spots:
            place = node.place
            if place.traits & ir.traits.DYNAMIC_INDEX and place.type.traits & ir.traits.IMMEDIATE:
                # Its elements may be members now, which only a constant can choose among.
                return self.expression(place.map(_FromValue(place)))
            return self._load(self.out, self._spot(place), node.type)
        if isinstance(node.type, ir.Pointer) and ir.root_of(node) in self.spots:
            spot = self._spot(node)
            if spot is None or spot.column is not None:
                raise self.module.error("WGSL has no pointer to such a part of a buffer", node.pos)
            return spot.place
        return None

    def leave(self, node: ir.Expr) -> ir.Expr:
        if not isinstance(node, ir.Builtin) or not node.overload.traits & ir.traits.ATOMIC:
            return node
        place = node.arguments[0]
        if isinstance(ir.store_of(place.type), ir.Atomic):
            return ir.builtin(node.name, *node.arguments, pos=node.pos)
        return ir.Load(place, node.pos) if node.name == "atomicLoad" else node

    def _load(self, out: ir.Writer, spot: _Spot | None, type: ir.Type) -> ir.Expr:
        if spot is None:
            return ir.Zero(type)
        memory, count = spot.shape.memory, ir.count_of(type)
        if spot.is_plain():
            return ir.Load(spot.place)
        if isinstance(memory, ir.Atomic):
            # It only reads, as the load that it stands for did, so it may sit in an expression.
            return ir.Intrinsic("atomicLoad", type, [spot.place], ir.traits.READS)
        if spot.column is None and isinstance(memory, ir.Matrix):
            return ir.builtin("transpose", ir.Load(spot.place))
        if isinstance(type, ir.Array) and isinstance(memory, ir.Array) and _is_long(type):
            whole = out.var("copy", type)
            index, body = self._each(out, type)
            body.store(ir.Index(whole, index), self._load(body, spot.element(index), type.element))
            return ir.Load(whole)
        parts = [self._load(out, spot.part(i), ir.part_of(type, i)) for i in range(count)]
        return ir.Construct(type, parts)

    def _store(self, out: ir.Writer, spot: _Spot | None, value: ir.Expr) -> None:
        if spot is None:
            return
        type, memory = value.type, spot.shape.memory
        if spot.is_plain():
            out.store(spot.place, value)
        elif isinstance(memory, ir.Atomic):
            out.evaluate(ir.builtin("atomicStore", spot.place, value))
        elif spot.column is None and isinstance(memory, ir.Matrix):
            out.store(spot.place, ir.builtin("transpose", value))
        elif isinstance(type, ir.Array) and _is_long(type):
            whole = out.keep(value, "value")
            index, body = self._each(out, type)
            self._store(body, spot.element(index), ir.Index(whole, index))
        else:
            whole = out.keep(value, "value")
            for number in range(ir.count_of(type)):
                self._store(out, spot.part(number), ir.part(whole, number))

    def _each(self, out: ir.Writer, type: ir.Array) -> tuple[ir.Expr, ir.Writer]:
        if type.count == 0:
            raise self.module.error(f"WGSL has no value of the type {type.name}", out.pos)
        return out.for_range(0, type.count)
