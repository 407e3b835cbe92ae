"""Run the exporters that `[exports]` names, and keep track of the files that they made."""

from __future__ import annotations

import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import PurePosixPath, PureWindowsPath
from typing import TYPE_CHECKING, Any

from shaderbuild.builder.folder import (
    MANIFEST,
    OBJECTS,
    PRIVATE,
    OutputError,
    OutputFolder,
    read_record,
    remove,
)
from shaderbuild.builder.observed import Observed, digest_of
from shaderbuild.errors import UsageError, suggest

if TYPE_CHECKING:
    from shaderbuild.builder.config import Config
    from shaderbuild.builder.result import BuildResult
    from shaderbuild.pipeline.host import Host


def plan_exports(config: Config, host: Host) -> dict[str, dict[str, Any]]:
    """Each chosen exporter's options, checked and with defaults filled in."""
    from shaderbuild.plugin.options import resolve_options

    planned = {}
    for name, given in config.exports.items():
        if name not in host.exporters:
            hint = suggest(name, host.exporters)
            raise config.error("exports", f"unknown exporter '{name}'{hint}")
        try:
            planned[name] = resolve_options(host.exporters[name].options, given)
        except UsageError as error:
            raise config.error(f"exports.{name}", str(error)) from None
    return planned


def run_exports(
    host: Host, planned: Mapping[str, Mapping[str, Any]], result: BuildResult
) -> dict[str, bytes]:
    """Every exported file's content, by its path inside the output folder."""
    files: dict[str, bytes] = {}
    for name, options in planned.items():
        exporter = host.exporters[name]
        with host.owner(exporter).blamed(f"exporter '{name}'"):
            for path, content in exporter.export(result, options).items():
                if not _is_allowed(path):
                    raise ValueError(f"{path!r} is outside the output folder, or is the builder's")
                if not isinstance(content, bytes):
                    raise TypeError(f"the content of {path!r} must be bytes")
                if (plain := str(PurePosixPath(path))) in files:
                    raise ValueError(f"another exporter also makes {path!r}")
                files[plain] = content
    return files


def write_exports(folder: OutputFolder, seen: Observed, files: Mapping[str, bytes]) -> list[str]:
    """Write those that changed, and delete those no longer made. Returns the absolute paths."""
    before = exported_names(folder)
    if not before.issuperset(files):  # Listed first, so that `clean` finds them after a kill.
        folder.write_record(folder.exported, sorted(before.union(files)))
    if dropped := before.difference(files):
        for name in dropped:
            remove_export(folder, name)
        folder.write_record(folder.exported, sorted(files))
    paths = []
    for name, content in files.items():
        paths.append(path := os.path.normpath(os.path.join(folder.path, name)))
        if not seen.holds(path, digest_of(content)):
            try:
                os.makedirs(os.path.dirname(path), exist_ok=True)
            except OSError as error:
                raise OutputError(path, error) from None
            folder.write(path, content)
    return paths


def exported_names(folder: OutputFolder) -> set[str]:
    names = read_record(folder.exported)
    return set(filter(_is_allowed, names)) if isinstance(names, list) else set()


def remove_export(folder: OutputFolder, name: str) -> bool:
    """Delete a file, and the folders that this leaves empty."""
    removed = remove(os.path.join(folder.path, name))
    with suppress(OSError):
        for parent in PurePosixPath(name).parents[:-1]:
            os.rmdir(os.path.join(folder.path, parent))
    return removed


def _is_allowed(name: object) -> bool:
    if not isinstance(name, str) or "\\" in name or "\0" in name or PureWindowsPath(name).anchor:
        return False
    parts = PurePosixPath(name).parts
    return (
        bool(parts) and ".." not in parts and parts[0].lower() not in (MANIFEST, OBJECTS, PRIVATE)
    )
