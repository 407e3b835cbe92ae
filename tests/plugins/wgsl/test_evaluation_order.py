"""Each program's answer was worked out from the specification, and is checked by running it."""

import pytest

from gpu import run_wgsl

PROGRAMS = [
    ("out[0] = n + bump() + n;", [2]),
    ("let v = vec3(n, bump(), n); out[0] = v.x; out[1] = v.y; out[2] = v.z;", [0, 1, 1]),
    ("out[n] = bump() * 7;", [7, 0]),
    ("out[bump()] += bump() * 10; out[0] = n;", [2, 20]),
    ("n += bump() * 10; out[0] = n;", [10]),
    ("out[bump()]++; out[0] = n;", [1, 1]),
    ("var m = array(array(1, 2), array(3, 4)); out[0] = m[n][bump()];", [2]),
    ("add(&out[n], bump() + 4);", [5, 0]),
    ("if n > 0 && bump() > 0 { out[1] = 1; } out[0] = n;", [0, 0]),
    ("if n == 0 || bump() > 0 { out[1] = 1; } out[0] = n;", [0, 1]),
    ("out[0] = n + i32(n == 0 && bump() == 1) * 10;", [10]),
    (
        "if bump() == 0 {} else if bump() == 2 { out[1] = 1; } else if bump() > 0 {} out[0] = n;",
        [2, 1],
    ),
    ("for (; bump() < 4; out[1] += bump()) { continue; } out[0] = n;", [5, 6]),
    ("loop { out[1]++; continuing { break if bump() == 3; } } out[0] = n;", [3, 3]),
    ("var v = vec3(1, 2, 3); v.zx = v.xz; out[0] = v.x; out[1] = v.z;", [3, 1]),
    ("var v = vec3(1, 2, 3); v.zyx.xy += vec2(10, 20); out[0] = v.y; out[1] = v.z;", [22, 13]),
    ("var v = vec3(1, 2, 3); v.zx[bump()] = 9; out[0] = v.x; out[1] = v.z;", [9, 3]),
    ("var a = array(vec2(0), vec2(0)); a[a[0].x].xy = vec2(1, 2); out[0] = a[0].y;", [2]),
]


@pytest.mark.parametrize(("statements", "expected"), PROGRAMS)
def test_program(statements, expected):
    source = f"""
        @group(0) @binding(0) var<storage, read_write> out: array<i32, 4>;
        var<private> n: i32;
        fn bump() -> i32 {{ n++; return n; }}
        fn add(p: ptr<storage, i32, read_write>, value: i32) {{ *p += value; }}
        @compute @workgroup_size(1) fn main() {{ {statements} }}
    """
    assert run_wgsl(source, {})["out"][: len(expected)] == expected
