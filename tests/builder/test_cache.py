"""A change rebuilds what it affects, and nothing else."""

import os
import shutil
import sys

import pytest

import shaderbuild
from shaderbuild.builder.tracking import file_states
from toy_project import LISTING, PACKED

WRAPPER = """
import os

def inspect(path):
    path = os.environ.get("WRAPPER", path)
    if not os.path.exists(path):
        return ToolStatus(found=False, detail="it is gone", fix="get it", files=[path])
    with open(path) as file:
        text = file.read()
    return ToolStatus(found=True, detail="", fingerprint=text, files=[path], variables=["WRAPPER"])

def wrap(job):
    return Compiled(job.code.encode(), [CompilerMessage("warning", "loose", 2)])

WRAPPER = Compiler(
    "wrapper", lambda path: wrap, format="wrapped", language="listing", suffix=".w", tool="wrapper"
)
"""


def test_a_second_build_does_no_work(project):
    assert project.work() == (3, 3)
    before = project.manifest.stat().st_mtime_ns
    assert project.work() == (0, 0)
    os.remove(project.output / ".shaderbuild/snapshot")
    assert project.work() == (0, 0)
    assert project.manifest.stat().st_mtime_ns == before


def test_an_edit_reaches_the_compiler_only_where_the_code_changes(project):
    project.build()
    project.shader("a", "first\n\nsecond")
    assert project.work() == (2, 0)
    project.shader("a", "first other")
    assert project.work() == (2, 1)
    project.shader("a", "first second")
    assert project.work() == (0, 0)


def test_new_renamed_and_deleted_sources(project):
    project.build()
    project.shader("deep/c", "fourth")
    assert project.work() == (1, 1)
    os.rename(project.folder / "shaders/deep", project.folder / "shaders/moved")
    assert project.work() == (1, 0)
    os.remove(project.folder / "shaders/a.toy")
    assert project.work() == (0, 0)
    assert [a["source"] for a in project.artifacts()] == ["shaders/b.toy", "shaders/moved/c.toy"]


def test_a_moved_project_keeps_its_cache_and_sees_its_own_files(project):
    project.build()
    copy = shutil.copytree(project.folder, project.folder.with_name("copy"))
    (copy / "shaders/b.toy").write_text("fourth")
    assert shaderbuild.build(copy).translated == 1


def test_an_option_rebuilds_only_the_level_that_it_affects(project):
    project.configure(LISTING + PACKED)
    assert project.work() == (6, 3)
    project.configure(LISTING + PACKED + "options = { level = 0 }")
    assert project.work() == (0, 0)
    project.configure(LISTING + PACKED + "options = { level = 1 }")
    assert project.work() == (0, 3)
    project.configure(PACKED + LISTING + 'options = { prefix = "x" }')
    assert project.work() == (3, 0)
    assert project.artifacts() == project.clean_artifacts()


def test_a_plugins_code_rebuilds_only_the_targets_that_use_it(project):
    body = "def show(module, context):\n    return Printed({!r}, 'main')"
    back_end = "BackEnd('plain', show, suffix='.txt')"
    project.configure(PACKED + '[targets.plain]\nformat = "plain"')
    for text, work in (("one", (6, 3)), ("two", (3, 0))):
        project.plugin(body.format(text), back_ends=back_end)
        assert project.work() == work
        assert (project.output / project.artifacts()[1]["path"]).read_text() == text
    with (project.folder / "plugins/toy.py").open("a") as file:
        file.write("# The front end is here too.\n")
    assert project.work() == (6, 3)


def test_a_new_plugin_is_noticed(project):
    project.build()
    project.plugin(transforms="Transform('idle', lambda *_: None, targets=['listing'])")
    assert project.work() == (3, 0)


