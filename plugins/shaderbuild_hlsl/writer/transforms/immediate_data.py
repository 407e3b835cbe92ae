"""Assemble immediate data from raw words, at the start of the entry point.

`var<immediate>` has a storage buffer's layout. D3D12's root constants are read through a cbuffer,
which packs differently, so the hidden cbuffer `immediates` is an array of `uint4`.

    var<immediate> p: P   ->   var<private> p: P
                               p = P(bitcast<f32>(immediates[0].x), immediates[0].zw)

With the option `vulkan`, the words are the push constant block, and there is no cbuffer. SDL3
has no push constants, so its preset keeps the cbuffer.
"""

from __future__ import annotations

from shaderbuild import ir
from shaderbuild.lowering import Address, make_private, read_words, registers_for
from shaderbuild.plugin import Context
from shaderbuild_hlsl.writer.lowering.placing import hidden_cbuffer


def run(module: ir.Module, context: Context) -> None:
    # Only a library has more than one.
    originals = [variable for variable in module.variables if variable.space == "immediate"]
    if not originals:
        return
    largest = max([each.store for each in originals], key=lambda type: type.size)
    raw: ir.Expr
    if context.options["vulkan"] and not context.options["binding_preset"]:
        words = ir.Member("words", ir.array(ir.U32, ir.round_up(largest.size, 4) // 4))
        block = ir.Variable("immediates", "immediate", ir.Struct("ImmediateWords", [words]), "read")
        module.variables.append(block)
        raw = ir.Field(block, 0)
    else:
        raw = hidden_cbuffer(module, context, "immediates", registers_for(largest.size))

    entry = module.entry_points[0].function
    for variable in originals:
        private = make_private(module, variable)
        value = read_words(raw, variable.store, Address(0, []))
        entry.body.insert(0, ir.Store(private, value, variable.pos))
    entry.effects = True
