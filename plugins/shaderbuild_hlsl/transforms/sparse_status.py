"""Give each sparse texture operation the variable that its status comes back through.

withStatus(t.Load(xy, status()))   ->   var status;  let texel = t.Load(xy, &status)
                                        SparseResult(i32(status), texel)
"""

from __future__ import annotations

from typing import final

from shaderbuild import ir
from shaderbuild.plugin import Context
from shaderbuild_hlsl.lowering.walk import Lowering
from shaderbuild_hlsl.spellings import STATUS, WITH_STATUS


def run(module: ir.Module, context: Context) -> None:
    if module.wide:
        _Statuses(module).run()


@final
class _Statuses(Lowering):
    def __init__(self, module: ir.Module) -> None:
        super().__init__(module, ir.traits.INTRINSIC)
        self.open: list[ir.Expr] = []

    def leave(self, node: ir.Expr) -> ir.Expr:
        if isinstance(node, ir.Intrinsic) and node.name == STATUS:
            self.open.append(self.out.var("status", ir.U32))
            return self.open[-1]
        if isinstance(node, ir.Intrinsic) and node.name == WITH_STATUS:
            code = ir.convert(ir.Load(self.open.pop()), ir.I32)
            return ir.Construct(node.type, [code, self.out.let("texel", node.arguments[0])])
        return node
