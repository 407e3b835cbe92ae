"""Register the WGSL front end and back end."""

from __future__ import annotations

from typing import Any

from shaderbuild import hookimpl
from shaderbuild.plugin import BackEnd, FrontEnd, Option, Transform, lazy

_PIPELINE = (
    "pinned_lengths",
    "substitute_overrides",
    "empty_entry_point",
    # The rest change only a wide module.
    "idle_requests",
    "unwind_terminations",
    "subpass_textures",
    "narrow_interface",
    "narrow_pointers",
    "least_access",
    "split_combined_samplers",
    "narrow_images",
    "narrow_builtins",
    "refuse_wide",
    "widen_integers",
    "uniform_inputs",
    "uniform_registers",
    "buffer_types",
    "distinct_bindings",
    "half_bitcasts",
    "total_overrides",
    "deferred_constants",
    "explicit_exits",
)


@hookimpl
def shaderbuild_front_ends() -> list[FrontEnd]:
    extra = Option("extra_scalars", False, "admit i16, u16, i64, u64 and f64, which WGSL lacks")
    suffixes = [".wgsl", ".wesl"]
    read = lazy("shaderbuild_wgsl.reader", "read")
    outline = lazy("shaderbuild_wgsl.linking.outline", "outline")
    return [
        FrontEnd("wgsl", read, suffixes=suffixes, default=True, options=[extra], outline=outline)
    ]


@hookimpl
def shaderbuild_transforms() -> list[Transform]:
    places = {"narrow_pointers": "each place must show its variable"}
    return [
        _transform("pinned_lengths", before={"substitute_overrides": "that uses the values"}),
        _transform(
            "uniform_inputs", after={"narrow_interface": "that stores the inputs", **places}
        ),
        _transform("buffer_types", after={"narrow_builtins": "that writes atomics", **places}),
        _transform("idle_requests", before={"narrow_interface": "it looks at the outputs"}),
        _transform(
            "uniform_registers", after=places, before={"buffer_types": "that lays out the rest"}
        ),
        _transform("least_access", after=places, before={"narrow_images": "that picks overloads"}),
        _transform("half_bitcasts", after={"widen_integers": "that writes some"}),
        _transform("total_overrides", after={"narrow_builtins": "that writes remainders"}),
        _transform("distinct_bindings", after={"split_combined_samplers": "that adds samplers"}),
        _transform("deferred_constants", after={"narrow_builtins": "that may write constants"}),
        _transform("explicit_exits", after={"narrow_builtins": "that adds returns and loops"}),
    ]


def _transform(name: str, **rules: Any) -> Transform:
    return Transform(name, lazy(f"shaderbuild_wgsl.writing.transforms.{name}"), **rules)


@hookimpl
def shaderbuild_back_ends() -> list[BackEnd]:
    defaults = {"keep_overrides": True}
    printer = lazy("shaderbuild_wgsl.writing.printer", "print_module")
    return [BackEnd("wgsl", printer, suffix=".wgsl", transforms=_PIPELINE, defaults=defaults)]
