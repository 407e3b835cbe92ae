"""Move the position from WGSL's clip space into OpenGL's, by option.

    remap_depth   gl_Position.z = 2.0 * gl_Position.z - gl_Position.w;
    flip_y        gl_Position.y = -gl_Position.y;

It is done last in a vertex or an evaluation shader, and ahead of each vertex of a geometry shader.
"""

from __future__ import annotations

from functools import partial

from shaderbuild import ir
from shaderbuild_glsl.writer.rewriting import Pass, at_end
from shaderbuild_glsl.writer.target import Target


def run(module: ir.Module, target: Target) -> None:
    if not target.options["remap_depth"] and not target.options["flip_y"]:
        return
    for variable in module.variables:
        if variable.space == "output" and variable.io and variable.io.builtin == "position":
            if target.stage == "geometry":
                Pass(target, ir.traits.EFFECT).replace(ir.Builtin, partial(_emitted, variable))
            elif target.stage == "vertex" or target.stage == "tess_evaluation":
                _move(target, at_end(target), variable)


def _move(target: Target, out: ir.Writer, position: ir.Expr) -> None:
    y, z, w = [ir.part(position, index) for index in [1, 2, 3]]
    if target.options["remap_depth"]:
        out.store(z, ir.binary("-", ir.binary("*", 2.0, ir.Load(z)), ir.Load(w)))
    if target.options["flip_y"]:
        out.store(y, ir.Unary("-", ir.Load(y)))


def _emitted(position: ir.Variable, rewriter: Pass, node: ir.Builtin) -> ir.Expr:
    if node.name == "emitVertex":
        _move(rewriter.target, rewriter.out, position)
    return node
