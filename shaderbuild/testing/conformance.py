"""The compute shaders with known answers that ship in `cases/`.

`NAME.wgsl` has the entry point `main`. `NAME.json` holds `about`, `features`, `dispatch`, optional
`immediates`, and `buffers`. A buffer has `group`, `binding` and its first `words`, little-endian.
An output also has `expect`, with null where any word will do, and `compare`: "exact" or "f32".
Unlike a test file's values, the words cover padding too, which a shader must leave alone. The
answers were computed from the WGSL specification by a model-written script.
"""

from __future__ import annotations

import json
import struct
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from shaderbuild.testing.comparison import default_tolerance
from shaderbuild.testing.results import Difference

FOLDER = Path(__file__).parent / "cases"


def case_names() -> list[str]:
    return sorted(path.stem for path in FOLDER.glob("*.json"))


class Case:
    def __init__(self, name: str) -> None:
        self.name = name
        self.source = (FOLDER / f"{name}.wgsl").read_text(encoding="utf-8")
        self._facts = json.loads((FOLDER / f"{name}.json").read_text(encoding="utf-8"))
        self.about: str = self._facts["about"]
        self.workgroups: tuple[int, int, int] = tuple(self._facts["dispatch"])

    def data(self, reflection: Mapping[str, Any]) -> dict[str, bytes]:
        """The bytes of each binding and of the immediate data, by name."""
        data = {name: _bytes(buffer["words"]) for name, buffer in self._buffers(reflection)}
        if reflection["immediates"]:
            data[reflection["immediates"]["name"]] = _bytes(self._facts["immediates"])
        return data

    def differences(
        self, reflection: Mapping[str, Any], outputs: Mapping[str, bytes]
    ) -> list[Difference]:
        found = []
        for name, buffer in self._buffers(reflection):
            if "expect" not in buffer:
                continue
            words = (word for (word,) in struct.iter_unpack("<I", outputs[name]))
            for index, (expected, actual) in enumerate(zip(buffer["expect"], words, strict=True)):
                field = f"{name}, word {index}"
                if expected is None or expected == actual:
                    continue
                if buffer["compare"] == "exact":
                    found.append(Difference(field, "u32", expected, actual))
                    continue
                floats = struct.unpack("<2f", _bytes([expected, actual]))
                if not default_tolerance("f32").accepts(*floats):
                    found.append(Difference(field, "f32", *floats))
        return found

    def _buffers(self, reflection: Mapping[str, Any]) -> Iterator[tuple[str, Mapping[str, Any]]]:
        names = {(each["group"], each["binding"]): each["name"] for each in reflection["bindings"]}
        for buffer in self._facts["buffers"]:
            place = buffer["group"], buffer["binding"]
            # An output that the reflection has lost must not pass for want of a comparison.
            if place in names or "expect" in buffer:
                yield names[place], buffer


def _bytes(words: Sequence[int]) -> bytes:
    return struct.pack(f"<{len(words)}I", *words)
