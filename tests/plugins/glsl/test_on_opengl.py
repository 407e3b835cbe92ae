"""What only older versions or options make, run on the OpenGL driver beside the WGSL reference."""

import pytest

from glsl_sources import bound, fragment
from gpu import CASES, check, draw, run_case

AT = "@builtin(position) p: vec4f"


def agrees(body, version, declarations="", **keys):
    """`x` runs from -3.75 to 3.75 over the pixels, in steps of a half, and `v` holds four such."""
    start = "let x = p.x / 2 - 4; let v = vec4(x, x + 0.25, x * 3, -x - 0.75); let n = i32(x * 2);"
    options = {"version": version, **keys.pop("options", {})}
    keys = {"size": [16, 1], "options": options, "tolerance": {"absolute": 1e-4}, **keys}
    check(fragment(start + body, declarations, AT), keys, format="glsl")


MATRIX = "let m = mat4x4f(v, v.yxwz + 1, v * v / 8, vec4(1, 2, x, 4));"
LEGACY = {
    "round": "return round(v);",
    "trunc and modf": "return trunc(v) + modf(v).fract * 8 + modf(x).whole + v % 1.5;",
    "hyperbolics": "return vec4(sinh(x), cosh(x), tanh(x * 30), tanh(x)) / 8;",
    "their inverses": "return vec4(asinh(x), acosh(abs(x) + 1), atanh(x / 4), 0);",
    "transpose": MATRIX + "return transpose(m) * v / 64;",
    "determinant": MATRIX
    + """let small = determinant(mat2x2f(v.xy, v.wz));
        let middle = determinant(mat3x3f(m[0].xyz, m[1].xyz, m[3].xyz));
        return vec4(determinant(m), middle, small, 0) / 999;""",
    "integers": "return vec4f(vec4(n / 2, n % 3, 7 / n, 7 % n));",
    "integer functions": """let d = dot(vec2(n), vec2(2, n));
        return vec4f(vec4(abs(n), sign(n), clamp(n, -2, 3), d));""",
    "selection": "return select(v, -v, ((v > vec4(0)) & !(v > vec4(2))) | (v < -v * v));",
    "an index out of bounds": "var a = array(1.0, 1, 1); a[n] = 1; return vec4(a[n]);",
    "switch": """var s = 0.0;
        for (var i = 0; i < 3; i++) {
          switch n + i {
            case 1, 2: { continue; }
            case -3: { if i == 1 { break; } s += 8; }
            default: { s += 1; }
          }
          s *= 2;
        }
        return vec4(s);""",
    "loops": """var s = 0.0; var k = n;
        while k < 4 { k += 2; s += 1; }
        for (var i = 0; i < n; i++) { s += 8; }
        loop { if k % 2 == 0 { continue; } s += 64; continuing { k++; break if k > 8; } }
        return vec4(s);""",
    "arrays": """var a = array(v, v.wzyx); let b = a; a[1] = a[0] * 2;
        var grid = array(a, b); grid[0] = grid[1];
        return grid[0][1] + a[1] + TABLE[abs(n) % 3];""",
}


@pytest.mark.parametrize("version", [100, 110, 120])
@pytest.mark.parametrize("name", LEGACY)
def test_legacy_formulas(name, version):
    agrees(LEGACY[name], version, "const TABLE = array(1.0, 10, 100);")


def test_a_returned_array_on_es_100():
    pair = "fn pair(v: vec4f) -> array<vec4f, 2> { return array(v, v.wzyx); }"
    agrees("return pair(pair(v)[1] * 2)[abs(n) % 2];", 100, pair)


def test_a_wrong_answer_is_seen():
    with pytest.raises(AssertionError, match="differs"):
        agrees(LEGACY["integers"], 100, options={"disable_transforms": ["integer_division"]})


WORDS = "let u = bitcast<vec2u>(v.xz) >> vec2(u32(p.x) * 2, 0); let i = vec2i(u) * n;"
BITS = {
    "counts": "return vec4f(vec4(countOneBits(u), countLeadingZeros(u)));",
    "positions": "return vec4f(vec4(firstLeadingBit(i), firstTrailingBit(i)));",
    "reversal": "return vec4f(vec4(reverseBits(u) >> vec2(16), reverseBits(u) & vec2(0xffff)));",
    "frexp": "let f = frexp(v.xz * f32(n)); return vec4(f.fract, vec2f(f.exp));",
    "ldexp": "return vec4(ldexp(v.xy, vec2(n, -n)), ldexp(x * 0x1p-120f, 125), fma(x, x, x));",
    "selection": "return vec4f(select(vec4(n), vec4(7), v > vec4(0)));",
}


@pytest.mark.parametrize("version", [300, 330])
@pytest.mark.parametrize("name", BITS)
def test_formulas_before_400_and_es_310(name, version):
    agrees(WORDS + BITS[name], version)


UNIFORMS = """struct Light { tint: vec3f, power: f32 }
    struct U { k: f32, turn: mat2x2f, lights: array<Light, 3> }""" + bound("<uniform> u: U")
VALUES = {
    "k": 2,
    "turn": [[1, 2], [3, 4]],
    "lights": [{"tint": [n, n + 1, n + 2], "power": n / 2} for n in (1, 5, 9)],
}


@pytest.mark.parametrize("version", [100, 330])
@pytest.mark.parametrize("options", [{}, {"plain_uniforms": True}, {"flatten_blocks": ["u"]}])
def test_forms_of_a_uniform_buffer(version, options):
    body = """let light = u.lights[abs(n) % 3];
        return vec4(light.tint * u.k, light.power) + u.turn[abs(n) % 2].xyxy;"""
    agrees(body, version, UNIFORMS, inputs={"u": VALUES}, options=options)


def test_rows_of_flattened_arrays():
    declarations = """struct Held { grid: array<array<f32, 20>, 2> }
        fn bump(row: ptr<function, array<f32, 20>>, by: f32) { row[3] += by; }
        fn third(row: array<f32, 20>) -> f32 { return row[3]; }"""
    body = """var held: Held; let at = abs(n) % 2;
        bump(&held.grid[at], x); held.grid[1 - at] = held.grid[at]; bump(&held.grid[0], 1);
        let cube = array(array(array(1.0, 2), array(3.0, 4)), array(array(5.0, 6), array(x, 8)));
        let face = cube[at];
        return vec4(third(held.grid[0]), held.grid[1][3], face[1][0], cube[1][at][1]);"""
    agrees(body, 300, declarations)


@pytest.mark.parametrize(
    "name", [n for n in CASES if n.startswith("subgroups/") and "f16" not in n]
)
def test_the_subgroup_fallback(name):
    run_case(name, format="glsl", options={"subgroup_extensions": ["ARB"]})


@pytest.mark.parametrize("version", [100, 300, 330])
@pytest.mark.parametrize("coherent", [True, False])
def test_framebuffer_fetch_runs(version, coherent):
    enable = "enable chromium_experimental_framebuffer_fetch;"
    source = fragment("return last.wzyx / 2;", enable, "@color(0) last: vec4f")
    keys = {
        "size": [1, 1],
        "options": {"version": version, "coherent_fetch": coherent},
        "targets": {"color": {"clear": [0.25, 0.5, 0.75, 1]}},
    }
    assert draw(source, keys, "glsl")["color"].tolist() == [[[0.5, 0.375, 0.25, 0.125]]]
