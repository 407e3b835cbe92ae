"""Sources of the sizes that `docs/wgsl.md` promises give valid GLSL."""

import pytest

from glsl_sources import fragment
from glslang import glsl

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
