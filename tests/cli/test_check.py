from pathlib import Path

import pytest

from command_line import command
from plugin_files import TOY_LANGUAGE


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("shaderbuild.toml").write_text(
        f"""
        [project]
        sources = ["shaders/**/*.toy"]
        plugins = ['{TOY_LANGUAGE}']
        [targets.text]
        format = "listing"
        """
    )
    Path("shaders/deep").mkdir(parents=True)
    Path("shaders/good.toy").write_text("main")
    Path("shaders/deep/bad.toy").write_text("1 fine\n  2")
    Path("shaders/warned.toy").write_text("old_one")
    Path("shaders/.#good.toy").write_text("3")
    Path("shaders/notes.txt").write_text("4")


def test_every_error_of_every_file_is_shown_and_nothing_is_built():
    before = set(Path().rglob("*"))
    run = command("check", "shaders")
    assert (run.code, run.out) == (1, "checked 3 files: 2 errors, 1 warning\n")
    bad = Path("shaders/deep/bad.toy")
    assert f"{bad}:1:1: error: not a name\n    1 | 1 fine\n      | ^\n" in run.err
    assert f"{bad}:2:3: error: not a name\n" in run.err
    assert set(Path().rglob("*")) == before


def test_with_no_path_the_projects_sources_are_checked(monkeypatch):
    Path("stray.toy").write_text("5")
    config = Path("shaderbuild.toml")
    config.write_text(config.read_text().replace("sources = [", 'sources = ["gone/*.toy", '))
    run = command("check")
    assert (run.code, run.out) == (1, "checked 3 files: 2 errors, 2 warnings\n")
    assert "'gone/*.toy' matches no file" in run.err
    monkeypatch.chdir("shaders/deep")
    assert "\nbad.toy:1:1: error" in command("check", "--config", "../..").err
    assert "name the files or folders" in command("check").err


def test_a_warning_is_no_failure():
    run = command("check", "shaders/warned.toy", "shaders/good.toy", "shaders/warned.toy")
    assert (run.code, run.out) == (0, "checked 2 files: 0 errors, 1 warning\n")
    assert run.err.count("warning: an old name") == 1


def test_json_is_one_object_and_the_only_output():
    run = command("check", "--json", "shaders/deep/bad.toy")
    assert (run.code, run.err) == (1, "")
    report = run.json
    assert (report["files"], report["errors"], report["warnings"]) == (1, 2, 0)
    expected = {"path": "shaders/deep/bad.toy", "line": 2, "column": 3, "message": "not a name"}
    assert report["diagnostics"][1].items() >= expected.items()


def test_a_file_that_cannot_be_read_does_not_hide_the_others():
    Path("shaders/broken.toy").symlink_to("nowhere")
    run = command("check", "shaders")
    assert (run.code, run.out) == (1, "checked 4 files: 3 errors, 1 warning\n")
    assert "cannot read" in run.err


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("gone.toy", "there is no file or folder gone.toy"),
        ("shaders/notes.txt", "no front end reads '.txt' files"),
        ("empty", "empty holds no ."),
        ("shaders --option prefix=a", "unknown option 'prefix'"),
        ("shaders --config gone.toml", "there is no gone.toml"),
    ],
)
def test_wrong_usage_is_explained(words, said):
    Path("empty").mkdir()
    run = command("check", *words.split())
    assert (run.code, run.out) == (2, "")
    assert said in run.err


def test_a_folder_is_checked_without_what_builds_wrote():
    Path("build/shaders/objects").mkdir(parents=True)
    Path("build/shaders/objects/made.toy").write_text("5")
    assert command("check", ".", "--json").json["files"] == 3
