"""Diagnostics on stderr."""

from __future__ import annotations

import sys
from collections.abc import Iterable

from shaderbuild.cli.building import Display
from shaderbuild.diagnostics import Diagnostic


def print_diagnostics(diagnostics: Iterable[Diagnostic]) -> None:
    """Each once: entry points that share a function share its faults."""
    colour = Display().colour
    for diagnostic in dict.fromkeys(diagnostics):
        print(diagnostic.render(colour), file=sys.stderr)
