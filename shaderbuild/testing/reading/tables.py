"""A test file's tables, with errors that name the key, what was expected and what was given."""

from __future__ import annotations

import math
import os
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from shaderbuild.builder.observed import UNREADABLE, digest_of
from shaderbuild.errors import UsageError, suggest
from shaderbuild.testing.values import show_value

U32_MAX = 0xFFFFFFFF


class Table:
    """`prefix` is the path of keys that leads here."""

    def __init__(self, data: Mapping[str, Any], prefix: str = "") -> None:
        self.data, self.prefix = data, prefix

    def __contains__(self, name: str) -> bool:
        return name in self.data

    def __iter__(self) -> Iterator[str]:
        return iter(self.data)

    def key(self, name: str) -> str:
        return f"{self.prefix}.{name}" if self.prefix else name

    def error(self, name: str, message: str) -> UsageError:
        return UsageError(f"{self.key(name) if name else self.prefix}: {message}")

    def wrong(self, name: str, wanted: str) -> UsageError:
        if name not in self.data:
            return UsageError(f"'{self.key(name)}' is missing; it is {wanted}")
        return self.error(name, f"expected {wanted}, but got {show_value(self.data[name])}")

    def allow(self, known: Collection[str], what: str = "") -> None:
        """`what` says what the keys name, where they are not the format's own words."""
        for name in self.data:
            if name not in known:
                problem = (
                    f"{self.key(name)}: {what} '{name}'"
                    if what
                    else f"unknown key '{self.key(name)}'"
                )
                raise UsageError(problem + suggest(name, known))

    def over(self, defaults: Mapping[str, Any]) -> Table:
        """With `defaults` for what it lacks, also within each of its tables."""
        merged = {**defaults, **self.data}
        for name, value in self.data.items():
            if isinstance(value, dict) and isinstance(defaults.get(name), dict):
                merged[name] = defaults[name] | value
        return Table(merged, self.prefix)

    def table(self, name: str, known: Collection[str] | None = None) -> Table:
        value = self.data.get(name, {})
        if not isinstance(value, dict):
            raise self.wrong(name, "a table")
        table = Table(value, self.key(name))
        if known is not None:
            table.allow(known)
        return table

    def tables(self, name: str, wanted: str) -> list[Table]:
        """A list of tables, or one alone."""
        value = self.data.get(name, [])
        if isinstance(value, dict):
            return [Table(value, self.key(name))]
        if not isinstance(value, list) or not all(isinstance(each, dict) for each in value):
            raise self.wrong(name, wanted)
        return [Table(each, f"{self.key(name)}[{index}]") for index, each in enumerate(value)]

    def shorthand(self, name: str, main: str, known: Collection[str]) -> Table:
        """A table, for which a string may stand as the value of its key `main`."""
        if isinstance(self.data.get(name), str):
            return Table({main: self.data[name]}, self.key(name))
        return self.table(name, known)

    def text(self, name: str, default: str | None = None) -> str:
        value = self.data.get(name, default)
        if not isinstance(value, str) or (name in self.data and not value):
            raise self.wrong(name, "a string")
        return value

    def word(self, name: str, choices: Collection[str], default: str | None = None) -> str:
        value = self.text(name, default)
        if name in self.data and value not in choices:
            raise self.error(name, f"'{value}' is not known{suggest(value, choices)}")
        return value

    def flag(self, name: str, default: bool) -> bool:
        value = self.data.get(name, default)
        if not isinstance(value, bool):
            raise self.wrong(name, "true or false")
        return value

    def integer(self, name: str, default: int, low: int = 0, high: int = U32_MAX) -> int:
        value = self.data.get(name, default)
        if name in self.data and not (type(value) is int and low <= value <= high):
            raise self.wrong(name, f"an integer from {low} to {high}")
        return int(value)

    def number(self, name: str, default: float, high: float = math.inf) -> float:
        value = self.data.get(name, default)
        if not (type(value) in (int, float) and 0 <= value <= high and value < 1e300):
            raise self.wrong(
                name, f"a number from 0 {'up' if high == math.inf else f'to {high:g}'}"
            )
        return float(value)

    def extent(self, name: str, axes: int, high: int, low: int = 1) -> tuple[int, int, int]:
        """One integer, or a list of up to `axes`. Those left out are 1."""
        value = self.data.get(name, 1)
        parts = value if isinstance(value, list) else [value]
        if not 0 < len(parts) <= axes or not all(
            type(n) is int and low <= n <= high for n in parts
        ):
            raise self.wrong(name, f"a list of up to {axes} integers, from {low} to {high}")
        x, y, z = (*parts, 1, 1)[:3]
        return x, y, z


@dataclass(frozen=True)
class Folder:
    """Where a test's paths start. Paths are shown from `base`. `seen` gets each file's digest."""

    path: Path
    base: Path
    seen: dict[Path, str]

    def locate(self, table: Table, name: str) -> Path:
        text = table.text(name)
        if any(char < " " for char in text):
            raise table.error(name, f"{text!r} has a control character; write paths with /")
        path = Path(os.path.normpath(self.path / text.replace("\\", "/")))
        self.seen.setdefault(path, UNREADABLE)
        return path

    def show(self, path: Path) -> str:
        return (
            path.relative_to(self.base).as_posix() if path.is_relative_to(self.base) else str(path)
        )

    def read(self, table: Table, name: str, advice: str = "") -> tuple[Path, bytes]:
        path = self.locate(table, name)
        try:
            data = path.read_bytes()
            self.seen[path] = digest_of(data)
            return path, data
        except FileNotFoundError:
            if os.path.isfile(self.base / table.text(name).replace("\\", "/")):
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
