import pytest

from shaderbuild import ir

N, X, V = ir.Let("n", ir.I32), ir.Let("x", ir.F32), ir.Let("v", ir.vector(ir.I32, 2))


@pytest.mark.parametrize(
    ("node", "text"),
    [
        (ir.constant(ir.I32, 2**31), "-2147483648"),
        (ir.binary("-", 1, X), "1.0 - x"),
        (ir.binary("<<", V, 3), "v << vec2<u32>(3)"),
        (ir.builtin("clamp", V, 0, 9), "clamp(v, vec2<i32>(0), vec2<i32>(9))"),
        (ir.builtin("extractBits", V, 0, 9), "extractBits(v, 0u, 9u)"),
        (ir.negate(ir.binary("<", N, 0)), "n >= 0"),
        (ir.negate(ir.binary("<", X, 0)), "!(x < 0.0)"),
        (ir.convert(ir.constant(ir.I32, -1), ir.U32), "4294967295u"),
        (ir.convert(V, ir.F32), "vec2<f32>(v)"),
        (ir.splat(X, 3), "vec3<f32>(x)"),
        (ir.part(V, 1), "v.y"),
    ],
)
def test_shorthand(node, text):
    assert ir.to_text(node) == text


def test_a_call_that_fits_no_overload():
    with pytest.raises(TypeError, match="no overload of sin"):
        ir.builtin("sin", N)


def test_keep_fixes_a_place_by_its_indices():
    table, at = (
        ir.Variable("table", "private", ir.array(V.type, 4)),
        ir.Variable("at", "private", ir.I32),
    )
    out = ir.Writer([])
    out.store(out.keep(ir.Swizzle(ir.Index(table, ir.Load(at)), "x")), out.keep(N))
    assert ir.to_text(out.body) == "let index = at\ntable[index].x = n\n"
