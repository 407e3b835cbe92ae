"""Install the package as a user would, outside the checkout, and build the sample with it."""

import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

pytestmark = pytest.mark.install

ROOT = Path(__file__).resolve().parents[2]
SOURCE = ["shaderbuild", "plugins", "pyproject.toml", "setup.py", "README.md", "LICENSE"]
SAMPLE = ["sample_project", "shaderbuild.toml"]


def run(*command, cwd, **variables):
    kept = {k: v for k, v in os.environ.items() if k not in ("PYTHONPATH", "SHADERBUILD_MYPYC")}
    done = subprocess.run(
        list(map(str, command)), cwd=cwd, env=kept | variables, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def copy(names, folder):
    folder.mkdir()
    for name in names:
        if (ROOT / name).is_dir():
            leftovers = shutil.ignore_patterns("build", "__pycache__", "*.egg-info")
            shutil.copytree(ROOT / name, folder / name, ignore=leftovers)
        else:
            shutil.copy(ROOT / name, folder)
    return folder


class Installation:
    """A new environment with shaderbuild and no extra."""

    def __init__(self, folder, requirement, **variables):
        run(sys.executable, "-m", "venv", folder, cwd=folder.parent)
        self._scripts = folder / ("Scripts" if os.name == "nt" else "bin")
        pins = ["--constraint", ROOT / "requirements-lock.txt"]
        self.run("python", "-m", "pip", "install", *pins, requirement, cwd=folder, **variables)
        program = "import shaderbuild_wgsl.hooks, shaderbuild.ir.types as m; print(m.__file__)"
        file = Path(self.run("python", "-c", program, cwd=folder).strip())
        assert folder.resolve() in file.resolve().parents
        self.compiled = file.suffix != ".py"

    def run(self, script, *arguments, cwd, **variables):
        return run(self._scripts / script, *arguments, cwd=cwd, **variables)

    def build(self, project):
        """The counts of a build that succeeded, and its manifest."""
        counts = json.loads(self.run("shaderbuild", "build", "--json", cwd=project))
        assert counts["artifacts"] > 0
        assert counts["failed"] == 0
        (manifest,) = project.rglob("manifest.json")
        return counts, manifest.read_bytes()


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    """The one that `tools/run.py test` has built, or else a quick, interpreted one."""
    if "TESTED_WHEEL" in os.environ:
        return Path(os.environ["TESTED_WHEEL"])
    source = copy(SOURCE, tmp_path_factory.mktemp("wheel") / "source")
    run(sys.executable, "-m", "build", "--wheel", cwd=source, SHADERBUILD_MYPYC="0")
    return next(source.glob("dist/*.whl"))


def test_the_wheel_holds_every_file_of_the_packages(wheel):
    homes = {ROOT / "shaderbuild": ROOT, ROOT / "plugins": ROOT / "plugins"}
    expected = {
        file.relative_to(home).as_posix()
        for top, home in homes.items()
        for file in top.rglob("*")
        if file.is_file() and "__pycache__" not in file.parts and ".egg-info" not in str(file)
    }
    with zipfile.ZipFile(wheel) as archive:
        names = {name for name in archive.namelist() if ".dist-info/" not in name}
    assert {name for name in names if not name.endswith((".so", ".pyd", "/"))} == expected


def test_a_wheel_and_a_git_url_with_no_c_compiler_build_one_sample(wheel, tmp_path):
    from_wheel = Installation(tmp_path / "from wheel", wheel)
    assert from_wheel.compiled == (not wheel.name.endswith("-any.whl"))

    repository = copy(SOURCE, tmp_path / "repository")
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for words in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "--message=Add all"]):
        run(*git, *words, cwd=repository)
    url = f"git+{repository.as_uri()}"
    from_git = Installation(tmp_path / "from git", url, CC=str(tmp_path / "no-compiler"))
    assert not from_git.compiled or os.name == "nt", "MSVC is found without CC"

    first, second = (copy(SAMPLE, tmp_path / name) for name in ("first", "sécond copy"))
    counts, manifest = from_wheel.build(first)
    assert counts["compiled"] > 0
    assert from_git.build(second)[1] == manifest

    counts, again = from_git.build(first)
    assert (counts["translated"], counts["compiled"], again) == (0, 0, manifest)
