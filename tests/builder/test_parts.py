"""An edit to an import translates only the variants that use the part which changed."""

import random
import shutil

import pytest

import shaderbuild
from toy_project import ToyProject, run_jobs_inline

MAIN = """\
import package::lib::*;
@fragment fn main() -> @location(0) vec4f {
    var value = always();
    @if(A) value += sometimes();
    @if(B) value += gated();
    return vec4f(value);
}
"""
LIB = [
    "override first = 1.0;",
    "override second = 2.0;",
    "fn always() -> f32 { return abs(first) + second; }",
    "fn sometimes() -> f32 { return 0.5; }",
    "@if(A) fn gated() -> f32 { return 3.0; }",
    "@else fn gated() -> f32 { return 4.0; }",
    "fn never() -> f32 { return 5.0; }",
]
ADDITIONS = [
    "// A comment.",
    "fn other() {}",
    "fn never() {}",
    "fn abs(x: f32) -> f32 { return x * 7.0; }",
    "alias vec4f = vec4<i32>;",
    "const_assert false;",
    "const_assert true;",
    "@if(UNSET) fn hidden() {}",
    "@if(B) const sometimes = 1;",
    "@else const dangling = 1;",
    "enable f16;",
    "import package::nowhere::other;",
    "import package::nowhere::abs;",
    "fn broken( {",
]
VARIANTS = (
    '[[variants]]\nsources = ["main.wesl"]\nfeatures = { A = [false, true], B = [false, true] }'
)


class Library(ToyProject):
    def target(self, table):
        self.configure(f"[targets.t]\n{table}\n{VARIANTS}", sources=["main.wesl"], root=".")

    def save(self, lines):
        self.write("lib.wesl", "\n".join(lines))

    def assert_as_if_clean(self):
        result = self.build()
        copy = self.folder.with_name("copy")
        shutil.rmtree(copy, ignore_errors=True)
        shutil.copytree(self.folder, copy, ignore=shutil.ignore_patterns("out"))
        clean = shaderbuild.build(copy)
        assert [each for each in result.artifacts if not each.stale] == clean.artifacts
        assert result.diagnostics == clean.diagnostics
        return result


@pytest.fixture
def library(tmp_path, monkeypatch):
    run_jobs_inline(monkeypatch)
    library = Library(tmp_path / "game")
    library.write("main.wesl", MAIN)
    library.save(LIB)
    library.target('format = "wgsl"')
    return library


@pytest.mark.parametrize(
    ("old", "new", "translated"),
    [
        ("0.5", "0.75", 2),
        ("4.0", "4.5", 2),
        ("abs(first)", "first", 4),
        ("5.0", "\n\n6.0", 0),
        ("fn always", "// A comment.\nfn added() {}\nfn always", 0),
    ],
)
def test_only_the_variants_that_reach_an_edit_are_translated(library, old, new, translated):
    library.build()
    library.save([line.replace(old, new) for line in LIB])
    assert library.assert_as_if_clean().translated == translated
    assert library.work() == (0, 0)


def test_whatever_is_added_anywhere_gives_what_a_clean_build_does(library):
    library.build()
    for addition in ADDITIONS:
        for place in (0, 5):
            library.save([*LIB[:place], addition, *LIB[place:]])
            library.assert_as_if_clean()
            library.save(LIB)
            library.build()


def test_the_order_of_declarations_counts(library):
    lines, chance = list(LIB), random.Random(1)
    for _ in range(12):
        library.assert_as_if_clean()
        lines.insert(chance.randrange(len(lines)), lines.pop(chance.randrange(len(lines))))
        library.save(lines)


def test_line_directives_follow_a_function_that_moved(library):
    library.target('format = "hlsl"\noptions.line_directives = true')
    library.build()
    library.save(["", *LIB])
    assert library.assert_as_if_clean().changed


def test_a_warning_follows_a_function_that_moved(library):
    lines = [line.replace("return 0.5;", "return 0.5; return 1.0;") for line in LIB]
    lines[2] = "@diagnostic(off, unknown) " + lines[2]
    library.save(lines)
    library.build()
    library.save(["", *lines])
    assert 4 in {each.line for each in library.assert_as_if_clean().diagnostics}


@pytest.fixture
def fussy(library):
    library.plugin(
        """
        from shaderbuild.plugin import Compiled, CompilerMessage

        def run(job):
            lines = enumerate(job.code.split("\\n"), 1)
            said = [CompilerMessage("warning", "half", n) for n, line in lines if "0.5" in line]
            return Compiled(job.code.encode(), said)
        """,
        compilers="Compiler('fussy', lambda _: run, format='fussy', language='hlsl', suffix='.f')",
    )
    library.target('format = "fussy"')
    return library


def test_a_compilers_message_follows_a_function_that_moved(library, fussy):
    assert [(each.path, each.line) for each in library.build().diagnostics] == [("lib.wesl", 4)]
    library.save(["", *LIB])
    assert library.command("explain", "--json").json["main.wesl"]["action"] == "translate"
    result = library.assert_as_if_clean()
    assert ([each.line for each in result.diagnostics], result.compiled) == ([5], 0)
    assert library.work() == (0, 0)


def test_a_plugin_that_reads_a_sources_text_depends_on_all_of_it(library):
    library.plugin(
        """
        def sign(module, context):
            context.reflection["size"] = sum(len(source.text) for source in module.sources)
        """,
        transforms="Transform('sign', sign, targets=['wgsl'])",
    )
    library.build()
    library.save([*LIB, "// A comment."])
    assert library.assert_as_if_clean().changed


def test_a_name_that_was_sought_in_vain_counts_in_an_older_entry_too(library):
    library.build()
    library.save([line.replace("abs(first)", "first") for line in LIB])
    library.build()
    library.save([*LIB, "fn abs(x: f32) -> f32 { return x * 7.0; }"])
    assert library.assert_as_if_clean().translated == 4


@pytest.mark.parametrize("holds", [b"lib.wesl", b"SV_Target"], ids=["sources", "code"])
def test_a_compilers_message_keeps_its_place_when_a_blob_is_lost(fussy, holds):
    fussy.build()
    for path in fussy.output.glob(".shaderbuild/blobs/*"):
        if holds in path.read_bytes():
            path.write_bytes(b"damaged")
    fussy.command("verify")
    assert [each.line for each in fussy.assert_as_if_clean().diagnostics] == [4]
