"""The inputs of the function that `wrap_entry_point` makes: one parameter each."""

from __future__ import annotations

from shaderbuild import ir


def find_input(wrapper: ir.Function, builtin: str) -> ir.Parameter | None:
    for parameter in wrapper.parameters:
        if parameter.io is not None and parameter.io.builtin == builtin:
            return parameter
    return None


def require_input(wrapper: ir.Function, builtin: str, type: ir.Type) -> ir.Parameter:
    """The parameter for a built-in value, which is added if the shader does not ask for it."""
    parameter = find_input(wrapper, builtin)
    if parameter is None:
        parameter = ir.Parameter(builtin, type, ir.Interface(builtin=builtin))
        wrapper.parameters.append(parameter)
    return parameter


def correct_input(module: ir.Module, parameter: ir.Parameter, value: ir.Expr) -> None:
    """Use `value`, which is made from the parameter, wherever the parameter was used."""
    ir.substitute(module, {parameter: value}, module.entry_points[0].function)


def replace_input(module: ir.Module, parameter: ir.Parameter, value: ir.Expr) -> None:
    """Use `value` in place of a parameter that HLSL has no semantic for."""
    correct_input(module, parameter, value)
    module.entry_points[0].function.parameters.remove(parameter)
