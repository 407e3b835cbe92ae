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
from shaderbuild.lowering import View, find_nodes, part_at, rerooted
from shaderbuild.plugin import Context
from shaderbuild_wgsl.writer.layouts import ANY, LayoutError, Shape, Shapes

_SPACES: Final = ir.traits.UNIFORM | ir.traits.STORAGE | ir.traits.IMMEDIATE | ir.traits.WORKGROUP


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
            accesses.views[variable] = _ShapeView(shape, made)
    if accesses.views or atomics:
        accesses.run()


def _atomic_parts(module: ir.Module) -> dict[ir.Expr, list[tuple[int, ...]]]:
    found: dict[ir.Expr, list[tuple[int, ...]]] = {}
    for node in find_nodes(module, ir.Builtin, ir.traits.ATOMIC):
        if node.overload.traits & ir.traits.ATOMIC:
            place, steps = node.arguments[0], list[int]()
            while isinstance(place, (ir.Index, ir.Field, ir.Swizzle)):
                steps.insert(0, place.index if isinstance(place, ir.Field) else ANY)
                place = place.base
            found.setdefault(place, []).append(tuple(steps))
    return found


@final
class _ShapeView(View):
    """A value that lies `at` a place. With a `column`, it is that column of the rows there."""

    def __init__(self, shape: Shape, at: ir.Expr, column: ir.Expr | None = None) -> None:
        super().__init__(shape.value if column is None else ir.element_of(shape.value))
        self.shape = shape
        self.at = at
        self.column = column
        if isinstance(shape.memory, ir.Struct):
            self.unrolled = ir.count_of(self.type)  # No loop can choose among members.

    def field(self, index: int) -> View:
        shape = self.shape
        if shape.is_plain():
            return _plain(ir.Field(self.at, index))
        if shape.slots[index] < 0:
            return _EmptyView(ir.part_of(self.type, index))
        return _ShapeView(shape.parts[index], ir.Field(self.at, shape.slots[index]))

    def element(self, index: ir.Expr) -> View:
        shape = self.shape
        if self.column is None and shape.transposed:
            return _ShapeView(shape, self.at, index)
        is_named = isinstance(shape.memory, (ir.Vector, ir.Struct))
        place = part_at(self.at, index) if is_named else ir.Index(self.at, index)
        if shape.is_plain():
            return _plain(place)
        view = _ShapeView(shape.parts[0], ir.Field(place, 0) if shape.wrapped else place)
        return view if self.column is None else view.element(self.column)

    def is_leaf(self) -> bool:
        return self.column is None and self.shape.is_plain()

    def place(self) -> ir.Expr:
        return self.at

    def _is_transposed(self) -> bool:
        is_matrix = isinstance(self.shape.memory, ir.Matrix)
        return is_matrix and self.shape.transposed and self.column is None

    def load(self, out: ir.Writer) -> ir.Expr:
        if isinstance(self.shape.memory, ir.Atomic):
            # It only reads, as the load that it stands for did, so it may sit in an expression.
            return ir.Intrinsic("atomicLoad", self.type, [self.at], ir.traits.READS)
        if self._is_transposed():
            return ir.builtin("transpose", ir.Load(self.at))
        return super().load(out)

    def store(self, out: ir.Writer, value: ir.Expr) -> None:
        if isinstance(self.shape.memory, ir.Atomic):
            out.evaluate(ir.builtin("atomicStore", self.at, value))
        elif self._is_transposed():
            out.store(self.at, ir.builtin("transpose", value))
        else:
            super().store(out, value if self.is_leaf() else out.keep(value, "value"))


@final
class _EmptyView(View):
    """A member that takes no room, or a part of one."""

    def field(self, index: int) -> View:
        return _EmptyView(ir.part_of(self.type, index))

    def element(self, index: ir.Expr) -> View:
        return self.field(0)

    def load(self, out: ir.Writer) -> ir.Expr:
        return ir.Zero(self.type)

    def store(self, out: ir.Writer, value: ir.Expr) -> None:
        pass


def _plain(place: ir.Expr) -> View:
    type = ir.store_of(place.type)
    return _ShapeView(Shape(type, type), place)


@final
class _Accesses(ir.Rewriter):
    def __init__(self, module: ir.Module) -> None:
        super().__init__(module, _SPACES)
        self.views: dict[ir.Expr, View] = {}

    def _view(self, place: ir.Expr) -> View:
        return self.views[ir.root_of(place)].follow(place, self)

    def _copied(self, place: ir.Expr) -> View:
        """The view of a place that is loaded or stored, which takes a length for each array."""
        view = self._view(place)
        type = view.type
        while isinstance(type, ir.Struct):
            type = type.members[-1].type
        if isinstance(type, ir.Array) and not type.count:
            raise self.module.error(f"WGSL has no value of the type {type.name}", self.out.pos)
        return view

    def statement(self, statement: ir.Stmt) -> None:
        if isinstance(statement, ir.Store) and ir.root_of(statement.place) in self.views:
            place = statement.place
            if statement.value.type.width != 1 and place.traits & ir.traits.READS:
                # It may become many stores, and one could change what an index reads.
                place = self._with_fixed_indices(place)
            self._copied(place).store(self.out, self.expression(statement.value))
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
        if isinstance(node, ir.Load) and ir.root_of(node.place) in self.views:
            place = node.place
            if place.traits & ir.traits.DYNAMIC_INDEX and place.type.traits & ir.traits.IMMEDIATE:
                # Its elements may be members now, which only a constant can choose among.
                base = place.operands()[0]
                return self.expression(rerooted(place, ir.Load(base), base))
            return self._copied(place).load(self.out)
        if isinstance(node.type, ir.Pointer) and ir.root_of(node) in self.views:
            view = self._view(node)
            if not isinstance(view, _ShapeView) or view.column is not None:
                raise self.module.error("WGSL has no pointer to such a part of a buffer", node.pos)
            return view.at
        return None

    def leave(self, node: ir.Expr) -> ir.Expr:
        if not isinstance(node, ir.Builtin) or not node.overload.traits & ir.traits.ATOMIC:
            return node
        place = node.arguments[0]
        if isinstance(ir.store_of(place.type), ir.Atomic):
            return ir.builtin(node.name, *node.arguments, pos=node.pos)
        return ir.Load(place, node.pos) if node.name == "atomicLoad" else node
