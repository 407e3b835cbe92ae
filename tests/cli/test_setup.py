"""`setup` and `doctor`. Nothing here downloads: a plugin's tool stands in for the drivers."""

import pytest

from command_line import command
from gpu import session
from gpu_project import CONFIG, write_project
from shaderbuild import ToolError
from shaderbuild.plugin import PrivateCopy

PLUGIN = """
import pathlib, shaderbuild
from shaderbuild.plugin import Tool, ToolStatus

def tool(name, **more):
    file = pathlib.Path(name)
    def install(show):
        show(f"fetching {name}")
        file.write_text((file.read_text() if file.exists() else "") + "x")
    def inspect(path):
        return ToolStatus(found=file.exists(), detail=f"{name} at {path}", fix="shaderbuild setup")
    return Tool(name, inspect, purpose="shines", install=install, **more)

@shaderbuild.hookimpl
def shaderbuild_tools():
    return [tool("lamp"), tool("shade", optional=True)]
"""


@pytest.fixture
def project(tmp_path, monkeypatch):
    session(references=())
    config = CONFIG.replace("[project]", '[project]\nplugins = ["lamp.py"]')
    monkeypatch.chdir(write_project(tmp_path, config=config + '[tools]\nlamp = "my/lamp"\n'))
    (tmp_path / "lamp.py").write_text(PLUGIN)
    return tmp_path


def test_doctor_says_what_is_missing_and_setup_mends_it(project):
    before = command("doctor")
    assert before.code == 2
    assert f"MISSING lamp, which shines\n        lamp at {project / 'my/lamp'}\n" in before.out
    assert "to fix it: shaderbuild setup" in before.out
    assert "absent  shade" in before.out
    assert (
        f"found   vulkan, which runs the GPU tests\n        {session(references=()).device}"
        in before.out
    )

    assert command("setup", "lamp").out.startswith("fetching lamp\nfound   lamp")
    tools = command("doctor", "--json").json["tools"]
    assert (tools["lamp"]["found"], tools["shade"]["found"]) == (True, False)


def test_setup_installs_only_what_is_needed_and_missing(project, monkeypatch):
    monkeypatch.setattr(PrivateCopy, "install", lambda self, show: None)
    assert "fetching lamp" in command("setup").out
    assert "fetching" not in command("setup").out
    assert not (project / "shade").exists()
    assert "fetching shade" in command("setup", "--all").out
    assert (project / "lamp").read_text() == "x"


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("lmap", "unknown tool 'lmap'; did you mean 'lamp'?"),
        ("wgpu", "setup does not install 'wgpu'"),
    ],
)
def test_a_tool_that_setup_cannot_install(project, name, message):
    run = command("setup", name)
    assert run.code == 2
    assert message in run.err


def test_an_install_leaves_a_folder_of_other_files_alone(tmp_path, monkeypatch):
    monkeypatch.setenv("SHADERBUILD_TOOLS", str(tmp_path))
    (tmp_path / "mesa").mkdir()
    (tmp_path / "mesa/notes.txt").write_text("mine")
    with pytest.raises(ToolError, match="holds files that shaderbuild did not install"):
        PrivateCopy("mesa", "Mesa", ("mesa-lavapipe",)).install(print)
    assert (tmp_path / "mesa/notes.txt").read_text() == "mine"
