"""Compute a runtime-sized array's length from the size of its byte address buffer.

    arrayLength(buffer, 16, 32)   ->   (buffer.GetDimensions() - 16) / 32

`GetDimensions` returns through an argument, so each buffer gets a function.
"""

from __future__ import annotations

from typing import final

from shaderbuild import ir
from shaderbuild.plugin import Context
from shaderbuild_hlsl.lowering.walk import Lowering


def run(module: ir.Module, context: Context) -> None:
    if any(isinstance(variable.store, ir.Opaque) for variable in module.variables):
        _Lengths(module, ir.traits.INTRINSIC).run()


@final
class _Lengths(Lowering):
    def enter(self, node: ir.Expr) -> ir.Expr | None:
        if not isinstance(node, ir.Intrinsic) or node.name != "arrayLength":
            return None
        buffer, offset, stride = node.arguments
        assert isinstance(buffer, ir.Variable)
        name = f"{buffer.name}_length"
        return self.call(name, {}, lambda out, _: _length(out, buffer, offset, stride), -1, buffer)


def _length(out: ir.Writer, buffer: ir.Expr, offset: ir.Expr, stride: ir.Expr) -> ir.Expr:
    size = out.var("size", ir.U32)
    out.evaluate(ir.Intrinsic("GetDimensions", ir.VOID, [buffer, size], method=True))
    if isinstance(offset, ir.Constant) and offset.value == 0:
        return ir.binary("/", ir.Load(size), stride)
    return ir.binary("/", ir.binary("-", ir.Load(size), offset), stride)
