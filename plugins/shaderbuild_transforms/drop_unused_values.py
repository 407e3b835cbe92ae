"""Remove statements that compute a value, have no effect, and drop the value.

    _ = &buffer;  _ = a + b;  pure();   ->   (nothing)

Such a value may be a place or a handle, which other languages cannot mention alone. What it named
stays in the module, and so in the shader's interface.
"""

from __future__ import annotations

from shaderbuild import ir
from shaderbuild.lowering import replace_statements
from shaderbuild.plugin import Context


def run(module: ir.Module, context: Context) -> None:
    replace_statements(module, ir.Evaluate, _keep_effect)


def _keep_effect(out: ir.Writer, statement: ir.Evaluate) -> None:
    if statement.value.traits & ir.traits.EFFECT:
        out.add(statement)
