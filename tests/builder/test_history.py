"""`shaderbuild explain`."""

from toy_project import LISTING, PACKED

B = "shaders/b.toy"


def forecast(project):
    """What `explain` says of one source, which the build that follows must bear out."""
    said = project.command("explain", "--json").json[B]
    result = project.build()
    if said["action"] in ("none", "cache"):
        assert (result.translated, result.compiled) == (0, 0)
    else:
        assert (result.translated > 0) == (said["action"] == "translate")
    if said["reasons"]:
        assert project.command("explain", "--json").json[B]["last"]["reasons"] == said["reasons"]
    return said["action"], *said["reasons"]


def test_each_kind_of_change_is_named(project):
    assert forecast(project) == ("translate", "it is new")
    assert forecast(project) == ("none",)
    project.shader("b", "fourth")
    assert forecast(project) == ("translate", "the source changed")
    project.shader("b", "third")
    assert forecast(project) == ("cache", "the source changed")
    project.configure(PACKED + "options.level = 2")
    assert forecast(project) == ("compile", "target 'packed': option 'level' changed from 0 to 2")
    project.configure(LISTING)
    assert forecast(project) == ("translate", "target 'listing' is new")
    project.configure(LISTING + f'[[variants]]\nsources = ["{B}"]\noverrides.size = 2')
    assert forecast(project) == ("translate", "its variants changed")
    project.plugin(transforms="Transform('idle', lambda *_: None, targets=['listing'])")
    assert "target 'listing': plugin 'extra' changed" in forecast(project)
    (project.output / project.artifacts()[-1]["reflection"]).unlink()
    assert forecast(project) == ("translate", "a stored file is missing or damaged")
    project.configure()
    project.shader("b", "refused")
    project.build()
    assert forecast(project) == ("compile", "its failure is of a kind that is tried again")


def test_a_source_that_still_fails_is_not_called_up_to_date(project):
    project.write(B, b"\xff")
    project.build()
    assert project.command("explain", project.folder / B).out.startswith(f"{B} still fails;")


def test_the_text_tells_of_the_last_build_and_the_next(project):
    assert project.command("explain").code == 0 and not project.output.exists()
    project.build()
    project.shader("a", "first other")
    project.build()
    manifest = project.manifest.read_bytes()
    project.shader("b", "fourth")
    assert project.command("explain").out.splitlines() == [
        "shaders/a.toy is up to date; it was last built with 2 translations and 1 compile, because",
        "  the source changed",
        "shaders/b.toy would be translated, and compiled if its code is new, because",
        "  the source changed",
    ]
    assert project.manifest.read_bytes() == manifest
    assert project.command("explain", project.folder / B).out.count("\n") == 2
    run = project.command("explain", project.folder / "shaders/c.toy")
    assert run.code == 2 and "shaders/c.toy is not a source; did you mean" in run.err
