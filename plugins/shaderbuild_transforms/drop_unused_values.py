"""Remove statements that compute a value, have no effect, and drop the value.

    _ = &buffer;  _ = a + b;  pure();   ->   (nothing)

Such a value may be a place or a handle, which other languages cannot mention alone. What it named
stays in the module, and so in the shader's interface.
"""

from __future__ import annotations

from shaderbuild import ir
from shaderbuild.lowering import blocks_in
from shaderbuild.plugin import Context


def run(module: ir.Module, context: Context) -> None:
    for function in module.functions:
        for block in blocks_in(function.body):
            for statement in block:
                if _is_idle(statement):
                    block[:] = [each for each in block if not _is_idle(each)]
                    break


def _is_idle(statement: ir.Stmt) -> bool:
    return isinstance(statement, ir.Evaluate) and not statement.value.traits & ir.traits.EFFECT
