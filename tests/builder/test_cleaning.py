import pytest


def files_in(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.mark.parametrize("output", ["out", ".", "shaders", ".."])
def test_clean_deletes_only_what_builds_wrote(project, output):
    project.configure(output=output)
    for name in ("notes.txt", "objects/chair.obj", "objects/old/" + "0" * 64 + ".pak"):
        project.write(f"{output}/{name}", "mine")
    project.shader("b", "fourth")
    before = files_in(project.folder.parent)
    for text in ("third", "fourth"):
        project.shader("b", text)
        project.build()
    assert project.command("clean").out.startswith("deleted 9 built files from")
    assert files_in(project.folder.parent) == before
    assert project.work() == (3, 3)


def test_clean_trusts_no_path_in_the_manifest(project):
    project.build()
    path = project.artifacts()[0]["path"]
    project.manifest.write_text(project.manifest.read_text().replace(path, "../shaders/a.toy"))
    project.command("clean")
    assert (project.folder / "shaders/a.toy").exists() and not project.output.exists()


def test_clean_leaves_a_folder_that_no_build_used(project):
    assert project.command("clean").code == 0
    assert not project.output.exists()
    mine = project.write("out/manifest.json", "{}")
    assert project.command("clean").out.startswith("deleted 0 built files")
    assert list(project.output.iterdir()) == [mine]
