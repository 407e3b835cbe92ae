"""Register the WGSL front end and back end."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

from shaderbuild import hookimpl
from shaderbuild.plugin import BackEnd, Context, FrontEnd, Option, Printed, ReadRequest, Transform

if TYPE_CHECKING:
    from shaderbuild import ir
    from shaderbuild.plugin import Source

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


def _read(request: ReadRequest) -> ir.Module:
    from shaderbuild_wgsl.reader import read

    return read(request)


def _outline(source: Source) -> list[tuple[str, str]] | None:
    from shaderbuild_wgsl.linking.outline import outline

    return outline(source)


def _print(module: ir.Module, context: Context) -> Printed:
    from shaderbuild_wgsl.writing.printer import print_module

    return print_module(module, context)


@hookimpl
def shaderbuild_front_ends() -> list[FrontEnd]:
    extra = Option("extra_scalars", False, "admit i16, u16, i64, u64 and f64, which WGSL lacks")
    suffixes = [".wgsl", ".wesl"]
    return [
        FrontEnd("wgsl", _read, suffixes=suffixes, default=True, options=[extra], outline=_outline)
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
    def run(module: ir.Module, context: Context) -> None:
        import_module(f"{__package__}.writing.transforms.{name}").run(module, context)

    return Transform(name, run, **rules)


@hookimpl
def shaderbuild_back_ends() -> list[BackEnd]:
    defaults = {"keep_overrides": True}
    return [BackEnd("wgsl", _print, suffix=".wgsl", transforms=_PIPELINE, defaults=defaults)]
