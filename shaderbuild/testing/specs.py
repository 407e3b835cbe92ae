"""A test that was found, and is yet to be read."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from shaderbuild.testing.programs import ProgramBuilder
from shaderbuild.testing.scenario import Scenario


@dataclass(frozen=True)
class Preparation:
    """What a test is prepared with. It notes in `files` the digest of each file it asks for.

    A byte address buffer of which the test says nothing has `raw_words` for each invocation. Its
    elements are mere words, and stores past its end would be lost unseen.
    """

    programs: ProgramBuilder
    update: bool = False
    files: dict[Path, str] = field(default_factory=dict)
    raw_words: int = 16
    needs_outputs: bool = True


@dataclass(frozen=True)
class Spec:
    """A test that was found. `prepare` raises UsageError for a mistake in it, or ShaderError.

    `text` changes whenever what its file says of it does.
    """

    file: str
    name: str
    prepare: Callable[[Preparation], Scenario]
    text: str = ""
