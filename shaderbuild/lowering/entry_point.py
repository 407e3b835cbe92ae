"""Wrap an entry point, and change the inputs of the wrapper that `wrap_entry_point` makes."""

from __future__ import annotations

from shaderbuild import ir


def wrap_entry(module: ir.Module, name: str, inner_name: str) -> tuple[ir.Function, ir.Function]:
    """Give the entry point a new, empty function. Returns that, and the old one for it to call."""
    entry = module.entry_points[0]
    inner = entry.function
    entry.function, inner.name = ir.Function(name, [], ir.VOID, True, inner.pos), inner_name
    module.functions.append(entry.function)
    return entry.function, inner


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
    """Use `value` in place of a parameter that the target has no input for."""
    correct_input(module, parameter, value)
    module.entry_points[0].function.parameters.remove(parameter)
