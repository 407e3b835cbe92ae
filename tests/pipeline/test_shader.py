import gc
import sys

import pytest

from plugin_files import TOY_LANGUAGE, host_with
from shaderbuild import PluginError, ShaderError, UsageError
from shaderbuild.pipeline.host import Host
from shaderbuild.pipeline.interpreter import tuned_interpreter
from shaderbuild.pipeline.route import plan_route
from shaderbuild.pipeline.shader import Shader
from shaderbuild.pipeline.translation import trace_messages
from shaderbuild.plugin import CompilerMessage


@pytest.fixture(scope="module")
def host():
    return Host([TOY_LANGUAGE])


@pytest.fixture
def route(host):
    return plan_route(host, "listing")


@pytest.fixture
def shader(host):
    return Shader.from_bytes(host, "a.toy", b"first\n  second\n")


def test_each_translation_starts_from_the_source(shader, route):
    for _ in range(2):
        translation = shader.translate(route, "second")
        assert (translation.entry_point, translation.function) == ("second", "toy_second")
        assert translation.reflection["function"] == "toy_second"


def test_the_last_translation_uses_the_shader_up(shader, route):
    assert shader.translate(route, "first", last=True).code == "listing\ntoy_first\n"
    with pytest.raises(UsageError, match="already translated"):
        shader.translate(route, "second")


def test_a_back_end_may_see_the_whole_source_unchanged(tmp_path):
    body = (
        "def show(m, context): return Printed(str([f.name for f in context.whole.functions]), '')"
    )
    part = "BackEnd('x', show, suffix='.x', transforms=['add_prefix'], sees_whole=True)"
    host = host_with(tmp_path, body, back_ends=part)
    shader = Shader.from_bytes(host, "a.toy", b"first second")
    assert (
        shader.translate(plan_route(host, "x"), "second", last=True).code == "['first', 'second']"
    )


def test_selecting_entry_points(host, shader):
    assert shader.select(None) == ["first", "second"]
    assert Shader.from_bytes(host, "empty.toy", b"").select(None) == [None]
    with pytest.raises(ShaderError, match="no entry point 'frist'; did you mean 'first'"):
        shader.select("frist")


def test_an_observer_sees_each_step(shader, route):
    seen = []
    shader.translate(
        route, "first", observer=lambda step, m: seen.append((step, m.functions[0].name))
    )
    assert seen == [("input", "first"), ("add_prefix", "toy_first"), ("do_nothing", "toy_first")]


def test_an_override_shows_in_the_reflection(shader, route):
    assert shader.reflect("first")["workgroup_size"] == [1, 1, 1]
    assert shader.translate(route, "first", {"size": 8}).reflection["workgroup_size"] == [8, 1, 1]


@pytest.mark.parametrize("value", [-1, 1.5, 2**32, "8", None, float("nan"), 10**400], ids=type)
def test_a_value_that_an_override_cannot_hold_is_refused(shader, route, value):
    with pytest.raises(ShaderError, match="override 'size' is u32, which cannot hold"):
        shader.translate(route, "first", {"size": value})


def test_an_unknown_override_is_refused(shader, route):
    with pytest.raises(ShaderError, match="no override 'sise'; did you mean 'size'"):
        shader.translate(route, "first", {"sise": 1})


@pytest.mark.parametrize(
    ("hook", "part", "path", "said"),
    [
        ("front_ends", "FrontEnd('x', fail, suffixes=['.toy'])", "listing", "front end 'x'"),
        ("transforms", "Transform('x', fail, targets=['listing'])", "listing", "transform 'x'"),
        ("back_ends", "BackEnd('x', fail, suffix='.x')", "x", "back end 'x'"),
    ],
)
def test_a_part_that_raises_is_blamed_on_its_plugin(tmp_path, hook, part, path, said):
    host = host_with(tmp_path, "def fail(*arguments): raise KeyError('oops')", **{hook: part})
    with pytest.raises(PluginError, match=rf"'extra' .* in {said}: KeyError: 'oops' .*extra\.py:3"):
        Shader.from_bytes(host, "a.toy", b"main").translate(plan_route(host, path), "main")


def test_a_compilers_message_is_traced_to_the_source(shader, route):
    messages = [CompilerMessage("error", "bad", line, 1) for line in (2, 1, 0, 99)]
    traced = trace_messages(shader.translate(route, "second"), "packer", messages)
    assert [(each.path, each.line, each.column) for each in traced] == [
        ("a.toy", 2, 3),
        *[("a.toy", 0, 0)] * 3,
    ]
    assert traced[0].message == "packer: bad"
    assert [[note.excerpt for note in each.notes] for each in traced] == [
        ["toy_second"],
        ["listing"],
        [],
        [],
    ]


def test_the_interpreter_is_left_as_it_was_found(host):
    before = gc.isenabled(), sys.getrecursionlimit()
    with tuned_interpreter():
        with pytest.raises(ShaderError):
            Shader.from_bytes(host, "a.toy", b"1")
        assert not gc.isenabled()
    assert (gc.isenabled(), sys.getrecursionlimit()) == before
