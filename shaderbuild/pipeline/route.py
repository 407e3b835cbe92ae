"""The way from IR to one target format: transforms, a back end, and perhaps a compiler."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from shaderbuild.errors import PluginError, UsageError, suggest
from shaderbuild.pipeline.host import Host
from shaderbuild.pipeline.ordering import order_transforms
from shaderbuild.plugin import BackEnd, Compiler, FrontEnd, Option, Transform
from shaderbuild.plugin.options import resolve_options

_HOST_OPTIONS = (
    Option("compiler", None, "The compiler to use, where a format has several.", kinds=(str,)),
    Option("disable_transforms", [], "Transforms to leave out. The output may then be wrong."),
)


@dataclass(frozen=True)
class Route:
    """A format with its options checked.

    `options` are those that generated code depends on, and `compiler_options` those that only
    the binary does. Both are JSON-ready and have their defaults filled in.
    """

    format: str
    back_end: BackEnd
    transforms: list[Transform]
    compiler: Compiler | None
    options: dict[str, Any]
    compiler_options: dict[str, Any]

    @property
    def suffix(self) -> str:
        return (self.compiler or self.back_end).suffix


def known_formats(host: Host) -> list[str]:
    return sorted({*host.back_ends, *(compiler.format for compiler in host.compilers.values())})


def plan_route(host: Host, format: str, options: Mapping[str, Any] | None = None) -> Route:
    """Raises UsageError for an unknown format, an unknown option or a wrong value."""
    given = dict(options or {})
    own = resolve_options(
        _HOST_OPTIONS, {o.name: given[o.name] for o in _HOST_OPTIONS if o.name in given}
    )
    compiler = _choose_compiler(host, format, own["compiler"])
    language = compiler.language if compiler else format
    if language not in host.back_ends:
        if compiler:
            raise PluginError(
                f"compiler '{compiler.name}' of plugin '{host.owner(compiler).name}' "
                f"needs the unknown back end '{language}'"
            )
        raise UsageError(f"unknown format '{format}'{suggest(format, known_formats(host))}")
    back_end = host.back_ends[language]
    transforms = order_transforms(host, back_end)

    code_options = declared_options([*host.front_ends.values(), *transforms, back_end])
    binary_options = compiler.options if compiler else ()
    defaults = compiler.language_options if compiler else {}
    values = resolve_options(
        [*_HOST_OPTIONS, *code_options, *binary_options], {**defaults, **given}
    )

    def values_of(declared: Iterable[Option]) -> dict[str, Any]:
        return {option.name: values[option.name] for option in declared}

    names = [transform.name for transform in transforms]
    disabled = own["disable_transforms"]
    for name in disabled:
        if name not in names:
            hint = suggest(str(name), names)
            raise UsageError(f"option 'disable_transforms': unknown transform '{name}'{hint}")
    return Route(
        format,
        back_end,
        [transform for transform in transforms if transform.name not in disabled],
        compiler,
        values_of(code_options) | {"disable_transforms": sorted(disabled)},
        values_of(binary_options),
    )


def route_options(host: Host, route: Route) -> list[Option]:
    """Each option that the route's format takes, once."""
    transforms = order_transforms(host, route.back_end)
    options = declared_options([*host.front_ends.values(), *transforms, route.back_end])
    options += [*(route.compiler.options if route.compiler else ()), *_HOST_OPTIONS]
    return list({option.name: option for option in options}.values())


def declared_options(parts: Iterable[FrontEnd | Transform | BackEnd | Compiler]) -> list[Option]:
    return [option for part in parts for option in part.options]


def _choose_compiler(host: Host, format: str, name: str | None) -> Compiler | None:
    candidates = {n: c for n, c in host.compilers.items() if c.format == format}
    if name is None:
        return max(candidates.values(), key=lambda compiler: compiler.priority, default=None)
    if name not in candidates:
        hint = suggest(name, candidates)
        raise UsageError(f"option 'compiler': no compiler '{name}' makes {format}{hint}")
    return candidates[name]
