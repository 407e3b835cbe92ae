"""`shaderbuild check`: report errors and warnings, and build nothing."""

from __future__ import annotations

import argparse
import json
import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import product
from pathlib import Path

from shaderbuild.builder.cache.rules import check_source_options
from shaderbuild.builder.config import CONFIG_NAME, Config, optional_config
from shaderbuild.builder.config.sources import SourceFile, find_sources
from shaderbuild.builder.config.variants import Variant, with_cases
from shaderbuild.builder.output.folder import OBJECTS
from shaderbuild.builder.tracking.file_states import FileStates
from shaderbuild.cli.assignments import read_assignments
from shaderbuild.cli.building import add_config_flag, count, print_diagnostics
from shaderbuild.cli.reading import (
    NamedFile,
    Options,
    add_variant_flags,
    distinct_readings,
    given_source_options,
    given_variant,
    option_sets,
    shortest,
)
from shaderbuild.diagnostics import Diagnostic
from shaderbuild.errors import ShaderError, UsageError
from shaderbuild.pipeline.host import Host
from shaderbuild.pipeline.reader_setup import source_options
from shaderbuild.pipeline.route import Route


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", nargs="*", metavar="PATH", help="files or folders; by default, the project's")
    add_config_flag(parser)
    add_variant_flags(parser)
    add("--option", metavar="NAME=VALUE", action="append", default=[], help="a front end's option")
    add("--json", action="store_true", help="print one JSON object")


def run(arguments: argparse.Namespace) -> int:
    config = optional_config(arguments.config)
    host = Host(config.plugins if config else ())
    sets = option_sets(host, config, read_assignments("--option", arguments.option))
    given = given_variant(arguments)
    if config:
        check_source_options(host, config)
    own = given_source_options(arguments)
    for front_end in host.front_ends.values():
        source_options(host, front_end, own)
    diagnostics: list[Diagnostic] = []
    sources: dict[str, SourceFile] = {}
    if arguments.paths:
        output = os.path.realpath(config.output / OBJECTS) if config else ""
        files = list(dict.fromkeys(f for p in arguments.paths for f in _files(host, p, output)))
        if config and config.variants:
            with suppress(UsageError):  # The named files need not be the project's.
                sources = find_sources(config, FileStates())[0]
    elif config:
        sources, diagnostics = find_sources(config, FileStates())
        files = [shortest(source.path) for source in sources.values()]
        if not arguments.json:
            print_diagnostics(diagnostics)
    else:
        raise UsageError(f"there is no {CONFIG_NAME} here; name the files or folders to check")

    for path in files:
        file = NamedFile(config, path, own)
        variants = sources[file.name].variants if file.name in sources else [Variant()]
        found = _check(host, config, file, sets, distinct_readings(variants, given))
        if not arguments.json:
            print_diagnostics(found)
        diagnostics += found
    errors, warnings = (sum(d.severity == s for d in diagnostics) for s in ("error", "warning"))
    if arguments.json:
        report = {"files": len(files), "errors": errors, "warnings": warnings}
        print(json.dumps({**report, "diagnostics": [each.to_json() for each in diagnostics]}))
    else:
        counts = f"{count(errors, 'error')}, {count(warnings, 'warning')}"
        print(f"checked {count(len(files), 'file')}: {counts}")
    return 1 if errors else 0


def _files(host: Host, path: str, output: str) -> Sequence[str]:
    if not os.path.isdir(path):
        if not os.path.exists(path):
            raise UsageError(f"there is no file or folder {path}")
        host.front_end_for(path)
        return [path]
    suffixes = {suffix for front_end in host.front_ends.values() for suffix in front_end.suffixes}
    suffixes.discard(".dxil")  # In a folder it is some build's output, and of any stage.
    files = [str(file) for file in _walk(path, output) if file.suffix.lower() in suffixes]
    if not files:
        raise UsageError(f"{path} holds no {' or '.join(sorted(suffixes))} file")
    return files


def _walk(top: str, output: str) -> Iterator[Path]:
    """Without what builds wrote, or hidden files, among which are editors' locks and backups."""

    def refuse(error: OSError) -> None:
        raise UsageError(f"cannot read {error.filename}: {error.strerror}")

    for folder, folders, names in os.walk(top, onerror=refuse):
        visible = sorted(name for name in folders if not name.startswith("."))
        folders[:] = [n for n in visible if os.path.realpath(Path(folder, n)) != output]
        yield from (Path(folder, name) for name in sorted(names) if not name.startswith("."))


def _check(
    host: Host, config: Config | None, file: NamedFile, sets: list[Options], variants: list[Variant]
) -> list[Diagnostic]:
    def routes() -> list[Route]:
        return list(config.routes(host).values()) if config else []

    found: dict[Diagnostic, dict[str, None]] = {}
    for variant, options in product(variants, sets):
        try:
            said = file.read(host, options, variant).check(routes)
        except ShaderError as error:
            said = error.diagnostics
        except UsageError as error:
            said = [Diagnostic("error", str(error), file.name)]
        case = f"with {variant}" if variant.values else "as it is"
        for diagnostic in said:
            found.setdefault(diagnostic, {})[case] = None
    return [file.shown(with_cases(each, [*cases], len(variants))) for each, cases in found.items()]