def test_a_newly_installed_plugin_is_noticed(project, tmp_path, monkeypatch):
    site = tmp_path / "site"
    site.mkdir()
    monkeypatch.syspath_prepend(site)
    project.build()
    plugin = project.plugin(transforms="Transform('idle', lambda *_: None, targets=['listing'])")
    plugin.rename(site / "idle_plugin.py")
    (info := site / "idle-1.0.dist-info").mkdir()
    (info / "METADATA").write_text("Name: idle\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text("[shaderbuild]\nidle = idle_plugin\n")
    try:
        assert project.work() == (3, 0)
    finally:
        sys.modules.pop("idle_plugin", None)


def test_another_tool_recompiles_only_its_own_targets(project, monkeypatch):
    project.plugin(WRAPPER, compilers="WRAPPER", tools="Tool('wrapper', inspect, purpose='')")
    project.configure(PACKED + '[targets.w]\nformat = "wrapped"\n[tools]\nwrapper = "tool"')
    with pytest.raises(shaderbuild.ToolError, match="'w' needs wrapper: it is gone; get it"):
        project.build()
    project.write("tool", "1")
    assert project.work() == (6, 6)
    project.write("tool", "2")
    assert project.work() == (0, 3)
    monkeypatch.setenv("WRAPPER", str(project.write("other", "3")))
    assert project.work() == (0, 3)

    project.shader("b", "\nthird")
    result = project.build()
    warning = result.diagnostics[-1]
    assert (result.compiled, warning.message, warning.line) == (0, "wrapper: loose", 2)


def test_work_done_while_a_plugin_changes_is_not_kept(project):
    plugin = project.plugin(
        """
        import os

        def meddle(module, context):
            if os.path.exists(trigger := __file__ + ".once"):
                os.remove(trigger)
                with open(__file__, "a") as file:
                    file.write("# edited")
        """,
        transforms="Transform('meddle', meddle, targets=['listing'])",
    )
    original = plugin.read_bytes()
    project.write("plugins/extra.py.once", "")
    project.build()
    plugin.write_bytes(original)
    assert project.work() == (3, 3)


def test_errors_and_warnings_are_repeated_without_work(project):
    project.shader("a", "old_name")
    project.shader("b", "3rd")
    first = project.build()
    assert [each.severity for each in first.diagnostics] == ["warning", "error"]
    for remove_snapshot in (False, True):
        if remove_snapshot:
            os.remove(project.output / ".shaderbuild/snapshot")
        again = project.build()
        assert (again.diagnostics, again.failed, again.translated) == (first.diagnostics, 1, 0)


def test_a_file_changed_twice_within_one_tick(project, monkeypatch):
    """A clock that stands still leaves only the size in a stamp."""
    monkeypatch.setattr(file_states, "_signature", lambda path: os.path.exists(path) + 1)
    monkeypatch.setattr(file_states, "_FINE_TICK", 3600 * 10**9)
    for name in ("aaaaa", "bbbbb"):
        project.shader("b", name)
        project.build()
        assert project.entry_points()[-1] == name


def test_a_file_swapped_for_an_older_one_of_the_same_size(project, trusted_stamps):
    path = project.folder / "shaders/b.toy"
    times = (10**18, 10**18)
    os.utime(path, ns=times)
    project.build()
    path.write_text("older")
    os.utime(path, ns=times)
    project.build()
    assert project.entry_points()[-1] == "older"


@pytest.mark.parametrize("read", [1, 2])
def test_a_file_changed_while_it_is_read(project, monkeypatch, read):
    """Whichever read the change follows, no entry pairs one content with the other's code."""
    real, reads = file_states.digest_of, []

    def digest_of(data):
        if data == b"third":
            reads.append(data)
            if len(reads) == read:
                project.shader("b", "newer")
        return real(data)

    monkeypatch.setattr(file_states, "digest_of", digest_of)
    project.build()
    assert len(reads) >= read
    read = 0
    for name in ("newer", "third"):
        project.shader("b", name)
        project.build()
        assert project.entry_points()[-1] == name


def test_a_branch_switch_that_touches_a_thousand_files(project):
    def switch(changed):
        for n in range(1000):
            project.shader(f"many/{n % 10}/{n}", "topic" if n < changed else "main")

    switch(0)
    assert project.work() == (1003, 4)
    main = project.manifest.read_bytes()
    switch(10)
    assert project.work() == (10, 1)
    switch(0)
    assert project.work() == (0, 0)
    assert project.manifest.read_bytes() == main


def test_a_build_with_nothing_to_do_loads_nothing_slow(project):
    show = "import atexit, sys; atexit.register(lambda: print(*sys.modules))"
    slow = {"pluggy", "tomllib", "dataclasses", "subprocess", "filelock"}
    project.shader("b", "old_name")
    first, second = (project.start("build", script=show).communicate() for _ in range(2))
    assert slow <= set(first[0].split())
    assert slow.isdisjoint(second[0].split())
    assert second[0].startswith("3 artifacts: up to date\n")
    assert second[1] == first[1] and "an old name" in second[1]


def test_without_its_tool_a_validator_costs_one_warning(project):
    validator = WRAPPER.replace('"wrapped"', '"listing"').replace('".w"', '".lst"')
    project.plugin(validator, compilers="WRAPPER", tools="Tool('wrapper', inspect, purpose='')")
    project.configure(LISTING + '[targets.again]\nformat = "listing"\n[tools]\nwrapper = "tool"')
    result = project.build()
    (warning,) = result.diagnostics
    assert warning.message == "listing output is not validated: it is gone; get it"
    assert [artifact.validated for artifact in result.artifacts] == [False] * 6
    project.write("tool", "1")
    assert project.work() == (0, 3)
    assert project.artifacts() == [vars(each) | {"validated": True} for each in result.artifacts]
