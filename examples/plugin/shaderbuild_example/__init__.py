"""A plugin with a transform, `small_powers`, and two back ends, `dot` and `c`."""

from shaderbuild import hookimpl
from shaderbuild.plugin import BackEnd, Option, Transform

from .c import TRANSFORMS, c_scalars, print_c
from .call_graph import print_call_graph
from .small_powers import small_powers


@hookimpl
def shaderbuild_transforms() -> list[Transform]:
    largest = Option("largest_power", 4, "The largest exponent for which pow is multiplied out.")
    after = {"substitute_overrides": "an override's value is a constant exponent too"}
    targets = ["hlsl", "glsl"]
    return [
        Transform("small_powers", small_powers, targets=targets, after=after, options=[largest]),
        Transform("c_scalars", c_scalars),
    ]


@hookimpl
def shaderbuild_back_ends() -> list[BackEnd]:
    return [
        BackEnd("dot", print_call_graph, suffix=".dot", transforms=["empty_entry_point"]),
        BackEnd("c", print_c, suffix=".c", transforms=TRANSFORMS),
    ]
