"""The manual's links lead somewhere, and its examples are accepted or run."""

import os
import re
import shlex
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from command_line import command
from needs import missing
from shaderbuild.builder.config import load_config
from shaderbuild.cli import _parser
from shaderbuild.pipeline.host import default_host
from shaderbuild.pipeline.route import plan_route

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FENCE = re.compile(r"^```(\w+)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
CONFIG_TABLES = {"project", "targets", "variants", "source_options", "exports", "tools", "cache"}

by_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(page, language):
    return [code for kind, code in FENCE.findall(page.read_text("utf-8")) if kind == language]


def anchors(page):
    titles = re.findall(r"^#+ (.*)", FENCE.sub("", page.read_text("utf-8")), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


@by_page
def test_links(page):
    prose = re.sub(r"`[^`\n]*`", "", FENCE.sub("", page.read_text("utf-8")))
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", prose):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


def test_the_readme_names_every_page():
    readme = PAGES[0].read_text("utf-8")
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name}" not in readme] == []


@by_page
def test_commands_have_those_flags(page):
    for line in "".join(blocks(page, "sh")).replace("\\\n", " ").splitlines():
        if line.startswith("shaderbuild "):
            words = shlex.split(re.sub(r" [>|] .*", "", line), comments=True)[1:]
            assert _parser(words[0]).parse_args(words).command == words[0]


@by_page
def test_configs_load(page, tmp_path):
    for text in blocks(page, "toml"):
        tables = tomllib.loads(text)
        project, targets = tables.get("project", {}), tables.get("targets", {})
        is_whole = all("format" in target for target in targets.values())
        if (
            not tables.keys() <= CONFIG_TABLES
            or not is_whole
            or (project and "sources" not in project)
        ):
            continue
        text += '\n[project]\nsources = ["*.wgsl"]' * (not project)
        text += '\n[targets.any]\nformat = "hlsl"' * (not targets)
        (tmp_path / "shaderbuild.toml").write_text(text, "utf-8")
        for folder in [project.get("root", "."), *project.get("libraries", {}).values()]:
            (tmp_path / folder).mkdir(parents=True, exist_ok=True)
        for target in load_config(tmp_path).targets.values():
            assert plan_route(default_host(), target.format, target.options).format == target.format


@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, "python")], ids=lambda p: p.name)
def test_python_runs(page, tmp_path):
    """Each whole example, in a new project. One that would watch for ever is only compiled."""
    assert command("init", tmp_path).code == 0
    (tmp_path / "tools").mkdir()
    plugins = blocks(ROOT / "docs/plugins.md", "python")
    for name, code in zip(("small_powers", "cost"), plugins, strict=False):
        (tmp_path / f"tools/{name}.py").write_text(code)
    for code in blocks(page, "python"):
        compile(code, page.name, "exec")
        if code.startswith(("import ", "from ")) and "watch(" not in code:
            done = subprocess.run([sys.executable, "-Pc", code], cwd=tmp_path, capture_output=True)
            assert done.returncode == 0, done.stderr.decode()


def test_with_the_cmake_example_one_build_brings_an_edit_into_the_game(tmp_path):
    if not (shutil.which("cmake") and shutil.which("ninja")):
        missing("CMake and Ninja are not both installed")
    command("init", tmp_path)
    config, shader = tmp_path / "shaderbuild.toml", tmp_path / "shaders/scale.wgsl"
    config.write_text(config.read_text().replace("# [exports.c]", "[exports.c]"))
    (tmp_path / "CMakeLists.txt").write_text(blocks(ROOT / "docs/engines.md", "cmake")[0])
    (tmp_path / "main.c").write_text(
        '#include <stdio.h>\n#include "shaders.h"\n#include "shaders_artifacts.h"\n'
        'int main(void) { puts(shaders_find("shaders/scale.wgsl", "main", "d3d12", "")->path); }'
    )
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}

    def run(*words):
        return subprocess.check_output(words, cwd=tmp_path, env=environment, text=True)

    run("cmake", "-GNinja", "-Bb")
    for factor in "23":
        shader.write_text(shader.read_text().replace("u32 = 2", f"u32 = {factor}"))
        run("cmake", "--build", "b")
        assert run("b/game").strip() in (tmp_path / "build/shaders/manifest.json").read_text()
