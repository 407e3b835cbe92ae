"""What a build makes, and what it says about bad input."""

import codecs
import json
import shutil

import pytest

import shaderbuild
from toy_project import LISTING, PACKED, ToyProject


def variants(values, sources="shaders/b.toy"):
    return f'[[variants]]\nsources = ["{sources}"]\noverrides = {{ size = {values} }}\n'


def test_the_manifest_names_each_entry_point_for_each_target(project):
    project.configure(PACKED + LISTING)
    result = project.build()
    artifacts = project.artifacts()
    assert [(a["source"], a["entry_point"], a["target"]) for a in artifacts] == [
        (f"shaders/{source}.toy", entry_point, target)
        for source, entry_point in (("a", "first"), ("a", "second"), ("b", "third"))
        for target in ("listing", "packed")
    ]
    assert [vars(artifact) for artifact in result.artifacts] == artifacts
    last = result.artifacts[-1]
    assert (last.stage, last.format, last.function) == ("compute", "packed", "packed_third")
    assert (last.variant, last.stale) == ({}, False)
    assert last.path == f"objects/{last.hash}.pak"
    assert (result.output / last.path).read_bytes() == b"\0listing\npacked_third\n"
    assert json.loads((result.output / last.reflection).read_bytes())["entry_point"] == "third"


def test_a_library_is_checked_and_gives_no_artifact(project):
    project.shader("library", "")
    assert project.work() == (3, 3)
    assert project.entry_points() == ["first", "second", "third"]


def test_variants_with_the_same_code_share_one_compile_and_one_file(project):
    project.configure(PACKED + variants([*range(40, 0, -1)]) + variants([40, 41]))
    assert project.work() == (2 + 41, 3)
    built = project.artifacts()[2:]
    assert [entry["variant"] for entry in built] == [{"size": n} for n in range(1, 42)]
    assert len({entry["path"] for entry in built}) == 1
    reflection = json.loads((project.output / built[4]["reflection"]).read_bytes())
    assert reflection["workgroup_size"] == [5, 1, 1]


def test_a_variants_table_may_name_a_source_of_its_own(project):
    project.write("extra/c.toy", "fourth")
    project.configure(PACKED + variants([2], "extra/*.toy"))
    assert project.build().artifacts[0].source == "extra/c.toy"


def test_targets_that_need_the_same_code_share_one_translation(project):
    project.configure(PACKED + LISTING + 'options = { prefix = "packed_" }')
    assert project.work() == (3, 3)
    assert len(project.artifacts()) == 6


def test_a_failed_shader_keeps_its_last_good_artifacts(project):
    project.build()
    good = project.artifacts()
    project.shader("a", "first 2nd")
    project.shader("b", "fourth")
    for _ in range(2):
        run = project.command("build", "--json")
        assert (run.code, run.json["failed"], run.json["stale"]) == (1, 1, 2)
        assert "shaders/a.toy:1:7: error: not a name" in run.err
        assert project.artifacts()[:2] == [entry | {"stale": True} for entry in good[:2]]
        assert project.entry_points()[2:] == ["fourth"]
    project.shader("a", "first second")
    assert project.work() == (0, 0)
    assert project.artifacts()[:2] == good[:2]


def test_a_stale_artifact_is_never_one_of_another_format(project):
    project.build()
    project.shader("a", "2nd")
    project.configure('[targets.packed]\nformat = "listing"')
    project.build()
    assert project.entry_points() == ["third"]


def test_an_error_of_one_variant_names_it(project):
    project.configure(PACKED + variants([1, 0]))
    (error,) = project.build().diagnostics
    assert error.notes[-1].message == "for target 'packed' with size = 0"
    assert [entry["variant"] for entry in project.artifacts()] == [{}, {}, {"size": 1}]


def test_a_compilers_error_points_at_the_source_as_it_is_now(project):
    for text, line in (("third refused", 1), ("third\n\nrefused", 3)):
        project.shader("b", text)
        result = project.build()
        (error,) = result.diagnostics
        assert (error.path, error.line) == ("shaders/b.toy", line)
        assert (result.failed, error.message) == (1, "packer: cannot pack this")
    assert project.entry_points() == ["first", "second", "third"]


def test_a_plugin_that_raises_is_named_and_fails_one_shader(project):
    project.shader("b", "raises")
    (error,) = project.build().diagnostics
    assert "plugin 'toy'" in error.message and "KeyError: 'oops'" in error.message
    assert project.entry_points() == ["first", "second"]


