"""Which sources a config names, and as which variants each is built."""

from __future__ import annotations

import json
import os
from dataclasses import dataclass

from shaderbuild.builder.config import Config, Variant
from shaderbuild.builder.folder import OutputFolder
from shaderbuild.builder.observed import Observed
from shaderbuild.diagnostics import Diagnostic


@dataclass(frozen=True)
class SourceFile:
    """`name` is the path from the config, with `/`, and `path` the absolute one."""

    name: str
    path: str
    variants: list[Variant]


def variant_key(variant: Variant) -> str:
    """Tells variants apart by spelling, since Python holds 1, 1.0 and true equal."""
    return json.dumps(variant, sort_keys=True)


def find_sources(config: Config, seen: Observed) -> tuple[dict[str, SourceFile], list[Diagnostic]]:
    """The sources, sorted by name, and a warning for each glob that matches nothing."""
    home = str(config.folder)
    output = OutputFolder(str(config.output))
    skipped = (output.path, output.objects, output.private)
    warnings = []

    def matches(key: str, patterns: tuple[str, ...]) -> list[str]:
        names = []
        for pattern in patterns:
            names += (found := seen.glob(home, pattern, skipped))
            if not found:
                message = f"{key}: '{pattern}' matches no file{_advice(home, pattern)}"
                warnings.append(Diagnostic("warning", message, config.path.name))
        return names

    chosen: dict[str, dict[str, Variant]] = {
        name: {} for name in matches("project.sources", config.sources)
    }
    for index, table in enumerate(config.variants):
        variants = {variant_key(variant): variant for variant in table.expand()}
        for name in matches(f"variants[{index}].sources", table.sources):
            chosen.setdefault(name, {}).update(variants)
    if not chosen:
        globs = ", ".join(f"'{pattern}'" for pattern in config.sources)
        advice = _advice(home, config.sources[0])
        raise config.error("project.sources", f"no file in {home} matches {globs}{advice}")
    return {
        name: SourceFile(
            name, os.path.normpath(os.path.join(home, name)), list(chosen[name].values()) or [{}]
        )
        for name in sorted(chosen)
    }, warnings


def _advice(home: str, pattern: str) -> str:
    if os.path.isdir(os.path.join(home, pattern)):
        return f"; for the files in that folder, write '{pattern.rstrip('/')}/**/*.wgsl'"
    return "; braces are not expanded, so list each glob" if "{" in pattern else ""
