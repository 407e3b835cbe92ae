import os
import subprocess
import sys

import pytest

from plugin_files import TOY_LANGUAGE, host_with, write_plugin
from shaderbuild import PluginError, UsageError
from shaderbuild.pipeline.host import Host
from shaderbuild.plugin.kit import Kit


def tool(name):
    return f"[Tool({name!r}, print, purpose='testing')]"


def test_every_built_in_feature_comes_from_an_entry_point():
    host = Host()
    assert {"wgsl", "transforms", "hlsl", "compilers", "gpu"} <= {p.name for p in host.plugins}
    assert host.owner(host.tools["dxc"]).origin.startswith("shaderbuild_compilers.hooks in ")


def test_a_folder_gives_its_public_modules_in_order(tmp_path):
    for name in ("b.py", "a.py", "_private.py", "c/__init__.py", "data/x.py"):
        write_plugin(tmp_path / name)
    (tmp_path / "notes.txt").write_text("not Python")
    assert [plugin.name for plugin in Host([tmp_path]).plugins[-3:]] == ["a", "b", "c"]
    assert len(Host([tmp_path]).plugins) == len(Host().plugins) + 3


def test_a_package_is_loaded_again_after_an_edit(tmp_path):
    package = tmp_path / "my plugin é"
    write_plugin(
        package / "__init__.py", "from .names import NAME", tools="[Tool(NAME, print, purpose='')]"
    )
    for name in ("one", "two"):
        (package / "names.py").write_text(f"NAME = {name!r}")
        assert name in Host([package]).tools


def test_two_files_of_one_name_are_two_plugins(tmp_path):
    paths = [write_plugin(tmp_path / name / "stamp.py", tools=tool(name)) for name in "ab"]
    assert {"a", "b"} <= Host(paths).tools.keys()


def test_a_local_plugin_does_not_shadow_a_module(tmp_path):
    Host([write_plugin(tmp_path / "json.py")])
    assert hasattr(sys.modules["json"], "dumps")


@pytest.mark.parametrize(
    ("body", "said"),
    [
        ("def (", "SyntaxError"),
        ("import no_such_module", "No module named 'no_such_module'"),
        ("raise SystemExit(3)", "SystemExit"),
        ("@hookimpl\ndef shaderbuild_trnsforms(): pass", "mean 'shaderbuild_transforms'"),
        ("def shaderbuild_transforms(): pass", "lacks @shaderbuild.hookimpl"),
        ("@hookimpl\ndef shaderbuild_after_build(outcome): pass", "outcome"),
    ],
)
def test_a_plugin_that_cannot_load_is_named(tmp_path, body, said):
    with pytest.raises(PluginError, match=f"(?s)plugin 'extra' .*{said}"):
        host_with(tmp_path, body)


def test_a_missing_plugin_is_named(tmp_path):
    with pytest.raises(PluginError, match=r"plugin 'gone' .* no such file"):
        Host([tmp_path / "gone.py"])


@pytest.mark.parametrize(
    ("returned", "said"), [("1 / 0", "ZeroDivisionError"), ("['x']", "expected Tool objects")]
)
def test_a_hook_that_goes_wrong_is_named(tmp_path, returned, said):
    host = host_with(tmp_path, tools=returned)
    with pytest.raises(PluginError, match=f"plugin 'extra' .* shaderbuild_tools: .*{said}"):
        _ = host.tools


def test_a_name_that_is_taken_names_both_plugins(tmp_path):
    host = host_with(tmp_path, tools=tool("dxc"))
    with pytest.raises(
        PluginError, match="'compilers' and 'extra' both register a Tool named 'dxc'"
    ):
        _ = host.tools


def test_a_later_plugin_takes_over_a_suffix(tmp_path):
    host = host_with(tmp_path, front_ends="[FrontEnd('mine', print, suffixes=['.toy'])]")
    assert host.front_end_for("folder/A.TOY").name == "mine"
    with pytest.raises(UsageError, match=r"a\.txt: no front end reads '\.txt' files; known: .*toy"):
        host.front_end_for("a.txt")


