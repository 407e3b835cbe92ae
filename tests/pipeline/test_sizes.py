"""The reflection's sizes, where specialisation constants give the lengths of a buffer's arrays."""

import pytest

from shaderbuild import ShaderError, translate
from spirv import compiled

HEAD = "layout(constant_id = 0) const int N = 3;\n"


def reflection(source, **overrides):
    return translate(compiled(HEAD + source), "hlsl", overrides=overrides)[0].reflection


@pytest.mark.parametrize(("overrides", "count"), [({}, 4), ({"N": 1}, 2), ({"N": 9}, 10)])
@pytest.mark.parametrize("head", ["binding = 0) buffer", "push_constant) uniform"])
def test_a_last_array_gives_the_buffer_its_size(head, overrides, count):
    source = f"""layout({head} Data {{ uint first; uint rest[N + 1]; }} data;
        layout(binding = 1) buffer Out {{ uint sum; }};
        void main() {{ sum = data.first + data.rest[N]; }}"""
    struct = reflection(source, **overrides)["structs"]["Data"]
    rest = struct["members"][1]
    assert (rest["type"]["count"], rest["type"]["size"]) == (count, 4 * count)
    assert (rest["size"], struct["size"]) == (4 * count, 4 + 4 * count)


def test_the_size_grows_through_structs():
    source = """struct Lights { vec3 ambient; vec4 colors[N]; };
        layout(binding = 0) buffer Data { float sum; Lights lights; } data;
        void main() { data.sum = data.lights.colors[N - 1].x; }"""
    made = reflection(source, N=5)
    assert made["structs"]["Lights"]["size"] == 96
    assert made["bindings"][0]["type"]["size"] == 112


@pytest.mark.parametrize(
    ("members", "message"),
    [
        ("uint words[N]; uint last;", "'words' in 'data' takes 16 bytes, .* leaves it 12"),
        ("uint last; Row rows[2];", "'Row' in 'data' takes 16 bytes, .* leaves it 12"),
    ],
)
def test_an_array_cannot_grow_into_what_follows_it(members, message):
    source = f"""struct Row {{ uint cells[N]; }};
        layout(binding = 0) buffer Data {{ {members} }} data;
        void main() {{ data.last = 1u; }}"""
    assert reflection(source, N=2)["bindings"]
    with pytest.raises(ShaderError, match=message):
        reflection(source, N=4)
