"""Delete what builds wrote, and nothing else: an output folder may hold a user's own files."""

from __future__ import annotations

import os
from contextlib import suppress

from shaderbuild.builder.cache.store import Store, paths_in
from shaderbuild.builder.config import Config
from shaderbuild.builder.output.exports import ExportedFiles
from shaderbuild.builder.output.folder import OutputError, OutputFolder, remove
from shaderbuild.builder.output.manifest import is_foreign
from shaderbuild.builder.output.ownership import refuse_another_owner
from shaderbuild.builder.progress import Progress
from shaderbuild.builder.tracking.file_states import FileStates


def clean(config: Config, progress: Progress) -> int:
    """Returns how many of the manifest, objects and exported files were deleted."""
    folder = OutputFolder(str(config.output))
    is_ours = os.path.isdir(folder.private) or os.path.lexists(folder.manifest)
    if not is_ours or is_foreign(folder):
        return 0
    store = Store(folder)
    with store.locked(progress.waiting):
        refuse_another_owner(folder, config)
        exported = ExportedFiles(folder, FileStates())
        # The manifest goes first, so that it never names a file that is gone.
        _delete([folder.snapshot])
        count = _delete([folder.manifest, *map(store.path_of, store.object_names())])
        count += exported.delete()
        for warning in exported.warnings:
            progress.trouble("warning", warning)
        for inner in (folder.entries, folder.blobs, folder.sentinels):
            _delete(paths_in(inner))
        ignore = os.path.join(folder.private, ".gitignore")
        _delete([folder.history, folder.shared, folder.exported, folder.pending_hook])
        _delete([folder.owner, folder.stamped, ignore])
        _prune(folder.objects, folder.entries, folder.blobs, folder.sentinels, folder.scratch)
        remove(folder.lock)  # While it is held, where the system allows that.
    if os.name == "nt":
        remove(folder.lock)
    _prune(folder.private, folder.path)
    return count


def _delete(paths: list[str]) -> int:
    count = 0
    for path in paths:
        try:
            os.unlink(path)
            count += 1
        except FileNotFoundError:
            pass
        except OSError as error:
            raise OutputError(path, error) from None
    return count


def _prune(*folders: str) -> None:
    for path in folders:
        with suppress(OSError):
            os.rmdir(path)
