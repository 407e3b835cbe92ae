"""A build replaces or deletes only what it can show that its config wrote."""

import shutil

import pytest

import shaderbuild
from shaderbuild import UsageError
from toy_project import PACKED

EXPORTER = """INDEX = Exporter("index", lambda result, options: {"index.txt": b"exported"})"""


@pytest.fixture
def index(project):
    project.plugin(EXPORTER, exporters="INDEX")
    project.configure(PACKED + "[exports.index]")
    return project.output / "index.txt"


@pytest.mark.parametrize("has_built", [False, True])
def test_an_exporter_does_not_replace_a_users_file(project, index, has_built):
    if has_built:
        project.configure()
        project.build()
        project.configure(PACKED + "[exports.index]")
    project.write("out/index.txt", "my own")
    with pytest.raises(UsageError, match=r"index\.txt was not written by a build"):
        project.build()
    assert project.command("clean").code == 0
    assert index.read_text() == "my own"


def test_an_edited_export_is_copied_before_it_is_replaced(project, index):
    project.build()
    index.write_text("my edit")
    (warning,) = project.build().diagnostics
    (copy,) = (project.output / ".shaderbuild/replaced").iterdir()
    assert str(copy) in warning.message
    assert (index.read_text(), copy.read_text()) == ("exported", "my edit")
    project.command("clean")
    assert copy.exists()


@pytest.mark.parametrize("command", ["build", "clean"])
def test_an_edited_export_is_never_deleted(project, index, command):
    project.build()
    index.write_text("my edit")
    project.configure()
    assert "is not what a build wrote, so it stays" in project.command(command).err
    assert index.read_text() == "my edit"


@pytest.mark.parametrize("command", ["build", "clean", "verify"])
def test_a_second_config_may_not_use_the_folder(project, index, command):
    project.build()
    before = project.manifest.read_bytes()
    project.config = project.write("editor.toml", project.config.read_text().replace("**/*", "a"))
    done = project.command(command)
    assert done.code == 2 and "holds the output of" in done.err and "shaderbuild.toml" in done.err
    assert project.manifest.read_bytes() == before and index.exists()


def test_a_renamed_config_and_a_copied_project_keep_their_folder(project, index):
    project.build()
    copy = shutil.copytree(project.folder, project.folder.with_name("copy"))
    assert shaderbuild.build(copy).compiled == 0
    project.config = project.config.rename(project.folder / "game.toml")
    assert project.work() == (0, 0)
