"""Find the tests that a change touches."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path

from shaderbuild.builder.config import Config
from shaderbuild.builder.tracking.file_states import FileStates
from shaderbuild.builder.tracking.globs import expand
from shaderbuild.testing.reading.files import SUFFIX, read_tests
from shaderbuild.testing.results import FAULTY, Outcome
from shaderbuild.testing.specs import Spec


class RunHistory:
    """Knows what each test of a project was when it last ran, and how that ended."""

    def __init__(self, config: Config) -> None:
        self._config = config
        self._file_states = FileStates()
        self._files: dict[Path, tuple[str, list[Spec]]] = {}
        self._ran: dict[tuple[str, str], tuple[str, Mapping[Path, str], str]] = {}

    def touched(self) -> list[Spec]:
        """The tests that are new, or whose keys or files have changed."""
        config = self._config
        names = expand(str(config.root), f"**/*{SUFFIX}", [str(config.output)])
        self._files = {config.root / name: self._read(config.root / name) for name in names}
        specs = {(s.file, s.name): s for _, found in self._files.values() for s in found}
        self._ran = {key: record for key, record in self._ran.items() if key in specs}
        return [spec for key, spec in specs.items() if not self._is_current(key, spec)]

    def record(self, spec: Spec, outcome: Outcome) -> None:
        self._ran[spec.file, spec.name] = spec.text, outcome.files, outcome.status

    @property
    def failing(self) -> int:
        """How many of all the tests went wrong when they last ran."""
        return sum(status in FAULTY for _, _, status in self._ran.values())

    def _read(self, path: Path) -> tuple[str, list[Spec]]:
        digest, known = self._file_states.digest(str(path)), self._files.get(path)
        return (
            known
            if known and known[0] == digest
            else (digest, read_tests(path, self._config.folder))
        )

    def _is_current(self, key: tuple[str, str], spec: Spec) -> bool:
        if key not in self._ran:
            return False
        text, files, _ = self._ran[key]
        same = (self._file_states.digest(str(path)) == digest for path, digest in files.items())
        return text == spec.text and all(same)
