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
    "subpass_textures",
    "narrow_interface",
    "narrow_pointers",
    "split_combined_samplers",
    "narrow_images",
    "narrow_builtins",
    "refuse_wide",
    "widen_integers",
    "uniform_inputs",
    "buffer_types",
    "distinct_bindings",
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
