"""A job's code as a file for DXC."""

from __future__ import annotations

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

SOURCE_NAME = "shader.hlsl"
"""What DXC calls every job's code. Debug information records it, so it names no folder."""


@contextmanager
def source_folder(code: bytes) -> Iterator[Path]:
    """A temporary folder that holds the code and nothing else."""
    with tempfile.TemporaryDirectory(prefix="shaderbuild-dxc-") as folder:
        Path(folder, SOURCE_NAME).write_bytes(code)
        yield Path(folder)
