"""Run a compiler. It may crash or hang, so this module's function belongs in a worker process."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from pathlib import Path

from shaderbuild.pipeline.discovery import Plugin
from shaderbuild.pipeline.host import Host
from shaderbuild.plugin import Compiled, CompileJob


def run_compiler(
    plugins: tuple[Path, ...], name: str, tool: str | None, job: CompileJob
) -> Compiled:
    """`plugins` are the local ones, and `tool` is the configured path of the compiler's tool."""
    plugin, compile = _opened(plugins, name, tool)
    with plugin.blamed(f"compiler '{name}'"):
        return compile(job)


@cache
def _opened(
    plugins: tuple[Path, ...], name: str, tool: str | None
) -> tuple[Plugin, Callable[[CompileJob], Compiled]]:
    host = Host(plugins)
    compiler = host.compilers[name]
    plugin = host.owner(compiler)
    with plugin.blamed(f"opening compiler '{name}'"):
        return plugin, compiler.open(tool)
