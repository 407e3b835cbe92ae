"""The files that a test names: where they are, and what they held when it read them."""

from __future__ import annotations

import os
from dataclasses import dataclass
from pathlib import Path

from shaderbuild.builder.tracking.file_states import NO_CONTENT, digest_of
from shaderbuild.tables import Table


@dataclass(frozen=True)
class Folder:
    """Where a test's paths start. Paths are shown from `base`. `seen` gets each file's digest."""

    path: Path
    base: Path
    seen: dict[Path, str]

    def locate(self, table: Table, name: str) -> Path:
        path = Path(os.path.normpath(self.path / table.path(name)))
        self.seen.setdefault(path, NO_CONTENT)
        return path

    def show(self, path: Path) -> str:
        return (
            path.relative_to(self.base).as_posix() if path.is_relative_to(self.base) else str(path)
        )

    def load(self, path: Path) -> bytes:
        """Raises OSError."""
        self.seen[path] = NO_CONTENT
        data = path.read_bytes()
        self.seen[path] = digest_of(data)
        return data

    def read(self, table: Table, name: str, advice: str = "") -> tuple[Path, bytes]:
        path = self.locate(table, name)
        try:
            return path, self.load(path)
        except FileNotFoundError:
            if os.path.isfile(self.base / table.path(name)):
                advice = "; paths start at the test file's folder"
            raise table.error(name, f"there is no file {self.show(path)}{advice}") from None
        except OSError as error:
            raise table.error(name, f"{self.show(path)} cannot be read: {error.strerror}") from None


def write_whole(path: Path, data: bytes) -> None:
    """Replace a file, so that no failure leaves half of one."""
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        temporary.write_bytes(data)
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)
