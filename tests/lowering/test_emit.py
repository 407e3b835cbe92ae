from textwrap import dedent

import pytest

from shaderbuild import ir
from shaderbuild.lowering import Emitter, Lines
from transforming import transformed


class Plain(Emitter):
    def expression(self, node):
        return ir.to_text(node).strip().removeprefix("&")

    def declaration(self, symbol, type):
        return f"auto {symbol.name}"


def emitted(source, names="lower_continuing"):
    out = Lines()
    Plain(out, ir.Namer(frozenset())).block(transformed(names, source).functions[0].body, "")
    return out


def test_statements_take_the_syntax_of_c():
    source = """fn f() -> i32 {
        var n = 0;
        for (var i = 0; i < 4; i++) {
            if i == 1 { n *= 3; } else if i == 2 { continue; } else { n = i - n; }
        }
        switch n { case 1, 2: { n--; } default: { return 0; } }
        return n;
    }"""
    expected = """\
        auto n = 0;
        for (auto i = 0; i < 4; i++) {
            if (i == 1) {
                n *= 3;
            } else if (i == 2) {
                continue;
            } else {
                n = i - n;
            }
        }
        switch (n) {
            case 1:
            case 2: {
                n--;
                break;
            }
            default: {
                return 0;
            }
        }
        return n;"""
    assert "\n".join(emitted(source).texts) == dedent(expected)


def test_each_line_has_its_place_in_the_source():
    source = "fn f(a: bool) { if a { return; } }"
    assert emitted(source).origins == [source.index("if"), source.index("return"), -1]


def test_a_loop_must_have_been_lowered():
    with pytest.raises(TypeError, match="'lower_continuing'"):
        emitted("fn f(a: bool) { loop { continuing { break if a; } } }", [])
