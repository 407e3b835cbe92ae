"""Make a library fit the compute shader that holds it.

A function that takes a derivative or discards is valid only in a fragment shader, so it is printed
under `#ifdef FRAGMENT_STAGE`, as are its callers. Pixel-local storage becomes private. A shader has
one block of push constants at most, so any further immediate data becomes a uniform buffer.
"""

from __future__ import annotations

from shaderbuild import ir
from shaderbuild.lowering import make_private, replace_variable
from shaderbuild_glsl.writer.target import Target


def run(module: ir.Module, target: Target) -> None:
    if not module.library:
        return
    for function in module.functions:
        calls = ir.nodes_in(function.body, ir.traits.CALL)
        if (
            ir.traits_in(function.body) & ir.traits.DERIVATIVE
            or any(isinstance(each, ir.Discard) for each in ir.statements_in(function.body))
            or any(isinstance(n, ir.Call) and n.function in target.fragment_only for n in calls)
        ):
            target.fragment_only.add(function)
    for variable in [each for each in module.variables if each.space == "pixel_local"]:
        make_private(target.module, variable)
    for variable in [each for each in module.variables if each.space == "immediate"][1:]:
        replace_variable(module, variable, variable.remade("uniform", variable.store, "read"))
