"""Give two of a fragment's ends WGSL's meaning on OpenGL.

A store ahead of a `discard` must stay, and Mesa drops one that a later store would cover. So where
a shader writes a buffer or a texture, `memoryBarrier()` comes first.

OpenGL ignores the sample mask without multisampling, where WGSL applies its lowest bit:

    if (gl_NumSamples <= 1 && (gl_SampleMask[0] & 1) == 0) { discard; }
"""

from __future__ import annotations

from shaderbuild import ir
from shaderbuild.lowering import access_of, replace_statements
from shaderbuild_glsl.writer.resources import kind_of
from shaderbuild_glsl.writer.rewriting import at_end, call
from shaderbuild_glsl.writer.target import Target


def run(module: ir.Module, target: Target) -> None:
    if target.stage != "fragment" or target.vulkan or not module.rules.portable:
        return
    for variable in module.variables.copy():
        if variable.space == "output" and variable.io and variable.io.builtin == "sample_mask":
            count = ir.Load(target.built_in("gl_NumSamples", "input", ir.I32))
            is_clear = ir.binary("==", ir.binary("&", ir.Load(variable), 1), 0)
            is_masked = ir.binary("&&", ir.binary("<=", count, 1), is_clear)
            at_end(target).if_(is_masked).add(ir.Discard())
    if any(kind_of(v).startswith("storage") and access_of(v) != "read" for v in module.variables):
        replace_statements(module, ir.Discard, _fence)


def _fence(out: ir.Writer, discard: ir.Discard) -> None:
    out.evaluate(call("memoryBarrier", ir.VOID, [], ir.traits.EFFECT))
    out.add(discard)
