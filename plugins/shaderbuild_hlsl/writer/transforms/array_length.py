"""Compute a runtime-sized array's length from the size of its byte address buffer.

    arrayLength(buffer, 16, 32)   ->   (buffer.GetDimensions() - 16) / 32

`GetDimensions` returns through an argument, so each buffer gets a function.
"""

from __future__ import annotations

from functools import partial

from shaderbuild import ir
from shaderbuild.lowering import Lowering
from shaderbuild.plugin import Context
from shaderbuild_hlsl.writer.lowering.buffers import Buffer, buffer_of


def run(module: ir.Module, context: Context) -> None:
    """`storage_buffers` leaves the trait STORAGE on these intrinsics alone."""
    Lowering(module, ir.traits.STORAGE).replace(ir.Intrinsic, _lower)


def _lower(rewriter: Lowering, node: ir.Intrinsic) -> ir.Expr:
    if node.name != "arrayLength":
        return node
    whole, offset, stride = node.arguments
    variable = ir.root_of(whole)
    assert isinstance(variable, ir.Variable)
    buffer, name = buffer_of(whole, variable, rewriter), f"{variable.name}_length"
    return buffer.call(rewriter, name, {}, partial(_length, offset, stride), None)


def _length(offset: ir.Expr, stride: ir.Expr, out: ir.Writer, buffer: Buffer) -> ir.Expr:
    size = out.var("size", ir.U32)
    out.evaluate(ir.Intrinsic("GetDimensions", ir.VOID, [buffer.whole(), size], method=True))
    if isinstance(offset, ir.Constant) and offset.value == 0:
        return ir.binary("/", ir.Load(size), stride)
    return ir.binary("/", ir.binary("-", ir.Load(size), offset), stride)
