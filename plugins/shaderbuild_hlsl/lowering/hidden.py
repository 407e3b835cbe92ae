"""Resources that the source does not declare, and that the engine must bind all the same."""

from __future__ import annotations

from typing import Any, Final

from shaderbuild import ir
from shaderbuild.plugin import Context

HIDDEN_REGISTERS: Final = {
    "immediates": 1000,
    "num_workgroups": 1001,
    "first_index": 1002,
    "draw_index": 1003,
}
"""Where each hidden cbuffer is in space 0, unless an option places it."""


def list_hidden(context: Context, variable: ir.Variable, more: dict[str, Any]) -> None:
    """Put a variable in the reflection's `hidden`. `assign_registers` completes the entry.

    A `target` in `more` holds the space, or the space and register, that the user asked for.
    """
    entry: dict[str, Any] = {"name": variable.name, "access": variable.access}
    if variable.space == "uniform":
        entry |= {"kind": "uniform_buffer", "size": variable.store.size}
    entry |= more
    context.reflection["hidden"].append(entry)
    variable.notes["entry"] = entry


def hidden_cbuffer(module: ir.Module, context: Context, name: str, type: ir.Type) -> ir.Variable:
    """A cbuffer at the place that the option `name` gives. HLSL must pack `type` as WGSL does."""
    variable = ir.Variable(name, "uniform", type, "read")
    variable.notes["packed"] = True
    module.variables.append(variable)
    list_hidden(context, variable, {"target": context.options[name]})
    return variable
