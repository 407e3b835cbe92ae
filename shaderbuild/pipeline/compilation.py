"""Run a compiler. It may crash or hang, so all of this belongs in a worker process."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from pathlib import Path

from shaderbuild.pipeline.host import Host, worker_host
from shaderbuild.plugin import Compiled, CompileJob


@cache
def open_compiler(host: Host, name: str, tool: str | None) -> Callable[[CompileJob], Compiled]:
    """`Compiler.open`, with each fault blamed on its plugin. `tool` is the configured path."""
    compiler = host.compilers[name]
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
    return open_compiler(worker_host(plugins), name, tool)(job)
