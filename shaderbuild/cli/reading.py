"""Read a file that the command line names as a build would: with the project's libraries."""

from __future__ import annotations

import argparse
import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from shaderbuild.builder.config import Config
from shaderbuild.builder.config.variants import Variant, canonical_json
from shaderbuild.builder.tracking.globs import absolute, is_within, relative
from shaderbuild.cli.assignments import read_assignments
from shaderbuild.diagnostics import Diagnostic
from shaderbuild.errors import UsageError
from shaderbuild.pipeline.host import Host
from shaderbuild.pipeline.reader_setup import ReaderSetup
from shaderbuild.pipeline.route import declared_options
from shaderbuild.pipeline.shader import Shader
from shaderbuild.plugin import Files
from shaderbuild.plugin.options import option_values, resolve_options

Options = Mapping[str, Any]


def add_variant_flags(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--feature", metavar="NAME[=false]", action="append", default=[], help="for @if")
    add("--define", metavar="NAME[=VALUE]", action="append", default=[], help="for a preprocessor")
    add(
        "--source-option",
        metavar="NAME=VALUE",
        action="append",
        default=[],
        help="a key of [[source_options]], such as entry_points or include_folders",
    )


def given_source_options(arguments: argparse.Namespace) -> dict[str, Any]:
    return read_assignments("--source-option", arguments.source_option)


def given_variant(arguments: argparse.Namespace) -> Variant:
    def table(flag: str, words: list[str], default: str) -> dict[str, Any]:
        return read_assignments(flag, (w if "=" in w else f"{w}={default}" for w in words))

    features = table("--feature", arguments.feature, "true")
    defines = table("--define", arguments.define, "1")
    for name, value in features.items():
        if not isinstance(value, bool):
            raise UsageError(f"--feature {name} must be true or false")
    for name, value in defines.items():
        if isinstance(value, list | dict):
            raise UsageError(f"--define {name} must be a string, a number, or true or false")
    return Variant(features, defines)


def distinct_readings(variants: Iterable[Variant], given: Variant) -> list[Variant]:
    """Each set of features and defines once, with the `given` values in place of their own."""
    merged = (Variant(v.features | given.features, v.defines | given.defines) for v in variants)
    return list({variant.key: variant for variant in merged}.values())


def option_sets(host: Host, config: Config | None, given: Options) -> list[Options]:
    """Each way in which a build would read the sources: targets may differ in such options."""
    declared = declared_options(host.front_ends.values())
    plain = resolve_options(declared, given)
    if config is None:
        return [plain]
    sets = {}
    for name, target in config.targets.items():
        with config.checking(f"targets.{name}"):
            options = option_values(declared, {**target.options, **given})
        sets[canonical_json(options)] = options
    return list(sets.values()) or [plain]


class NamedFile:
    """A file of the project, or one outside it, whose own folder is then its package.

    `name` is its path as a build has it. `files` is what the latest `read` imported through.
    The `given` source options outrank the config's.
    """

    def __init__(self, config: Config | None, path: str, given: Options | None = None) -> None:
        self.name = self._path = path
        self._home = "."
        self._packages = {"package": os.path.dirname(path)}
        setup = ReaderSetup()
        if config:
            home = str(config.folder)
            places = [home, *(absolute(each, home) for each in config.packages.values())]
            for whole in (os.path.abspath(path), os.path.realpath(path)):
                setup = config.reader_setup(relative(whole, home))
                if setup.source_options or any(is_within(whole, place) for place in places):
                    self.name, self._home = relative(whole, home), home
                    self._packages = config.packages
                    break
            else:
                self._packages |= {name: str(each) for name, each in config.libraries.items()}
        self.setup = replace(setup, source_options={**setup.source_options, **(given or {})})
        self.files = Files(self._home, self._packages)

    def read(self, host: Host, options: Options, variant: Variant) -> Shader:
        """Raises ShaderError, or UsageError if the file cannot be read."""
        self.files = Files(self._home, self._packages)
        try:
            content = Path(self._path).read_bytes()
        except OSError as error:
            raise UsageError(f"cannot read {self._path}: {error.strerror}") from None
        features, defines = variant.features, variant.defines
        return Shader.from_bytes(
            host, self.name, content, options, self.files, features, defines, self.setup
        )

    def shown(self, diagnostic: Diagnostic) -> Diagnostic:
        """With paths from the current folder, where an editor that reads the messages will look."""
        path = diagnostic.path
        if path == self.name:
            path = self._path
        elif self._home != "." and path and not path.startswith("<"):
            path = shortest(absolute(path, self._home))
        return replace(diagnostic, path=path, notes=tuple(map(self.shown, diagnostic.notes)))


def shortest(path: str) -> str:
    return os.path.relpath(path) if Path(path).is_relative_to(Path.cwd()) else path
