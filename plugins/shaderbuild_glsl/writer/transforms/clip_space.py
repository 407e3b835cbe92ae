"""Move the position from WGSL's clip space into OpenGL's, by option.

    remap_depth   gl_Position.z = 2.0 * gl_Position.z - gl_Position.w;
    flip_y        gl_Position.y = -gl_Position.y;

It is done last in a vertex or an evaluation shader, and ahead of each vertex of a geometry shader.
"""

from __future__ import annotations

from typing import final

from shaderbuild import ir
from shaderbuild.plugin import Context
from shaderbuild_glsl.writer.rewriting import Pass, at_end
from shaderbuild_glsl.writer.target import Target, target_of


def run(module: ir.Module, context: Context) -> None:
    if not context.options["remap_depth"] and not context.options["flip_y"]:
        return
    target = target_of(module, context)
    for variable in module.variables:
        if variable.space == "output" and variable.io and variable.io.builtin == "position":
            if target.stage == "geometry":
                _Vertices(target, variable).run()
            elif target.stage == "vertex" or target.stage == "tess_evaluation":
                _move(target, at_end(target), variable)


def _move(target: Target, out: ir.Writer, position: ir.Expr) -> None:
    y, z, w = [ir.part(position, index) for index in [1, 2, 3]]
    if target.options["remap_depth"]:
        out.store(z, ir.binary("-", ir.binary("*", 2.0, ir.Load(z)), ir.Load(w)))
    if target.options["flip_y"]:
        out.store(y, ir.Unary("-", ir.Load(y)))


@final
class _Vertices(Pass):
    def __init__(self, target: Target, position: ir.Variable) -> None:
        super().__init__(target, ir.traits.EFFECT)
        self.position = position

    def leave(self, node: ir.Expr) -> ir.Expr:
        if isinstance(node, ir.Builtin) and node.name == "emitVertex":
            _move(self.target, self.out, self.position)
        return node
