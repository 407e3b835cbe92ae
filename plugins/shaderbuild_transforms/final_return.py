"""End each function that has a result with a `return`, unless all its paths plainly do.

WGSL has shown that the end is never reached. A compiler's own analysis may not, and then refuses.

    fn f() -> i32 { loop { ... } }   ->   fn f() -> i32 { loop { ... }  return 0 }
"""

from __future__ import annotations

from shaderbuild import ir
from shaderbuild.plugin import Context


def run(module: ir.Module, context: Context) -> None:
    for function in module.functions:
        if function.result is not ir.VOID and not _returns(function.body):
            function.body.append(ir.Return(ir.Zero(function.result)))


def _returns(body: list[ir.Stmt]) -> bool:
    if not body:
        return False
    last = body[-1]
    if isinstance(last, ir.If) or isinstance(last, ir.Block):
        return all(_returns(block) for block in last.blocks())
    return isinstance(last, ir.Return)
