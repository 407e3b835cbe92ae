import struct

import pytest

from dxil_machine import run_dxil
from hlsl import hlsl
from transforming import assert_transforms, assert_unchanged
from wide_hlsl import hlsl_of

STATE = "struct State { x: f32, list: array<f32, 2> }"
NUMBERS = struct.pack("<4f", 0, 1, 2, 3)


def last_number(made):
    return struct.unpack("<4f", run_dxil(made, {"b": NUMBERS})["b"])[3]


def test_a_copy_that_outlives_its_source_gets_a_second_store():
    source = """
        fn f(list: ptr<function, array<f32, 2>>) -> f32 {
            let old = *list;
            list[0] = 1f;
            return old[0];
        }"""
    expected = """
        fn f(list: ptr<function, array<f32, 2>>) -> f32 {
          var old: array<f32, 2> = array<f32, 2>()
          old = *list
          list[0] = 1.0
          return load(old)[0]
        }"""
    assert_transforms("keep_copies", source, expected)


@pytest.mark.parametrize(
    "body",
    [
        "let old = state; let x = old.x; state.x = x + 1;",
        "let old = state; state.x = old.x + 1;",
        "let old = state; var other = old; other.x = 1; state.x = other.x;",
        "states[i] = state;",
    ],
)
def test_other_copies_are_left_alone(body):
    variables = "var<private> state: State; var<private> states: array<State, 4>;"
    assert_unchanged("keep_copies", f"{STATE} {variables} fn f(i: u32) {{ {body} }}")


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("if b[0] > 0 { seven = State(1, array(1, 1)); } b[3] = seven.list[i];", 7),
        ("if b[0] > 0 { seven.list = array(1, 1); } b[3] = seven.list[i];", 7),
        ("let old = zero; zero = made(b[2]); b[3] = old.list[i] + zero.x;", 2),
        ("let old = zero; zero.list[i] = b[2]; b[3] = old.list[i];", 0),
        ("let old = zero; let same = old; change(i); b[3] = same.list[i];", 0),
        ("let old = State(1, zero.list); change(i); b[3] = old.list[i];", 0),
        ("let old = present(); change(i); b[3] = old.list[i];", 0),
        ("b[3] = after_a_change(present(), i);", 0),
        ("var own = made(b[1]); let old = own; own.list[i] = 5; b[3] = old.list[i];", 1),
        ("var own = made(b[1]); let old = same_as(own); own.list[i] = 5; b[3] = old.list[i];", 1),
    ],
)
def test_each_copy_keeps_its_own_value_in_the_dxil(body, expected):
    source = f"""
        {STATE}
        @group(0) @binding(0) var<storage, read_write> b: array<f32, 4>;
        var<private> zero: State;
        var<private> seven = State(7, array(7, 7));
        fn made(x: f32) -> State {{ return State(x, array(x, x)); }}
        fn change(i: u32) {{ zero.list[i] = 5; }}
        fn present() -> State {{ return zero; }}
        fn same_as(state: State) -> State {{ return state; }}
        fn after_a_change(state: State, i: u32) -> f32 {{ change(i); return state.list[i]; }}
        @compute @workgroup_size(1) fn main() {{ let i = u32(b[1]); {body} }}"""
    assert last_number(hlsl(source)) == expected


@pytest.mark.parametrize(
    "body",
    [
        "State kept; for (int n = 0; n < b.v[3]; n++) { State s; s.x = s.list[0] = s.list[1] = n;"
        "if (n == 1) kept = s; }",
        "one = made(b.v[1]); other = one; one.list[1] = 5; State kept = other;",
    ],
)
def test_a_variable_that_starts_undefined(body):
    made = hlsl_of(f"""
        struct State {{ float x; float list[2]; }};
        layout(binding = 0) buffer B {{ float v[4]; }} b;
        shared State one, other;
        State made(float x) {{ return State(x, float[2](x, x)); }}
        void main() {{ {body} b.v[3] = kept.list[int(b.v[1])]; }}""")
    assert last_number(made) == 1
