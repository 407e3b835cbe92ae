"""Compute a runtime-sized array's length from the size of its byte address buffer.

    arrayLength(buffer, 16, 32)   ->   (buffer.GetDimensions() - 16) / 32

`GetDimensions` returns through an argument, so each buffer gets a function.
"""

from __future__ import annotations

from typing import final

from shaderbuild import ir
from shaderbuild.lowering import Lowering
from shaderbuild.plugin import Context
from shaderbuild_hlsl.writer.lowering.buffers import Buffer, buffer_of


def run(module: ir.Module, context: Context) -> None:
    if any(isinstance(ir.innermost(variable.store), ir.Opaque) for variable in module.variables):
        _Lengths(module, ir.traits.INTRINSIC).run()


@final
class _Lengths(Lowering):
    def enter(self, node: ir.Expr) -> ir.Expr | None:
        if not isinstance(node, ir.Intrinsic) or node.name != "arrayLength":
            return None
        whole, offset, stride = node.arguments
        variable = ir.root_of(whole)
        assert isinstance(variable, ir.Variable)
        buffer = buffer_of(whole, variable, self)
        return self.call(
            f"{variable.name}_length",
            buffer.passed_with({}),
            lambda out, given: _length(out, buffer.received(given), offset, stride),
            -1,
            buffer.variable,
        )


def _length(out: ir.Writer, buffer: Buffer, offset: ir.Expr, stride: ir.Expr) -> ir.Expr:
    size = out.var("size", ir.U32)
    out.evaluate(ir.Intrinsic("GetDimensions", ir.VOID, [buffer.whole(), size], method=True))
    if isinstance(offset, ir.Constant) and offset.value == 0:
        return ir.binary("/", ir.Load(size), stride)
    return ir.binary("/", ir.binary("-", ir.Load(size), offset), stride)
