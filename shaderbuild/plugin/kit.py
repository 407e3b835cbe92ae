"""A test kit for the authors of plugins. `docs/plugins.md` shows its use."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from textwrap import dedent
from typing import Any

from shaderbuild import ir
from shaderbuild.diagnostics import Source
from shaderbuild.errors import UsageError, suggest
from shaderbuild.pipeline.host import Host, default_host
from shaderbuild.pipeline.interpreter import tuned_interpreter
from shaderbuild.pipeline.overrides import bind_overrides
from shaderbuild.pipeline.reflection import reflect
from shaderbuild.pipeline.route import declared_options, plan_route
from shaderbuild.pipeline.shader import Shader
from shaderbuild.pipeline.translation import Translation
from shaderbuild.plugin import Context, ReadRequest
from shaderbuild.plugin.options import resolve_options

__all__ = ["Kit"]


class Kit:
    """The installed plugins, and the local ones at `plugins`.

    Sources are WGSL, and may be indented. The IR is validated after each transform, which raises
    `ir.ValidationError` for a fault.
    """

    def __init__(self, plugins: Iterable[str | os.PathLike[str]] = ()) -> None:
        paths = [Path(plugin) for plugin in plugins]
        self._host = Host(paths) if paths else default_host()

    def transform(
        self,
        names: str | Sequence[str],
        source: str,
        *,
        entry_point: str | None = None,
        overrides: Mapping[str, Any] | None = None,
        options: Mapping[str, Any] | None = None,
        target: str = "hlsl",
    ) -> tuple[ir.Module, Context]:
        """Run only the named transforms, in the order given, on one entry point or a library."""
        host = self._host
        declared = declared_options(
            [*host.front_ends.values(), *host.transforms.values(), host.back_ends[target]]
        )
        values = resolve_options(declared, options or {})
        with tuned_interpreter():
            request = ReadRequest(source=Source("test.wgsl", dedent(source)), options=values)
            whole = host.front_ends["wgsl"].read(request)
            assert isinstance(whole, ir.Module)
            if entry_point is None and len(whole.entry_points) > 1:
                raise UsageError("the source has several entry points; name one")
            entry_point = entry_point or next((entry.name for entry in whole.entry_points), None)
            bound, module = bind_overrides(whole, overrides or {}), ir.extract(whole, entry_point)
            reflection = reflect(module, bound)
            context = Context(target=target, options=values, overrides=bound, reflection=reflection)
            for name in [names] if isinstance(names, str) else names:
                if name not in host.transforms:
                    raise UsageError(f"unknown transform '{name}'{suggest(name, host.transforms)}")
                host.transforms[name].run(module, context)
                ir.validate(module)
        return module, context

    def translate(
        self,
        source: str,
        target: str,
        *,
        overrides: Mapping[str, Any] | None = None,
        options: Mapping[str, Any] | None = None,
    ) -> list[Translation]:
        """As `shaderbuild.translate`: a back end's whole pipeline, for each entry point."""
        host = self._host
        route = plan_route(host, target, options)
        front_end, text = host.front_ends["wgsl"], Source("test.wgsl", dedent(source))
        shader = Shader(host, front_end, text, route.options)
        return [
            shader.translate(route, name, overrides, observer=lambda _, module: ir.validate(module))
            for name in shader.select(None)
        ]
