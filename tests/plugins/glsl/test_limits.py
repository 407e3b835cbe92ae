"""Sources of the sizes that `docs/wgsl.md` promises give valid GLSL."""

import pytest

from glsl_sources import fragment
from glslang import glsl, refusal

LARGE = {
    "a sum of 5,000 terms": f"return {' + '.join(['v'] * 5000)};",
    "1,000 else ifs": " else ".join(f"if v.x == {n} {{ return v * {n}; }}" for n in range(1000))
    + "return v;",
    "a switch of 1,000 cases": "switch i32(v.x) {"
    + "".join(f"case {n}: {{ return v * {n}; }}" for n in range(1000))
    + "default: { return v; } }",
    "deep blocks": "if v.x > 0 {" * 60 + "return -v;" + "}" * 60 + "return v;",
    "a large array of zeros": "var a: array<array<f32, 40>, 40>; return v * a[i32(v.x)][7];",
}


@pytest.mark.parametrize("version", [100, 450])
@pytest.mark.parametrize("name", LARGE)
def test_large_sources(name, version):
    assert len(glsl(fragment(LARGE[name]), version=version).code) < 4 * len(LARGE[name]) + 20_000


@pytest.mark.parametrize(
    ("word", "numbers"),
    [
        ("set", (63, 0, 0, 0)),
        ("binding", (0, 65535, 0, 0)),
        ("location", (0, 0, 4095, 0)),
        ("constant_id", (0, 0, 0, 2047)),
    ],
)
def test_numbers_that_glslang_cannot_take(word, numbers):
    def source(group, binding, location, id):
        return f"""@group({group}) @binding({binding}) var<uniform> u: vec4f;
            @id({id}) override k = 1f;
            @fragment fn main(@location({location}) v: vec4f) -> @location(0) vec4f {{
                return u * v * k;
            }}"""

    options = {"vulkan": True, "keep_overrides": True}
    assert f"no `{word}` above" in refusal(source(*numbers), **options).message
    glsl(source(*[max(each - 1, 0) for each in numbers]), **options)