def test_a_crash_or_a_hang_fails_that_shader_alone_and_is_tried_again(tmp_path):
    project = ToyProject(tmp_path, a="crashes", b="hangs", c="fine")
    project.configure(timeout=3)
    result = project.build(jobs=2)
    assert [(each.path, each.message) for each in result.diagnostics] == [
        ("shaders/a.toy", "packer: crashed (exit code 70), on 'packed_crashes'"),
        ("shaders/b.toy", "packer: did not finish in 3 s, on 'packed_hangs'"),
    ]
    assert (result.failed, project.entry_points()) == (2, ["fine"])
    project.shader("b", "")
    project.build()
    assert project.build().compiled == 1


def test_the_folder_and_the_number_of_workers_change_no_byte(tmp_path):
    shaders = {f"größe {n}/日本": f"a{n} b{n % 3} old" for n in range(12)}
    first = ToyProject(tmp_path / "one", **shaders)
    second = ToyProject(tmp_path / "my [new] gäme", **shaders)
    assert first.build(jobs=1).to_json() == second.build(jobs=3).to_json()
    assert first.manifest.read_bytes() == second.manifest.read_bytes()
    assert second.artifacts()[0]["source"] == "shaders/größe 0/日本.toy"


@pytest.mark.parametrize(
    "content",
    [codecs.BOM_UTF8 + b"first\r\nsecond\r\n", "first second".encode("utf-16")],
    ids=["mark and crlf", "utf-16"],
)
def test_a_sources_encoding_changes_nothing(project, content):
    project.build()
    project.shader("a", content)
    result = project.build()
    assert (result.ok, result.compiled, result.changed) == (True, 0, False)


def test_a_glob_that_matches_nothing_is_a_warning_each_time(project):
    project.configure(sources=["shaders/*.toy", "shaders"])
    for _ in range(2):
        run = project.command("build")
        assert run.code == 0
        assert "warning: project.sources: 'shaders' matches no file; for the files in" in run.err


def test_with_no_source_at_all_nothing_is_lost(project):
    project.build()
    shutil.rmtree(project.folder / "shaders")
    run = project.command("build")
    assert run.code == 2 and "project.sources: no file in" in run.err
    assert len(project.artifacts()) == 3


def test_a_broken_link_is_skipped_with_a_warning(project):
    (project.folder / "shaders/gone.toy").symlink_to("nowhere")
    (project.folder / "shaders/loop.toy").symlink_to("loop.toy")
    result = project.build()
    assert result.ok
    assert [each.path for each in result.diagnostics] == ["shaders/gone.toy", "shaders/loop.toy"]
    project.write("shaders/nowhere", "found")
    assert project.work() == (1, 1)


def test_a_file_that_no_front_end_reads_fails_alone(project):
    project.write("shaders/notes.txt", "")
    project.configure(sources=["shaders/*"])
    (error,) = project.build().diagnostics
    assert str(error).startswith("shaders/notes.txt: error: no front end reads '.txt' files")
    assert len(project.artifacts()) == 3


@pytest.mark.parametrize(
    ("tables", "message"),
    [
        ("", "targets: there is nothing to build for"),
        ('[targets.x]\nformat = "pakced"', "targets.x: unknown format 'pakced'; did you mean"),
        (PACKED + "options = { levl = 1 }", "targets.packed: unknown option 'levl'; did you mean"),
        (PACKED + '[tools]\ndcx = "x"', "tools: unknown tool 'dcx'; did you mean 'dxc'?"),
        (PACKED + "[exports.header]", "exports: unknown exporter 'header'"),
    ],
)
def test_a_config_error_that_needs_the_plugins_writes_nothing(project, tables, message):
    project.configure(tables)
    run = project.command("build")
    assert run.code == 2 and f"shaderbuild.toml: {message}" in run.err
    assert not project.output.exists()


def test_someone_elses_manifest_is_never_replaced(project):
    project.write("out/manifest.json", '{"name": "my web app"}')
    with pytest.raises(shaderbuild.UsageError, match=r"set 'project\.output' to another folder"):
        project.build()
    assert [path.read_text() for path in project.output.iterdir()] == ['{"name": "my web app"}']


def test_an_output_that_is_a_file_is_an_error(project):
    project.write("out", "mine")
    run = project.command("build")
    assert run.code == 2 and run.err.startswith(f"error: cannot write {project.output}")


@pytest.mark.parametrize("output", ["shaders/out", "shaders", "."])
def test_an_output_among_the_sources_is_not_read_as_one(project, output):
    project.plugin(
        "def show(module, context):\n    return Printed('generated', 'main')",
        back_ends="BackEnd('again', show, suffix='.toy')",
    )
    project.configure('[targets.again]\nformat = "again"', output=output)
    assert project.work() == (3, 0)
    project.shader("b", "fourth")
    assert project.work() == (1, 0)
    assert project.entry_points() == ["first", "second", "fourth"]
