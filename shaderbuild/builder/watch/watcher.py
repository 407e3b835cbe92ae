"""`shaderbuild.watch`: watch a project on a thread of the caller's process."""

from __future__ import annotations

import logging
import os
import threading
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import TypeVar

from shaderbuild.builder.progress import Progress
from shaderbuild.builder.result import BuildResult, Change
from shaderbuild.builder.session import Session
from shaderbuild.builder.tracking.snapshot import config_file
from shaderbuild.builder.watch import loop

_Argument = TypeVar("_Argument")
_log = logging.getLogger("shaderbuild")


class _Stopped(BaseException):
    pass


class _Listener(Progress):
    def __init__(
        self,
        on_change: Callable[[Change], object] | None,
        on_build: Callable[[BuildResult], object] | None,
    ) -> None:
        self._on_change = on_change
        self._on_build = on_build
        self.result: BuildResult | None = None
        self.is_ready = threading.Event()
        self.is_stopping = False

    def check(self) -> None:
        if self.is_stopping:
            raise _Stopped

    def built(self, result: BuildResult) -> None:
        self.result = result
        for change in result.changes:
            _call(self._on_change, change)
        _call(self._on_build, result)
        self.is_ready.set()

    def trouble(self, severity: str, message: str) -> None:
        _log.log(logging.ERROR if severity == "error" else logging.WARNING, "%s", message)


def _call(callback: Callable[[_Argument], object] | None, argument: _Argument) -> None:
    try:
        if callback:
            callback(argument)
    except Exception:
        _log.exception("a callback of shaderbuild.watch raised")


class Watcher(AbstractContextManager["Watcher"]):
    """A running watch. As a context, it stops on the way out."""

    def __init__(self, session: Session, listener: _Listener) -> None:
        self._listener = listener
        self._failure: Exception | None = None
        self._thread = threading.Thread(
            target=self._run, args=[session], name="shaderbuild-watch", daemon=True
        )
        self._thread.start()
        try:
            while not listener.is_ready.wait(0.25):
                pass
        except BaseException:
            self.stop()
            raise
        if self._failure:
            self.stop()

    @property
    def result(self) -> BuildResult:
        """The latest finished build."""
        assert self._listener.result
        return self._listener.result

    def stop(self) -> None:
        """End the watch and its workers. Raises what ended it sooner, if anything did."""
        self._listener.is_stopping = True
        if threading.current_thread() is not self._thread:
            self._thread.join()
        failure, self._failure = self._failure, None
        if failure:
            raise failure

    def __exit__(self, *exception: object) -> None:
        self.stop()

    def _run(self, session: Session) -> None:
        try:
            with session:
                loop.watch(session, self._listener)
        except _Stopped:
            pass
        except Exception as error:
            self._failure = error
        finally:
            self._listener.is_ready.set()


def watch(
    config_path: str | os.PathLike[str] | None = None,
    on_change: Callable[[Change], object] | None = None,
    *,
    on_build: Callable[[BuildResult], object] | None = None,
    jobs: int | None = None,
) -> Watcher:
    """Build, return, and go on building in the background until `Watcher.stop`.

    The callbacks run on the watcher's thread, and must not start a build of the same project. The
    first build reports every artifact as added, and raises as `build` does. Later trouble, such
    as a broken config or a callback that raises, goes to the logger "shaderbuild".
    """
    session = Session(config_file(config_path), jobs, eager=True)
    return Watcher(session, _Listener(on_change, on_build))
