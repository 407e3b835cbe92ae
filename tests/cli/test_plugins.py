from pathlib import Path

import pytest

from command_line import command
from plugin_files import TOY_LANGUAGE, write_plugin


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_plugin(
        tmp_path / "extra.py",
        "@hookimpl\ndef shaderbuild_after_build(result): pass",
        transforms="Transform('late', print, targets=['listing'], after={'add_prefix': 'why not'})",
    )
    Path("shaderbuild.toml").write_text(
        f"""
        [project]
        sources = ["*.toy"]
        plugins = ['{TOY_LANGUAGE}', "extra.py"]
        [targets.small]
        format = "packed"
        options = {{ level = 2, disable_transforms = ["do_nothing"] }}
        """
    )


def test_each_plugin_is_listed_with_its_origin_and_parts(tmp_path):
    out = command("plugins").out
    assert "  compilers (shaderbuild_compilers.hooks in shaderbuild " in out
    assert "    compilers: dxc, dxc_spirv" in out
    origin = tmp_path.resolve() / "extra.py"
    assert f"  extra ({origin})\n    transforms: late\n    runs after each build\n" in out


def test_a_targets_transforms_are_listed_in_order():
    assert command("plugins").out.endswith(
        "Target small (format packed: listing, then packer)\n"
        "   1. add_prefix (toy_language)\n"
        "   2. late (extra)\n"
    )


def test_reasons_and_options_come_on_request():
    out = command("plugins", "--verbose").out
    assert "   2. late (extra)\n        after add_prefix: why not\n" in out
    assert "    level = 2\n        The first byte.\n" in out
    assert '    prefix = "packed_"\n' in out


def test_the_json_holds_the_same():
    (target,) = command("plugins", "--json").json["targets"]
    assert [each["name"] for each in target["transforms"]] == ["add_prefix", "late"]
    assert target["compiler"] == "packer"


def test_a_wrong_target_is_named():
    config = Path("shaderbuild.toml")
    config.write_text(config.read_text().replace("level", "levl"))
    run = command("plugins")
    assert run.code == 2
    assert "shaderbuild.toml: targets.small: unknown option 'levl'" in run.err
