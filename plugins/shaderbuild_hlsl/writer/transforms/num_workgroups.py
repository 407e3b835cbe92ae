"""Read `num_workgroups` from a hidden cbuffer of that name, since HLSL has no semantic for it.

The engine fills it with the three `uint`s of the dispatch. With the option `vulkan`, the value is
SPIR-V's own built-in, and there is no cbuffer.
"""

from __future__ import annotations

from shaderbuild import ir
from shaderbuild.lowering import find_input, replace_input
from shaderbuild.plugin import Context
from shaderbuild_hlsl.writer.lowering.placing import hidden_cbuffer


def run(module: ir.Module, context: Context) -> None:
    parameter = find_input(module.entry_points[0].function, "num_workgroups")
    if parameter is None:
        return
    if context.options["vulkan"]:
        variable = ir.Variable("num_workgroups", "input", parameter.type, "read")
        variable.io = parameter.io
        module.variables.append(variable)
    else:
        variable = hidden_cbuffer(module, context, "num_workgroups", parameter.type)
    replace_input(module, parameter, ir.Load(variable))
