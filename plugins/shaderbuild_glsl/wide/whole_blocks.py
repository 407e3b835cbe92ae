"""Copy an input or output block, or an array of vertices, part by part.

In GLSL a block is no value, and a patch's inputs have a length that the shader does not choose.

    let v = vertex;   ->   let v = Vertex(vertex.uv, vertex.normal);
"""

from __future__ import annotations

from typing import final

from shaderbuild import ir
from shaderbuild.plugin import Context
from shaderbuild_glsl.rewriting import Pass
from shaderbuild_glsl.target import Target, target_of


def run(module: ir.Module, context: Context) -> None:
    if module.wide:
        target = target_of(module, context)
        if any("block" in v.marks or is_patch_input(target, v) for v in module.variables):
            _Copies(target, ir.traits.OTHER_SPACE).run()


def is_patch_input(target: Target, variable: ir.Variable) -> bool:
    """Whether it has an element for each vertex of the patch that a tessellation stage is given."""
    if variable.space != "input" or not target.stage.startswith("tess"):
        return False
    is_own = variable.io is None or not variable.io.builtin
    return is_own and isinstance(variable.store, ir.Array) and not is_marked(variable, "patch")


def is_marked(variable: ir.Variable, mark: str) -> bool:
    """On the variable, or on its block's members, which must then all have it."""
    type = ir.innermost(variable.store)
    return mark in variable.marks or (isinstance(type, ir.Struct) and mark in type.members[0].marks)


@final
class _Copies(Pass):
    def _is_whole(self, place: ir.Expr) -> bool:
        if isinstance(place, ir.Variable) and is_patch_input(self.target, place):
            return True
        while isinstance(place, ir.Index):
            place = place.base
        return isinstance(place, ir.Variable) and "block" in place.marks

    def _load(self, place: ir.Expr) -> ir.Expr:
        if not self._is_whole(place):
            return ir.Load(place, place.pos)
        type = ir.store_of(place.type)
        return ir.Construct(type, [self._load(ir.part(place, i)) for i in range(ir.count_of(type))])

    def _store(self, place: ir.Expr, value: ir.Expr) -> None:
        if not self._is_whole(place):
            self.out.store(place, value)
            return
        for index in range(ir.count_of(value.type)):
            self._store(ir.part(place, index), ir.part(value, index))

    def leave(self, node: ir.Expr) -> ir.Expr:
        if isinstance(node, ir.Load) and self._is_whole(node.place):
            return self._load(self.out.keep(node.place))
        return node

    def statement(self, statement: ir.Stmt) -> None:
        self.descend(statement)
        if isinstance(statement, ir.Store) and self._is_whole(statement.place):
            self.out.body.pop()
            self._store(self.out.keep(statement.place), self.out.keep(statement.value, "block"))
