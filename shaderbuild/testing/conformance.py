"""The suite of shaders with known answers that ships in `cases/`.

A case is a test in a `*.test.toml` file, or a pair of files that state every word of a buffer,
padding too, which a shader must leave alone. In a pair, `NAME.wgsl` has the entry point `main`, and
`NAME.json` holds `about`, `dispatch`, `buffers`, and optional `immediates` and `known`. A buffer
has `group`, `binding` and its first `words`, little-endian. An output also has `expect`, with null
where any word will do, and `compare`: "exact" or "f32". The answers were computed from the WGSL
specification by model-written scripts.
"""

from __future__ import annotations

import json
import struct
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from shaderbuild.plugin import Buffer, ComputePass
from shaderbuild.testing.reading.files import find_tests
from shaderbuild.testing.results import STATED, Difference, Mismatch
from shaderbuild.testing.scenario import (
    KEPT_DIFFERENCES,
    KnownFailure,
    Output,
    Scenario,
    SourceFile,
    Stage,
    Step,
)
from shaderbuild.testing.specs import Preparation, Spec
from shaderbuild.testing.tolerance import DEFAULT_TOLERANCES

FOLDER = Path(__file__).parent / "cases"


def find_cases() -> list[Spec]:
    pairs = [
        Spec(path.stem, "", partial(_read_pair, path)) for path in sorted(FOLDER.glob("*.json"))
    ]
    return [*pairs, *find_tests(FOLDER, FOLDER)]


def _read_pair(path: Path, preparation: Preparation) -> Scenario:
    facts = json.loads(path.read_bytes())
    source = path.with_suffix(".wgsl")
    stage = Stage(SourceFile(source.name, source.read_bytes()), "main")
    programs = preparation.programs
    program = programs.reference_program(stage, programs.ways({})[0].route)
    names = {
        (each["group"], each["binding"]): each["name"] for each in program.reflection["bindings"]
    }
    resources, outputs = {}, dict[str, Output]()
    for buffer in facts["buffers"]:
        place = buffer["group"], buffer["binding"]
        # An output that the reflection has lost is still compared, and so fails.
        name = names.get(place, f"group {place[0]}, binding {place[1]}")
        resources[name] = Buffer(_bytes(buffer["words"]))
        if "expect" in buffer:
            outputs[name] = _Words(name, buffer["expect"], buffer["compare"] == "f32")
    step = ComputePass(
        program=program,
        workgroups=tuple(facts["dispatch"]),
        bindings={name: name for name in names.values()},
        immediates=_bytes(facts.get("immediates", ())),
    )
    return Scenario(
        steps=[Step(step, {"program": stage})],
        resources=resources,
        outputs=outputs,
        known=[KnownFailure(**each) for each in facts.get("known", ())],
    )


class _Words(Output):
    stated = complete = True

    def __init__(self, name: str, expected: Sequence[int | None], floats: bool) -> None:
        super().__init__(name)
        self._expected, self._floats = expected, floats

    def against_stated(self, actual: bytes) -> Mismatch | None:
        return self._compare(self._expected, actual, STATED)

    def against_run(self, expected: bytes, actual: bytes, label: str) -> Mismatch | None:
        pairs = zip(self._expected, _words(expected), strict=True)
        return self._compare([None if own is None else word for own, word in pairs], actual, label)

    def beyond_stated(self, expected: bytes, actual: bytes, label: str) -> Mismatch | None:
        return None

    def _compare(self, words: Sequence[int | None], data: bytes, against: str) -> Mismatch | None:
        found = []
        for index, (expected, actual) in enumerate(zip(words, _words(data), strict=True)):
            if expected is None or expected == actual:
                continue
            field = f"{self.name}, word {index}"
            one, other = struct.unpack("<2f", _bytes([expected, actual]))
            if not self._floats:
                found.append(Difference(field, "u32", expected, actual))
            elif not DEFAULT_TOLERANCES["f32"].accepts(one, other, "f32"):
                found.append(Difference(field, "f32", one, other))
        return Mismatch(self.name, against, len(found), found[:KEPT_DIFFERENCES]) if found else None


def _bytes(words: Sequence[int]) -> bytes:
    return struct.pack(f"<{len(words)}I", *words)


def _words(data: bytes) -> tuple[int, ...]:
    return struct.unpack(f"<{len(data) // 4}I", data)
