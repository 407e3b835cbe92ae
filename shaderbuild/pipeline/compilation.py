"""Run a compiler. It may crash or hang, so all of this belongs in a worker process."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from pathlib import Path

from shaderbuild.pipeline.host import Host
from shaderbuild.plugin import Compiled, CompileJob, Compiler


def open_compiler(
    host: Host, compiler: Compiler, tool: str | None
) -> Callable[[CompileJob], Compiled]:
    """`compiler.open`, with each fault blamed on its plugin. `tool` is the configured path."""
    plugin = host.owner(compiler)
    with plugin.blamed(f"opening the compiler '{compiler.name}'"):
        compile = compiler.open(tool)

    def run(job: CompileJob) -> Compiled:
        with plugin.blamed(f"compiler '{compiler.name}'"):
            compiled = compile(job)
            if not isinstance(compiled, Compiled) or not isinstance(compiled.binary, bytes | None):
                raise TypeError(
                    f"expected a Compiled object that holds bytes, got {compiled!r:.80}"
                )
        return compiled

    return run


def run_compiler(
    plugins: tuple[Path, ...], name: str, tool: str | None, job: CompileJob
) -> Compiled:
    """One job, for a worker that has no host of its own. `plugins` are the local ones."""
    return _opened(plugins, name, tool)(job)


@cache
def _opened(
    plugins: tuple[Path, ...], name: str, tool: str | None
) -> Callable[[CompileJob], Compiled]:
    host = Host(plugins)
    return open_compiler(host, host.compilers[name], tool)
