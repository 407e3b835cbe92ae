import re

import shaderbuild
from command_line import command
from shaderbuild.builder.config import load_config


def test_init_never_replaces_a_file(tmp_path):
    (tmp_path / "src").mkdir()
    (tmp_path / "src/mine.wgsl").touch()
    assert command("init", tmp_path).code == 0
    assert load_config(tmp_path).sources == ("**/*.w[eg]sl",)
    assert not (tmp_path / "shaders").exists()
    (tmp_path / "shaderbuild.toml").write_text("mine")
    run = command("init", tmp_path)
    assert run.code == 2 and "already exists" in run.err
    assert (tmp_path / "shaderbuild.toml").read_text() == "mine"


def test_a_wesl_file_that_is_added_is_built_and_the_comments_can_be_switched_on(tmp_path):
    command("init", tmp_path)
    (tmp_path / "shaders/lit.wesl").write_text("@fragment fn lit() {}")
    config = tmp_path / "shaderbuild.toml"
    config.write_text(re.sub(r"(?m)^# ", "", config.read_text()))
    result = shaderbuild.build(tmp_path)
    built = [(a.entry_point, a.variant) for a in result.artifacts if a.target == "vulkan"]
    assert built == [("lit", {}), ("main", {"FACTOR": 2}), ("main", {"FACTOR": 3})]
    assert result.ok and (result.output / "shaders.h").exists()


def test_the_sources_are_the_kinds_that_the_folder_holds(tmp_path):
    for name in ("shaders/a.ps.hlsl", "shaders/b.frag", "shaders/b.spv", "build/c.wgsl"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    assert command("init", tmp_path).out.count("wrote") == 1
    assert load_config(tmp_path).sources == ("shaders/**/*.frag", "shaders/**/*.hlsl")
