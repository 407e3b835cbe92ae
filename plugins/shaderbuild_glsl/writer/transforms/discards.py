"""Give two of a fragment's ends WGSL's meaning on OpenGL.

A store ahead of a `discard` must stay, and Mesa drops one that a later store would cover. So where
a shader writes a buffer or a texture, `memoryBarrier()` comes first.

OpenGL ignores the sample mask without multisampling, where WGSL applies its lowest bit:

    if (gl_NumSamples <= 1 && (gl_SampleMask[0] & 1) == 0) { discard; }
"""

from __future__ import annotations

from typing import final

from shaderbuild import ir
from shaderbuild.plugin import Context
from shaderbuild_glsl.writer.rewriting import at_end, call
from shaderbuild_glsl.writer.target import target_of


def run(module: ir.Module, context: Context) -> None:
    target = target_of(module, context)
    if target.stage != "fragment" or target.vulkan or not module.rules.portable:
        return
    for variable in module.variables.copy():
        if variable.space == "output" and variable.io and variable.io.builtin == "sample_mask":
            count = ir.Load(target.built_in("gl_NumSamples", "input", ir.I32))
            is_clear = ir.binary("==", ir.binary("&", ir.Load(variable), 1), 0)
            at_end(target).if_(ir.binary("&&", ir.binary("<=", count, 1), is_clear)).add(
                ir.Discard()
            )
    if any(_is_writable(variable) for variable in module.variables):
        _Fences(module, 0).run()


def _is_writable(variable: ir.Variable) -> bool:
    store = ir.innermost(variable.store)
    if isinstance(store, ir.Texture):
        return store.kind == "storage" and store.access != "read"
    return variable.space == "storage" and variable.access != "read"


@final
class _Fences(ir.Rewriter):
    def statement(self, statement: ir.Stmt) -> None:
        if isinstance(statement, ir.Discard):
            self.out.evaluate(call("memoryBarrier", ir.VOID, [], ir.traits.EFFECT))
        self.descend(statement)
