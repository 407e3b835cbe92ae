"""`shaderbuild compile` on the toy language, whose compiler misbehaves on request."""

from pathlib import Path

import pytest

from command_line import command
from plugin_files import TOY_LANGUAGE, write_plugin


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def compile(source, *words):
    Path("a.toy").write_text(source)
    return command("compile", "a.toy", "--plugin", TOY_LANGUAGE, *words)


def written():
    return {p.as_posix(): p.read_bytes() for p in Path().rglob("*.*") if p.name != "a.toy"}


def test_text_is_printed():
    run = compile("main", "-f", "listing")
    assert (run.code, run.out, run.err) == (0, "listing\ntoy_main\n", "")
    assert written() == {}


def test_several_entry_points_are_printed_under_headings():
    assert compile("one two", "-f", "listing").out == (
        "// ==== one (compute) ====\nlisting\ntoy_one\n\n"
        "// ==== two (compute) ====\nlisting\ntoy_two\n"
    )


def test_the_suffix_of_the_output_gives_the_format():
    assert compile("one two", "-e", "two", "-o", "out é/b.pak", "--option", "level=2").code == 0
    assert written() == {"out é/b.pak": b"\2listing\npacked_two\n"}


def test_a_folder_gets_a_file_for_each_entry_point():
    assert compile("one two", "-f", "listing", "-o", "out/", "--option", "prefix=my_").code == 0
    assert written() == {
        "out/a.one.lst": b"listing\nmy_one\n",
        "out/a.two.lst": b"listing\nmy_two\n",
    }


def test_a_binary_is_never_printed():
    run = compile("main", "-f", "packed")
    assert (run.out, run.err) == ("", "wrote a.main.pak\n")
    assert list(written()) == ["a.main.pak"]


def test_the_reflection_shows_an_override():
    run = compile("main crash", "-f", "packed", "--reflection", "--override", "size=8")
    assert [(each["function"], each["workgroup_size"]) for each in run.json] == [
        ("packed_main", [8, 1, 1]),
        ("packed_crash", [8, 1, 1]),
    ]


def test_the_ir_is_dumped_after_each_transform():
    run = compile("main", "-f", "listing", "--dump-ir")
    assert run.out == "listing\ntoy_main\n"
    _, as_read, prefixed, last = run.err.split("// ==== main: ")
    assert as_read.startswith("as read") and "fn main(" in as_read
    assert prefixed.startswith("after add_prefix") and "fn toy_main(" in prefixed
    assert last == "after do_nothing (no change) ====\n"
    assert "invalid" not in run.err


def test_the_dump_shows_which_transform_spoiled_the_ir(tmp_path_factory):
    plugin = write_plugin(
        tmp_path_factory.mktemp("plugin") / "spoil.py",
        """
        from shaderbuild import ir
        def spoil(module, context):
            module.functions[0].body.append(ir.Break(-1))
        """,
        transforms="Transform('spoil', spoil, targets=['listing'])",
    )
    run = compile("main", "-f", "listing", "--dump-ir", "--plugin", plugin)
    steps = run.err.split("// ==== main: ")
    assert "This IR is invalid" not in steps[1]
    assert steps[2].startswith("after spoil") and "This IR is invalid" in steps[2]


def test_a_warning_goes_to_stderr_and_is_no_failure():
    run = compile("old_one", "-f", "listing")
    assert (run.code, run.out) == (0, "listing\ntoy_old_one\n")
    assert run.err.startswith("a.toy:1:1: warning: an old name\n")


def test_each_failing_entry_point_is_reported_and_nothing_is_written():
    run = compile("good crash\n  refuse fine", "-f", "packed")
    assert run.code == 1
    assert "a.toy: error: packer crashed (exit code 70) on entry point 'crash'" in run.err
    assert "a.toy:2:3: error: packer: cannot pack this" in run.err
    assert written() == {}


