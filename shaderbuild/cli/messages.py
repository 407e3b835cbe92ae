"""Diagnostics on stderr."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable

from shaderbuild.diagnostics import Diagnostic


def print_diagnostics(diagnostics: Iterable[Diagnostic]) -> None:
    """Each once: entry points that share a function share its faults."""
    colour = sys.stderr.isatty() and not os.environ.get("NO_COLOR")
    for diagnostic in dict.fromkeys(diagnostics):
        print(diagnostic.render(colour), file=sys.stderr)
