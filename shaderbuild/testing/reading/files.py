"""Find test files, and the tests in them."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from shaderbuild.builder.tracking.globs import expand
from shaderbuild.errors import UsageError
from shaderbuild.tables import Table, read_table
from shaderbuild.testing.reading.folders import Folder
from shaderbuild.testing.reading.tests import prepare_test
from shaderbuild.testing.scenario import Scenario
from shaderbuild.testing.specs import Preparation, Spec

SUFFIX = ".test.toml"


def find_tests(root: Path, base: Path, skipped: Collection[Path] = ()) -> list[Spec]:
    """The tests under `root`, outside the `skipped` folders. Paths are shown from `base`."""
    names = expand(str(root), f"**/*{SUFFIX}", [str(each) for each in skipped])
    return [spec for name in names for spec in read_tests(root / name, base)]


def read_tests(path: Path, base: Path) -> list[Spec]:
    """A file that cannot be read gives one test with no name, which reports that."""
    shown = Folder(path.parent, base, {}).show(path)
    try:
        data = read_table(path).data
        tests = Table(data).tables("test", "a list of tables, each headed [[test]]")
        if not tests:
            raise UsageError("the file has no test; each starts with [[test]]")
        names = [test.text("name", f"test {number}") for number, test in enumerate(tests, 1)]
        for name in names:
            if names.count(name) > 1:
                raise UsageError(f"two tests have the name '{name}'")
    except UsageError as error:
        return [Spec(shown, "", partial(_refuse, str(error)), str(error))]
    defaults = {key: value for key, value in data.items() if key != "test"}
    merged = [Table(test.data).over(defaults) for test in tests]
    return [
        Spec(shown, name, partial(_prepare, test, path.parent, base), repr(test.data))
        for name, test in zip(names, merged, strict=True)
    ]


def spec_from(test: Mapping[str, Any], folder: Path, name: str = "") -> Spec:
    """A test that is in no file, from what a `[[test]]` table holds. Paths start at `folder`."""
    return Spec(str(test.get("shader", "")), name, partial(_prepare, Table(test), folder, folder))


def _refuse(problem: str, preparation: Preparation) -> Scenario:
    raise UsageError(problem)


def _prepare(test: Table, folder: Path, base: Path, preparation: Preparation) -> Scenario:
    return prepare_test(test, Folder(folder, base, preparation.files), preparation)
