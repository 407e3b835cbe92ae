import re
import tomllib
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).resolve().parents[2]
LINES = [
    line
    for line in (ROOT / "requirements-lock.txt").read_text().splitlines()
    if not line.startswith("#")
]


def test_the_lock_holds_pins_and_nothing_of_the_machine_that_made_it():
    assert [line for line in LINES if not re.fullmatch(r"[\w.-]+==[\w.]+( ; [^/]+)?", line)] == []


def test_the_lock_satisfies_pyproject():
    """To fix a failure: `python tools/run.py lock`."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    groups = [
        project["project"]["dependencies"],
        *project["project"]["optional-dependencies"].values(),
        *project["dependency-groups"].values(),
    ]
    pins = [line.split()[0].split("==") for line in LINES]
    unmet = [
        str(wanted)
        for group in groups
        for wanted in map(Requirement, group)
        if wanted.name != "shaderbuild"
        and not any(
            name == canonicalize_name(wanted.name) and version in wanted.specifier
            for name, version in pins
        )
    ]
    assert unmet == []
