"""Turn the file system's events into one set of paths, once a save has settled."""

from __future__ import annotations

import os
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from queue import Empty, SimpleQueue

from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.api import BaseObserver

from shaderbuild.builder.tracking.globs import is_within

# The seconds of silence that end a save. Only Linux says when a written file is closed, so there
# a closed one needs hardly any wait, and one that is still open is known to be half saved.
_SETTLE = 0.015
_SETTLE_CLOSED = 0.004 if sys.platform == "linux" else _SETTLE
_SETTLE_OPEN = 0.5 if sys.platform == "linux" else _SETTLE
_LONGEST_BURST = 2.0
_KINDS: list[type[events.FileSystemEvent]] = [
    events.FileCreatedEvent,
    events.FileModifiedEvent,
    events.FileClosedEvent,
    events.FileMovedEvent,
    events.FileDeletedEvent,
    events.DirCreatedEvent,
    events.DirMovedEvent,
    events.DirDeletedEvent,
    events.EventsLostEvent,
]


class Events(events.FileSystemEventHandler):
    """Listens to folders. `matters` says which files count, and `warn` reports trouble."""

    def __init__(self, matters: Callable[[str], bool], warn: Callable[[str], None]) -> None:
        self.is_polling = False
        """Whether the system refused to listen, so that only polling finds changes."""
        self._matters = matters
        self._warn = warn
        self._queue: SimpleQueue[events.FileSystemEvent] = SimpleQueue()
        self._observer: BaseObserver | None = None
        self._folders: object = None
        self._ignored: tuple[str, ...] = ()

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        paths = [os.fsdecode(path) for path in (event.src_path, event.dest_path) if path]
        if isinstance(event, events.EventsLostEvent) or any(
            event.is_directory or self._matters(path)
            for path in paths
            if not any(is_within(path, each) for each in self._ignored)
        ):
            self._queue.put(event)

    def listen(self, folders: Mapping[str, bool], ignored: tuple[str, ...]) -> None:
        """Watch these folders, and where the value is true all below them. Cheap if unchanged."""
        self._ignored = ignored
        # A folder that was deleted and made again needs a new watch, and may have the old inode.
        wanted = {path: (deep, _identity(path)) for path, deep in folders.items()}
        emitters = self._observer.emitters if self._observer else ()
        if self.is_polling or (wanted == self._folders and all(e.is_alive() for e in emitters)):
            return
        self.close()
        self._observer = observer = Observer()
        try:
            observer.start()
            with _prompt_renames():
                for path, deep in folders.items():
                    observer.schedule(self, path, recursive=deep, event_filter=_KINDS)
            self._folders = wanted
        except (FileNotFoundError, NotADirectoryError):
            pass  # It went just now. The next call tries again.
        except OSError as error:
            self.close()
            self.is_polling = True
            self._warn(f"cannot watch for changes ({error.strerror}), so files are polled instead")

    def close(self) -> None:
        if self._observer and self._observer.is_alive():
            self._observer.stop()
            self._observer.join()
        self._observer = self._folders = None

    def wait(self, limit: float, check: Callable[[], None]) -> set[str] | None:
        """The files that changed, or None if any may have: a folder did, or `limit` passed."""
        paths: set[str] = set()
        half_saved: set[str] = set()
        is_complete = True
        deadline = time.monotonic() + limit
        latest = 0.0
        while (left := deadline - time.monotonic()) > 0:
            check()
            try:
                event = self._queue.get(timeout=min(left, 0.25))
            except Empty:
                continue
            silence = _SETTLE
            source, destination = os.fsdecode(event.src_path), os.fsdecode(event.dest_path)
            if isinstance(event, events.EventsLostEvent):
                self._warn("some file events were lost, so every file is checked")
                is_complete = False
            elif event.is_directory:
                is_complete = False
            elif named := {path for path in (source, destination) if path and self._matters(path)}:
                paths |= named
                if _is_unfinished(event):
                    half_saved |= named
                else:
                    half_saved -= named
                if isinstance(event, events.FileClosedEvent) or destination in named:
                    silence = _SETTLE_CLOSED
            else:
                continue
            now = time.monotonic()
            latest = latest or now + _LONGEST_BURST
            deadline = min(latest, now + (_SETTLE_OPEN if half_saved else silence))
        return paths if paths and is_complete else None

    def has_news(self) -> bool:
        return not self._queue.empty()


def _is_unfinished(event: events.FileSystemEvent) -> bool:
    """Whether a close is to follow. A file that is moved in counts as created, and has none."""
    if not isinstance(event, events.FileCreatedEvent):
        return isinstance(event, events.FileModifiedEvent)
    try:
        return not event.is_synthetic and os.path.getsize(event.src_path) == 0
    except OSError:
        return False


@contextmanager
def _prompt_renames() -> Iterator[None]:
    """Watches made in here hardly wait for a rename's other half, and others are left as they are.

    watchdog would hold up every event for half a second. A deletion and a creation serve as well.
    """
    if sys.platform == "linux":
        from watchdog.observers.inotify_move_event_grouper import InotifyMoveEventGrouper

        usual, InotifyMoveEventGrouper.delay = InotifyMoveEventGrouper.delay, 0.002
        try:
            yield
        finally:
            InotifyMoveEventGrouper.delay = usual
    else:
        yield


def _identity(path: str) -> int:
    try:
        return os.stat(path).st_ino
    except OSError:
        return 0
