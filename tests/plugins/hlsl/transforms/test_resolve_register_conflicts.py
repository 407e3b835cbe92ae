from hlsl import places
from wide_hlsl import hlsl_of, refusal_of

NEEDS = "EXT_nonuniform_qualifier"
SOURCE = """layout(binding = 0) buffer A { uint n; } several[3];
    layout(binding = 2) buffer B { uint n; } first;
    layout(binding = 2) buffer C { float x; } second;
    layout(binding = 3) buffer D { uint n; } rest[];
    layout(binding = 4) uniform E { uint n; } constants[];
    layout(push_constant) uniform P { uint i; };
    void main() { several[i].n = first.n + rest[i].n; second.x = float(constants[i].n); }"""


def test_what_would_overlap_moves_and_the_rest_stays():
    made = hlsl_of(SOURCE, needs=NEEDS)
    assert places(made) == {
        "several": "u0 space1000",
        "first": "u2 space0",
        "second": "u0 space1002",
        "rest": "u3 space0",
        "constants": "b0 space1004",
        "immediates": "b1000 space0",
    }
    assert made.warnings[0].message == (
        "'second' would share a register with 'first', so it is at register 0 of space 1002; "
        "the option 'bindings' can place it"
    )
    assert len(made.warnings) == 3


def test_vulkan_keeps_every_binding():
    made = hlsl_of(SOURCE, needs=NEEDS, vulkan=True)
    assert [each["target"]["register"] for each in made.reflection["bindings"]] == [
        each["binding"] for each in made.reflection["bindings"]
    ]


def test_a_move_into_an_array_with_no_end_is_an_error():
    moves = [{"name": "first", "space": 0, "register": 90000}]
    message = refusal_of(SOURCE, needs=NEEDS, bindings=moves)
    assert "would both be at register(u90000, space0)" in message
