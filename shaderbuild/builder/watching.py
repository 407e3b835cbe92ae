"""Build again whenever something changes.

Events only say where to look first. Every file is also checked after each build, and whenever a
second passes in silence, so a change that made no event is late but never lost.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Generator

from shaderbuild.builder import globs
from shaderbuild.builder.events import SETTLE, Events
from shaderbuild.builder.folder import OutputError
from shaderbuild.builder.progress import Progress
from shaderbuild.builder.result import BuildResult
from shaderbuild.builder.session import Session
from shaderbuild.errors import ShaderbuildError

_RESCAN = 1.0
_POLL = 0.25


def watch(
    session: Session, progress: Progress, warn: Callable[[str], None]
) -> Generator[BuildResult | ShaderbuildError | OSError, None, None]:
    """Each build's result, or the error that stopped it. Only the first build's error is raised."""
    events = Events(lambda path: _matters(session, path), warn)
    try:
        first = session.build(progress)
        _listen(events, session)
        yield first
        limit = SETTLE
        obstacle = ""  # A full disk, say: it may pass with no change that can be seen.
        while True:
            hints = events.wait(limit)
            limit = _POLL if events.is_deaf else _RESCAN
            if hints is None:
                _listen(events, session)
            outcome: BuildResult | ShaderbuildError | OSError
            try:
                if not (obstacle or session.is_outdated(hints)):
                    continue
                if hints is None and not events.is_quiet():
                    limit = SETTLE  # A save began during the check, and must settle first.
                    continue
                outcome = session.build(progress, hints)
                limit, obstacle = SETTLE, ""
            except (OutputError, OSError) as error:
                if obstacle == str(error) and hints is None:
                    continue
                outcome, obstacle = error, str(error)
            except ShaderbuildError as error:
                outcome, obstacle = error, ""
            _listen(events, session)
            yield outcome
    finally:
        events.close()


def _matters(session: Session, path: str) -> bool:
    return any(
        path in seen.files or any(globs.may_match(glob[1], path) for glob in seen.globs)
        for seen in (session.inputs, session.setup)
    )


def _listen(events: Events, session: Session) -> None:
    """Watch where the project's files are. While its config or a plugin is broken, change none."""
    project = session.project
    if project is None:
        return
    patterns = [(folder, pattern) for folder, pattern, *_ in session.inputs.globs]
    patterns += [(str(path), "**" if path.is_dir() else ".") for path in project.config.plugins]
    wanted = {os.path.dirname(session.file): False}
    for folder, pattern in patterns:
        start, parts = globs.split(folder, pattern)
        deep = len(parts) > 1
        while not os.path.isdir(start) and start != os.path.dirname(start):
            start, deep = os.path.dirname(start), False
        wanted[start] = wanted.get(start, False) or deep
    roots = [path for path, deep in wanted.items() if deep]
    folders = {
        path: deep
        for path, deep in wanted.items()
        if not any(root != path and globs.is_within(path, root) for root in roots)
    }
    output = project.folder
    events.listen(folders, ignored=(output.objects, output.private, output.manifest))
