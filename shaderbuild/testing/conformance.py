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
from shaderbuild.testing.comparison import BufferOutput
from shaderbuild.testing.reading.files import find_tests
from shaderbuild.testing.results import Mismatch
from shaderbuild.testing.scenario import KnownFailure, Output, Scenario, SourceFile, Stage, Step
from shaderbuild.testing.specs import Preparation, Spec
from shaderbuild.testing.values import Layout, Packed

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
    program = programs.reference_program(stage, programs.paths({})[0].route)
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
            outputs[name] = _output(name, buffer["expect"], buffer["compare"])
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


class _Words(BufferOutput):
    """A word that has no expected value may hold anything, so it is never compared."""

    def __post_init__(self) -> None:
        self.has_expected = self.complete = True

    def against_run(self, expected: bytes, actual: bytes, label: str) -> Mismatch | None:
        assert self.expected
        return self._compare(expected, actual, label, self.expected.given.__contains__)


def _output(name: str, words: Sequence[int | None], compare: str) -> Output:
    word = {"kind": "scalar", "scalar": "f32" if compare == "f32" else "u32", "size": 4}
    layout = Layout({"kind": "array", "element": word, "count": len(words), "stride": 4}, {})
    given = frozenset(4 * index for index, each in enumerate(words) if each is not None)
    return _Words(name, layout, Packed(_bytes([each or 0 for each in words]), given))


def _bytes(words: Sequence[int]) -> bytes:
    return struct.pack(f"<{len(words)}I", *words)
