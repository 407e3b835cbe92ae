import codecs
import json
import pickle

import pytest

from shaderbuild import Diagnostic, ShaderError
from shaderbuild.diagnostics import Source, decode_source


def about(text, word, **keywords):
    return Source("a.wgsl", text).diagnostic("error", "wrong", text.index(word), **keywords)


def test_a_message_shows_the_place_the_source_and_a_caret():
    assert about("one\nlet x = nothing;\nthree", "nothing").render().splitlines() == [
        "a.wgsl:2:9: error: wrong",
        "    2 | let x = nothing;",
        "      |         ^^^^^^^",
    ]


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r", "\v", "\f", "\x85", "\u2028", "\u2029"])
def test_each_line_break_counts_once(ending):
    diagnostic = about(ending.join(["a", "", " here", "z"]), "here")
    assert (diagnostic.line, diagnostic.column, diagnostic.excerpt) == (3, 2, " here")


def test_the_caret_allows_for_tabs_and_wide_and_combining_letters():
    _, shown, caret = about("\t光e\u0301 here", "here").render().splitlines()
    assert shown == "    1 |     光e\u0301 here"
    assert caret == "      |         ^^^^"


def test_a_long_line_is_cut_around_the_place():
    diagnostic = about(" " * 5000 + "here" + " " * 5000, "here")
    assert diagnostic.column == 5001
    assert len(diagnostic.excerpt) <= 200
    assert diagnostic.excerpt[diagnostic.caret :].startswith("here")


def test_the_source_cannot_drive_the_terminal():
    assert "\x1b" not in about("/* \x1b[2J */ here", "here").render()


def test_a_message_about_the_end_or_the_whole_of_a_file():
    source = Source("a.wgsl", "fn f(")
    assert source.diagnostic("error", "cut short", 5).render().endswith("|      ^")
    assert source.diagnostic("warning", "odd", -1).render() == "a.wgsl: warning: odd"


def test_a_diagnostic_survives_json_and_pickle():
    diagnostic = about("a b", "b", notes=(about("a b", "a"),))
    assert Diagnostic.from_json(json.loads(json.dumps(diagnostic.to_json()))) == diagnostic
    assert pickle.loads(pickle.dumps(ShaderError([diagnostic]))).diagnostics == [diagnostic]


@pytest.mark.parametrize(
    ("mark", "encoding"),
    [
        (b"", "utf-8"),
        (codecs.BOM_UTF8, "utf-8"),
        (codecs.BOM_UTF16_LE, "utf-16-le"),
        (codecs.BOM_UTF16_BE, "utf-16-be"),
    ],
)
def test_a_marked_file_reads_as_a_clean_one(mark, encoding):
    assert decode_source("a.wgsl", mark + "// é\n".encode(encoding)).text == "// é\n"


@pytest.mark.parametrize("mark", [b"", codecs.BOM_UTF8])
def test_a_byte_of_another_encoding_is_pointed_at(mark):
    with pytest.raises(ShaderError, match=r"a\.wgsl:2:7: error: the file is not valid UTF-8"):
        decode_source("a.wgsl", mark + "// é\n".encode() + "// café".encode("latin-1"))
