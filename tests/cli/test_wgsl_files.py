"""`compile` and `check` on real WGSL, with the real DXC."""

import codecs
import re
from pathlib import Path

import pytest

from command_line import command
from dxc import compile_translation
from plugin_files import TOY_LANGUAGE
from shaderbuild import translate

DOCS = Path(__file__).resolve().parents[2] / "docs"
SOURCE = """// Squares each värde.
@group(0) @binding(0) var<storage, read_write> values: array<f32>;
@compute @workgroup_size(8) fn main(@builtin(global_invocation_id) id: vec3u) {
  values[id.x] = pow(values[id.x], 2.0);
}
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a.wgsl").write_text(SOURCE, "utf-8")


@pytest.mark.parametrize(
    "data",
    [
        SOURCE.encode(),
        codecs.BOM_UTF8 + SOURCE.encode(),
        SOURCE.replace("\n", "\r\n").encode("utf-16"),
    ],
    ids=["plain", "mark", "utf-16 and crlf"],
)
def test_hlsl_is_the_default_however_the_file_was_saved(data):
    Path("my skuggare é.WGSL").write_bytes(data)
    run = command("compile", "my skuggare é.WGSL")
    assert (run.code, run.out, run.err) == (0, translate(SOURCE, "hlsl")[0].code, "")


def test_dxil_is_what_dxc_makes_of_that_hlsl():
    assert command("compile", "a.wgsl", "-o", "a.dxil", "--option", "shader_model=6.4").code == 0
    expected = compile_translation(translate(SOURCE, "hlsl")[0], shader_model="6.4")
    assert Path("a.dxil").read_bytes() == expected


def test_spirv_is_written():
    assert command("compile", "a.wgsl", "-f", "spirv").code == 0
    assert Path("a.main.spv").read_bytes().startswith(b"\x03\x02\x23\x07")


def test_an_error_of_dxc_points_at_the_wgsl():
    run = command("compile", "a.wgsl", "-f", "dxil", "--option", 'extra_flags=["-Dpow=absent"]')
    assert run.code == 1
    assert re.match(r"a\.wgsl:4:\d+: error: dxc: use of undeclared identifier 'absent'", run.err)


def test_without_dxc_the_fix_is_given(monkeypatch):
    monkeypatch.setenv("SHADERBUILD_DXC", "gone")
    run = command("compile", "a.wgsl", "-f", "dxil")
    assert run.code == 2
    assert "SHADERBUILD_DXC names" in run.err


def test_a_projects_dxc_and_plugins_are_used():
    config = f"[project]\nsources = ['*.wgsl']\nplugins = ['{TOY_LANGUAGE}']\n[tools]\ndxc = 'gone'"
    Path("shaderbuild.toml").write_text(config)
    assert "[tools] dxc in the config names" in command("compile", "a.wgsl", "-f", "dxil").err
    assert command("compile", "a.wgsl", "-f", "listing", "--plugin", TOY_LANGUAGE).code == 0
    assert command("compile", "a.wgsl", "-f", "listing").out == "listing\ntoy_main\n"


def test_the_dump_has_each_transform_that_plugins_lists():
    (target,) = (t for t in command("plugins", "--json").json["targets"] if t["name"] == "hlsl")
    dump = command("compile", "a.wgsl", "--dump-ir").err
    names = [transform["name"] for transform in target["transforms"]]
    assert names
    assert re.findall(r"^// ==== main: after (\w+)", dump, re.MULTILINE) == names
    assert "invalid" not in dump


def test_the_documented_plugin_works():
    example = re.search(r"```python\n(.*?)```", (DOCS / "plugins.md").read_text(), re.DOTALL)
    Path("small_powers.py").write_text(example[1])
    words = ["compile", "a.wgsl", "--plugin", "small_powers.py"]
    assert "base * base" in command(*words).out
    assert "pow(" in command(*words, "--option", "small_powers=false").out
    assert command(*words, "-f", "dxil").code == 0


def test_check_gives_several_errors_a_file():
    Path("b.wgsl").write_text("fn a() { let x = gone; }\nfn b() -> i32 { return 1.5; }\n")
    report = command("check", ".", "--json").json
    assert report["files"] == 2
    assert [(each["path"], each["line"]) for each in report["diagnostics"]] == [
        ("b.wgsl", 1),
        ("b.wgsl", 2),
    ]


def test_check_reads_as_each_target_would():
    Path("a.wgsl").write_text("var<private> wide: u64;")
    assert command("check", "a.wgsl").code == 1
    assert command("check", "a.wgsl", "--option", "extra_scalars=true").code == 0
    config = '[project]\nsources = ["*.wgsl"]\n[targets.a]\nformat = "dxil"\n'
    config += "options = { extra_scalars = true, optimization = 0 }\n"
    Path("shaderbuild.toml").write_text(config)
    assert command("check").code == 0
    Path("shaderbuild.toml").write_text(config + '[targets.b]\nformat = "hlsl"\n')
    assert command("check").code == 1
