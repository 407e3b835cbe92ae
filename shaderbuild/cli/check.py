"""`shaderbuild check`: report errors and warnings, and build nothing."""

from __future__ import annotations

import argparse
import json
import os
import sys
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from shaderbuild.builder.config import CONFIG_NAME, Config, load_config
from shaderbuild.builder.observed import Observed
from shaderbuild.builder.sources import find_sources
from shaderbuild.cli.assignments import read_assignments
from shaderbuild.cli.building import add_config_flag, count
from shaderbuild.cli.messages import print_diagnostics
from shaderbuild.diagnostics import Diagnostic
from shaderbuild.errors import ShaderError, UsageError
from shaderbuild.pipeline.host import Host
from shaderbuild.pipeline.route import declared_options
from shaderbuild.pipeline.shader import Shader
from shaderbuild.plugin.options import resolve_options

Options = Mapping[str, Any]


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", nargs="*", metavar="PATH", help="files or folders; by default, the project's")
    add_config_flag(parser)
    add("--option", metavar="NAME=VALUE", action="append", default=[], help="a front end's option")
    add("--json", action="store_true", help="print one JSON object")


def run(arguments: argparse.Namespace) -> int:
    has_config = arguments.config is not None or os.path.isfile(CONFIG_NAME)
    config = load_config(arguments.config) if has_config else None
    host = Host(config.plugins if config else ())
    readings = _readings(host, config, read_assignments("--option", arguments.option))
    diagnostics: list[Diagnostic] = []
    if arguments.paths:
        files = list(dict.fromkeys(f for path in arguments.paths for f in _files(host, path)))
    elif config:
        sources, diagnostics = find_sources(config, Observed())
        files = [_shortest(source.path) for source in sources.values()]
        if not arguments.json:
            print_diagnostics(diagnostics)
    else:
        raise UsageError(f"there is no {CONFIG_NAME} here; name the files or folders to check")

    for file in files:
        found = list(dict.fromkeys(d for options in readings for d in _check(host, file, options)))
        if not arguments.json:
            print_diagnostics(found)
        diagnostics += found
    errors, warnings = (sum(d.severity == s for d in diagnostics) for s in ("error", "warning"))
    if arguments.json:
        report = {"files": len(files), "errors": errors, "warnings": warnings}
        print(json.dumps({**report, "diagnostics": [each.to_json() for each in diagnostics]}))
    else:
        sys.stderr.flush()
        counts = f"{count(errors, 'error')}, {count(warnings, 'warning')}"
        print(f"checked {count(len(files), 'file')}: {counts}")
    return 1 if errors else 0


def _readings(host: Host, config: Config | None, given: Options) -> list[Options]:
    """Each way in which a build would read the sources: targets may differ in such options."""
    declared = declared_options(host.front_ends.values())
    resolve_options(declared, given)
    readings: list[Options] = []
    for name, target in config.targets.items() if config else ():
        own = {o.name: target.options[o.name] for o in declared if o.name in target.options}
        try:
            options = resolve_options(declared, {**own, **given})
        except UsageError as error:
            assert config
            raise config.error(f"targets.{name}", str(error)) from None
        if options not in readings:
            readings.append(options)
    return readings or [resolve_options(declared, given)]


def _files(host: Host, path: str) -> Sequence[str]:
    if not os.path.isdir(path):
        if not os.path.exists(path):
            raise UsageError(f"there is no file or folder {path}")
        host.front_end_for(path)
        return [path]
    suffixes = {suffix for front_end in host.front_ends.values() for suffix in front_end.suffixes}
    files = [str(file) for file in _walk(path) if file.suffix.lower() in suffixes]
    if not files:
        raise UsageError(f"{path} holds no {' or '.join(sorted(suffixes))} file")
    return files


def _walk(top: str) -> Iterator[Path]:
    """Without hidden files, among which are editors' locks and backups."""

    def refuse(error: OSError) -> None:
        raise UsageError(f"cannot read {error.filename}: {error.strerror}")

    for folder, folders, names in os.walk(top, onerror=refuse):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        yield from (Path(folder, name) for name in sorted(names) if not name.startswith("."))


def _check(host: Host, file: str, options: Options) -> list[Diagnostic]:
    try:
        return Shader.from_file(host, file, options).warnings
    except ShaderError as error:
        return error.diagnostics
    except UsageError as error:
        return [Diagnostic("error", str(error), file)]


def _shortest(path: str) -> str:
    """From the current folder, where an editor that reads the messages will look."""
    return os.path.relpath(path) if Path(path).is_relative_to(Path.cwd()) else path
