"""Tell a compiler's library from its executable."""

from __future__ import annotations

import re
from pathlib import Path

_LIBRARY_NAME = re.compile(r".*\.(dll|dylib|so(\.[0-9]+)*)", re.IGNORECASE)


def is_library(path: Path) -> bool:
    return bool(_LIBRARY_NAME.fullmatch(path.name))