@pytest.mark.parametrize(
    ("opening", "code", "said"),
    [
        ("return lambda job: Compiled(job.code.encode())", 0, ""),
        (
            "return lambda job: Compiled(None)",
            1,
            "a.toy: error: judge refused entry point 'main'\n",
        ),
        ("raise ToolError('absent')", 0, "a.toy: warning: the output is not validated: absent\n"),
    ],
)
def test_a_validator_judges_text_and_may_be_absent(tmp_path_factory, opening, code, said):
    plugin = write_plugin(
        tmp_path_factory.mktemp("plugin") / "judge.py",
        f"from shaderbuild import ToolError\ndef start(path): {opening}",
        compilers="Compiler('judge', start, format='listing', language='listing', suffix='.lst')",
    )
    run = compile("main", "-f", "listing", "--plugin", plugin)
    assert (run.code, run.out, run.err) == (code, "" if code else "listing\ntoy_main\n", said)


def test_a_compiler_that_hangs_is_stopped():
    run = compile("hang", "-f", "packed", "--timeout", "0.2")
    assert run.code == 1
    assert "packer did not finish in 0.2 s" in run.err


def test_a_compiler_that_raises_is_blamed_on_its_plugin():
    run = compile("raise_it", "-f", "packed")
    assert run.code == 2
    assert run.err.startswith("error: plugin 'toy_language'")
    assert "failed in compiler 'packer': KeyError: 'oops'" in run.err


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("-f lsting", "unknown format 'lsting'; did you mean 'listing'?"),
        ("-o b.txt", "the suffix of b.txt names no one format"),
        ("-o b.lst", "has the entry points one, two; choose one"),
        ("-f listing -e one -o a.toy", "would replace the source"),
        ("-f listing -o a.toy/b/", "cannot write"),
        ("-f listing --option prefx=a", "unknown option 'prefx'; did you mean 'prefix'?"),
        ("-f listing --option prefix=1", "option 'prefix' must be a string"),
        ("-f listing --option prefix", "--option takes NAME=VALUE"),
        ("-f listing --timeout nan", "--timeout must be"),
    ],
)
def test_wrong_usage_is_explained_and_nothing_is_lost(words, said):
    run = compile("one two", *words.split())
    assert run.code == 2
    assert said in run.err
    assert written() == {}
    assert Path("a.toy").read_text() == "one two"


@pytest.mark.parametrize("name", ["gone.toy", "."])
def test_a_source_that_cannot_be_read_is_named(name):
    run = command("compile", name, "--plugin", TOY_LANGUAGE, "-f", "listing")
    assert run.code == 2
    assert run.err.startswith(f"error: cannot read {name}: ")


def test_an_entry_point_names_no_folder(tmp_path_factory):
    plugin = write_plugin(
        tmp_path_factory.mktemp("plugin") / "names.py",
        """
        from shaderbuild import ir
        def read(request):
            module = ir.Module([request.source])
            for name in request.source.text.split():
                module.functions.append(function := ir.Function("f", []))
                module.entry_points.append(ir.EntryPoint(name, "fragment", function))
            return module
        """,
        front_ends="[FrontEnd('any', read, suffixes=['.toy'])]",
    )
    words = ("-f", "listing", "-o", "out/", "--plugin", plugin)
    assert "would share a file" in compile("a/b a_b", *words).err
    assert compile("/../../b", *words).code == 0
    assert list(written()) == ["out/a._.._.._b.lst"]


def test_a_tool_that_the_config_names_decides_the_compiler(tmp_path_factory):
    plugin = write_plugin(
        tmp_path_factory.mktemp("plugin") / "better.py",
        "def start(path): return lambda job: Compiled(b'better')",
        tools="Tool('rare', lambda path: ToolStatus(bool(path), ''), purpose='')",
        compilers="Compiler('better', start, format='packed', language='listing', suffix='.pak',"
        " tool='rare', priority=9)",
    )
    Path("shaderbuild.toml").write_text('project.sources = ["a.toy"]\ntools.rare = "here"')
    assert compile("main", "-o", "a.pak", "--plugin", plugin).code == 0
    assert Path("a.pak").read_bytes() == b"better"
