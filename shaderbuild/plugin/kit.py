"""A test kit for the authors of plugins. `docs/plugins.md` shows its use."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from textwrap import dedent
from typing import Any

from shaderbuild import ir
from shaderbuild.errors import UsageError, suggest
from shaderbuild.pipeline.host import Host, default_host
from shaderbuild.pipeline.interpreter import tuned_interpreter
from shaderbuild.pipeline.overrides import bind_overrides
from shaderbuild.pipeline.reflection import reflect
from shaderbuild.pipeline.route import declared_options, plan_route
from shaderbuild.pipeline.shader import Shader
from shaderbuild.pipeline.translation import Translation
from shaderbuild.plugin import Context
from shaderbuild.plugin.options import resolve_options

__all__ = ["Kit"]


class Kit:
    """The installed plugins, and the local ones at `plugins`.

    A source may be indented. Its `language` is a file's suffix, such as "hlsl", "frag" or "spv". By
    default text is WGSL, and bytes are SPIR-V. The IR is validated after each transform, which
    raises `ir.ValidationError` for a fault.
    """

    def __init__(self, plugins: Iterable[str | os.PathLike[str]] = ()) -> None:
        paths = [Path(plugin) for plugin in plugins]
        self._host = Host(paths) if paths else default_host()

    def transform(
        self,
        names: str | Sequence[str],
        source: str | bytes,
        *,
        entry_point: str | None = None,
        overrides: Mapping[str, Any] | None = None,
        options: Mapping[str, Any] | None = None,
        target: str = "hlsl",
        language: str | None = None,
    ) -> tuple[ir.Module, Context]:
        """Run only the named transforms, in the order given, on one entry point or a library."""
        host, back_end = self._host, self._host.back_ends[target]
        known = declared_options([*host.front_ends.values(), *host.transforms.values(), back_end])
        values = resolve_options(known, options or {})
        shader = self._read(source, language, values)
        entry_point, *others = shader.select(entry_point)
        if others:
            raise UsageError("the source has several entry points; name one")
        with tuned_interpreter():
            whole = shader.module_of(entry_point)
            bound, module = bind_overrides(whole, overrides or {}), ir.extract(whole, entry_point)
            context = Context(
                target=target,
                options=values,
                overrides=bound,
                reflection=reflect(module, bound),
                capabilities=set(back_end.capabilities or ()),
            )
            for name in [names] if isinstance(names, str) else names:
                if not (found := host.transforms_named(name, back_end)):
                    raise UsageError(f"unknown transform '{name}'{suggest(name, host.transforms)}")
                found[-1].run(module, context)
                ir.validate(module)
        return module, context

    def translate(
        self,
        source: str | bytes,
        target: str,
        *,
        overrides: Mapping[str, Any] | None = None,
        options: Mapping[str, Any] | None = None,
        language: str | None = None,
    ) -> list[Translation]:
        """As `shaderbuild.translate`: a back end's whole pipeline, for each entry point.

        What reaches the printer must also be within the back end's `capabilities`.
        """
        route = plan_route(self._host, target, options)
        last = route.transforms[-1].name if route.transforms else "input"

        def validate(step: str, module: ir.Module) -> None:
            ir.validate(module, route.back_end.capabilities if step == last else None)

        shader = self._read(source, language, route.options)
        return [
            shader.translate(route, e, overrides, observer=validate) for e in shader.select(None)
        ]

    def _read(
        self, source: str | bytes, language: str | None, options: Mapping[str, Any]
    ) -> Shader:
        path = f"test.{language or ('wgsl' if isinstance(source, str) else 'spv')}"
        data = dedent(source).encode() if isinstance(source, str) else source
        return Shader.from_bytes(self._host, path, data, options)
