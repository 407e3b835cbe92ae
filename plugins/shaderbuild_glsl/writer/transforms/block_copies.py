"""Copy an input or output block, or an array of vertices, part by part.

In GLSL a block is no value, and a patch's inputs have a length that the shader does not choose.

    let v = vertex;   ->   let v = Vertex(vertex.uv, vertex.normal);
"""

from __future__ import annotations

from typing import final

from shaderbuild import ir
from shaderbuild_glsl.writer.rewriting import PartwiseCopies
from shaderbuild_glsl.writer.target import Target


def run(module: ir.Module, target: Target) -> None:
    if any("block" in v.decorations or is_patch_input(target, v) for v in module.variables):
        _Copies(target, ir.traits.OTHER_SPACE).run()


def is_patch_input(target: Target, variable: ir.Variable) -> bool:
    """Whether it has an element for each vertex of the patch that a tessellation stage is given."""
    if variable.space != "input" or not target.stage.startswith("tess"):
        return False
    is_own = variable.io is None or not variable.io.builtin
    return is_own and isinstance(variable.store, ir.Array) and not is_decorated(variable, "patch")


def is_decorated(variable: ir.Variable, word: str) -> bool:
    """On the variable, or on its block's members, which must then all have it."""
    type = ir.innermost(variable.store)
    return word in variable.decorations or (
        isinstance(type, ir.Struct) and word in type.members[0].decorations
    )


@final
class _Copies(PartwiseCopies):
    def is_whole(self, place: ir.Expr) -> bool:
        if isinstance(place, ir.Variable) and is_patch_input(self.target, place):
            return True
        while isinstance(place, ir.Index):
            place = place.base
        return isinstance(place, ir.Variable) and "block" in place.decorations