def test_after_build_reaches_each_plugin_and_blames_the_one_that_raises(tmp_path):
    hook = "@hookimpl\ndef shaderbuild_after_build(result):\n    "
    good = write_plugin(tmp_path / "good.py", hook + "result.append('seen')")
    bad = write_plugin(tmp_path / "bad.py", hook + "result.no_such_field")
    result = []
    Host([good]).after_build(result)
    assert result == ["seen"]
    with pytest.raises(PluginError, match=r"plugin 'bad' .*no_such_field.*bad\.py:5"):
        Host([bad, good]).after_build([])


def with_distribution(folder, program):
    """Run Python where a third party's distribution is installed, as pip would lay it out."""
    record = folder / "acme_shaders-2.1.dist-info"
    record.mkdir()
    (record / "METADATA").write_text("Metadata-Version: 2.1\nName: acme-shaders\nVersion: 2.1\n")
    (record / "entry_points.txt").write_text("[shaderbuild]\nacme = acme_shaders.hooks\n")
    (folder / "acme_shaders" / "__init__.py").touch()
    environment = {**os.environ, "PYTHONPATH": str(folder)}
    return subprocess.run(
        [sys.executable, *program], env=environment, cwd=folder, capture_output=True, text=True
    )


def test_a_third_party_adds_a_transform_through_an_entry_point(tmp_path):
    write_plugin(
        tmp_path / "acme_shaders" / "hooks.py",
        """
        def rename(module, context):
            module.entry_points[0].function.name = "acme_main"
        """,
        transforms="[Transform('acme_rename', rename, targets=['listing'])]",
    )
    (tmp_path / "a.toy").write_text("main")
    words = ["compile", "a.toy", "--format=listing", f"--plugin={TOY_LANGUAGE}"]
    run = with_distribution(tmp_path, ["-m", "shaderbuild", *words])
    assert run.stdout == "listing\ntoy_acme_main\n", run.stderr


def test_an_installed_plugin_that_cannot_load_is_named_with_its_distribution(tmp_path):
    write_plugin(tmp_path / "acme_shaders" / "hooks.py", "raise OSError('no licence')")
    run = with_distribution(tmp_path, ["-m", "shaderbuild", "plugins"])
    assert run.returncode == 2
    assert run.stderr.startswith(
        "error: plugin 'acme' (acme_shaders.hooks in acme-shaders 2.1) failed to load: "
        "OSError: no licence"
    )


def test_a_checkout_stands_in_for_the_installed_plugin(tmp_path):
    transforms = "[Transform('acme', print)]"
    write_plugin(tmp_path / "acme_shaders" / "hooks.py", transforms=transforms)
    write_plugin(tmp_path / "checkout/acme_shaders/__init__.py", transforms=transforms)
    (tmp_path / "a.wgsl").touch()
    words = ["-m", "shaderbuild", "compile", "a.wgsl", "--plugin=checkout/acme_shaders"]
    run = with_distribution(tmp_path, words)
    assert (run.returncode, run.stderr) == (0, "")


@pytest.mark.parametrize(
    ("parts", "said"),
    [
        ({"back_ends": "BackEnd('mine', lambda m, c: '', suffix='.x')"}, "expected Printed"),
        ({"transforms": "Transform('t', lambda m, c: ir.clone(m), targets=['hlsl'])"}, "new mod"),
        ({"transforms": "Transform('t', print, targets='hlsl')"}, r"a list, as in \['hlsl'\]"),
        ({"transforms": "Transform('t', print, targets=['dxil'])"}, "is compiled from hlsl"),
        (
            {"transforms": "Transform('t', lambda m, c: ir.to_text(c), targets=['hlsl'])"},
            r"extra\.py:6\)",
        ),
    ],
)
def test_a_beginners_mistake_is_named(tmp_path, parts, said):
    kit = Kit([write_plugin(tmp_path / "extra.py", "from shaderbuild import ir", **parts)])
    with pytest.raises(PluginError, match=f"plugin 'extra'.*{said}"):
        kit.translate("@fragment fn f() {}", "mine" if "back_ends" in parts else "hlsl")
