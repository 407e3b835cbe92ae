"""Run a build's jobs on a Dask cluster, in place of the local pool.

A machine there is sent the local plugins, and each file as a source asks for it. It runs jobs in a
worker process of its own, so a crash or a hang in a compiler still fails one shader alone.
"""

from __future__ import annotations

import os
import tempfile
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

from shaderbuild.builder import jobs
from shaderbuild.builder.config import Config
from shaderbuild.builder.globs import absolute, expand
from shaderbuild.builder.observed import Observed
from shaderbuild.builder.recipes import Ingredients, Toolchain
from shaderbuild.builder.store import key_of
from shaderbuild.errors import ShaderbuildError, ToolError
from shaderbuild.workers import Worker, WorkerCrashed

_CONNECT_SECONDS = 10


@dataclass(frozen=True)
class _Setup:
    """`plugins` has each local plugin's name, and its files by their paths from its parent."""

    key: str
    config: Config
    plugins: list[tuple[str, dict[str, bytes]]]
    ingredients: Ingredients


class Cluster:
    """Like a `Pool`. It connects when there is first work, and `warnings` hears who is refused."""

    def __init__(
        self, address: str, config: Config, toolchain: Toolchain, warnings: list[str]
    ) -> None:
        self._address = address
        self._warnings = warnings
        plugins = [(path.name, _files_of(path)) for path in config.plugins]
        ingredients = toolchain.ingredients
        key = key_of(repr(config), repr(plugins), ingredients)
        self._setup = _Setup(key, config, plugins, ingredients)
        self._client: Any = None
        self._accepted: dict[str, int] = {}
        self._lock = threading.Lock()
        self._is_closed = False
        self._threads = ThreadPoolExecutor(512, "shaderbuild-cluster")
        self._imports: dict[str, set[str]] = {}

    @property
    def size(self) -> int:
        return sum(self._machines().values())

    def submit(
        self, function: Callable[..., Any], *arguments: Any, timeout: float | None = None
    ) -> Future[Any]:
        if function is jobs.translate:
            return self._threads.submit(self._translate, arguments, timeout)
        return self._threads.submit(self._call, function, arguments, timeout)

    def close(self) -> None:
        self._is_closed = True
        self._threads.shutdown(cancel_futures=True)
        if self._client:
            self._client.close()

    def _machines(self, gone: dict[str, int] | None = None) -> dict[str, int]:
        """The threads of each Dask worker that is accepted. They are asked again once `gone`."""
        with self._lock:
            if not self._accepted or self._accepted is gone:
                try:
                    self._accepted = self._survey()
                except OSError as error:
                    message = f"cannot reach the Dask scheduler at {self._address}: {error}"
                    raise ToolError(message) from None
            return self._accepted

    def _survey(self) -> dict[str, int]:
        try:
            connect = import_module("distributed").Client
        except ImportError:
            raise ToolError("--scheduler needs Dask: pip install 'shaderbuild[dask]'") from None
        try:
            self._client = client = self._client or connect(
                self._address, timeout=_CONNECT_SECONDS, set_as_default=False
            )
        except ValueError as error:
            raise ToolError(f"'{self._address}' is no scheduler's address: {error}") from None
        threads = client.nthreads()
        verdicts = client.run(_judge, self._setup, workers=[*threads], on_error="return")
        refusals = [f"worker {name} is refused: {why}" for name, why in verdicts.items() if why]
        accepted = {name: threads[name] for name, why in verdicts.items() if not why}
        if not accepted:
            said = "".join(f"\n  {each}" for each in refusals)
            raise ToolError(f"the Dask scheduler at {self._address} has no usable worker{said}")
        self._warnings += refusals
        return accepted

    def _call(
        self, function: Callable[..., Any], arguments: tuple[Any, ...], timeout: float | None
    ) -> Any:
        """Dask moves a job whose machine dies to another. If none is left, all are asked again."""
        from distributed import KilledWorker

        machines = self._machines()
        job = partial(_run, self._setup, function, arguments, timeout)
        future = self._client.submit(job, workers=[*machines], pure=False)
        while not self._is_closed:
            try:
                with suppress(TimeoutError):
                    return future.result(timeout=1)
                is_stranded = machines.keys().isdisjoint(self._client.nthreads())
            except KilledWorker:
                raise WorkerCrashed("ended each Dask worker that took it") from None
            except ShaderbuildError:
                raise
            except Exception as error:
                raise ToolError(f"the Dask cluster at {self._address} failed: {error}") from error
            if is_stranded:
                future.cancel()
                machines = self._machines(gone=machines)
                future = self._client.submit(job, workers=[*machines], pure=False)
        raise WorkerCrashed("was stopped")

    def _translate(self, arguments: tuple[Any, ...], timeout: float | None) -> jobs.Translated:
        """A file that was not sent counts as missing, so a job that asked for one runs again."""
        name, sent = arguments[0], dict[str, bytes | None]()
        wanted = self._imports.get(name, set())
        while True:
            for path in wanted - sent.keys():
                sent[path] = None
                with suppress(OSError):
                    sent[path] = Path(absolute(path, str(self._setup.config.folder))).read_bytes()
            result: jobs.Translated = self._call(jobs.translate, (*arguments, sent), timeout)
            wanted = {path for entry in result.entries.values() for path in entry["reads"]}
            if wanted <= sent.keys():
                self._imports[name] = wanted
                return result


def _files_of(plugin: Path) -> dict[str, bytes]:
    if not plugin.is_dir():
        return {plugin.name: plugin.read_bytes()}
    names = expand(str(plugin), "**", [str(plugin / "__pycache__")])
    return {f"{plugin.name}/{name}": (plugin / name).read_bytes() for name in names}


# All below runs in a Dask worker.


class _Site:
    """A project as one thread of a Dask worker has it. A tool is sought if its path is not here."""

    def __init__(self, setup: _Setup) -> None:
        self.key = setup.key
        self._folder = tempfile.TemporaryDirectory(prefix="shaderbuild-")
        plugins = []
        for index, (name, files) in enumerate(setup.plugins):
            plugins.append(Path(self._folder.name, str(index), name))
            for path, content in files.items():
                (file := plugins[-1].parent / path).parent.mkdir(parents=True, exist_ok=True)
                file.write_bytes(content)
        tools = {name: path for name, path in setup.config.tools.items() if os.path.exists(path)}
        config = replace(setup.config, plugins=tuple(plugins), tools=tools)
        self.worker = Worker(partial(_prepare, config, setup.ingredients))

    def close(self) -> None:
        self.worker.close()
        self._folder.cleanup()


_sites: dict[int, _Site] = {}


def _prepare(config: Config, expected: Ingredients) -> None:
    """Runs in each fresh process, so the check is of the very code that will do the jobs."""
    found = Toolchain(config, Observed()).ingredients
    if others := sorted(
        part for part in {*expected, *found} if expected.get(part) != found.get(part)
    ):
        raise ToolError(f"it has another version of {', '.join(others)}")
    jobs.prepare(config, eager=False)


def _judge(setup: _Setup) -> str:
    """Why this machine cannot take part, or nothing."""
    with closing(_Site(setup)) as site:
        try:
            site.worker.call(int)
        except ShaderbuildError as error:
            return str(error)
    return ""


def _run(
    setup: _Setup, function: Callable[..., Any], arguments: tuple[Any, ...], timeout: float | None
) -> Any:
    site = _sites.get(thread := threading.get_ident())
    if site is None or site.key != setup.key:
        if site:
            site.close()
        site = _sites[thread] = _Site(setup)
    return site.worker.call(function, *arguments, timeout=timeout)
