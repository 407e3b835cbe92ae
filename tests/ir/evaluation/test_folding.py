"""Expected values are worked out from the WGSL specification."""

import math
import random
import re
import struct

import pytest

from shaderbuild import ir
from shaderbuild.ir import ABSTRACT_FLOAT, ABSTRACT_INT, BOOL, F16, F32, I32, U32

I32_MIN, I32_MAX, U32_MAX = -(2**31), 2**31 - 1, 2**32 - 1


def maker(scalar):
    def make(*parts):
        values = tuple(ir.filled(scalar, part) for part in parts)
        return ir.Constant(ir.shaped(scalar, len(parts)), values if len(parts) > 1 else values[0])

    return make


i, u, f, h, b, ai, af = map(maker, [I32, U32, F32, F16, BOOL, ABSTRACT_INT, ABSTRACT_FLOAT])
RUNTIME_I, RUNTIME_F = ir.Let("n", I32), ir.Let("x", F32)
op = ir.Binary


def mat(*columns):
    type = ir.matrix(F32, len(columns), len(columns[0]))
    return ir.Constant(type, tuple(f(*column).value for column in columns))


def call(name, *arguments):
    signature = ir.find_overload(name, [each.type for each in arguments], constant=True)
    return ir.Builtin(signature.overload, signature.result, list(arguments))


def sample(offset):
    texture = ir.Variable("t", "handle", ir.texture("sampled", "2d", F32))
    return call("textureSample", texture, ir.Variable("s", "handle", ir.SAMPLER), f(0, 0), offset)


def shown(value):
    return ir.to_text(value) if isinstance(value, ir.Expr) else ""


@pytest.mark.parametrize(
    ("node", "expected"),
    [
        (op("+", i(I32_MAX), i(1)), i(I32_MIN)),
        (op("-", u(0), u(1)), u(U32_MAX)),
        (op("/", i(-7, 7), i(2)), i(-3, 3)),
        (op("%", i(-7, 7), i(2, -2)), i(-1, 1)),
        (op("%", f(-5.5), f(2)), f(-1.5)),
        (op("+", f(2**24), f(1)), f(2**24)),
        (op("+", h(2048), h(3)), h(2052)),
        (op("+", af(2**24), af(1)), af(2**24 + 1)),
        (op("<<", i(-1), u(31)), i(I32_MIN)),
        (op("<<", ai(1), u(62)), ai(2**62)),
        (op(">>", i(-8), u(1)), i(-4)),
        (op(">>", ai(-8), u(100)), ai(-1)),
        (op("<", f(1, 2), f(2, 2)), b(True, False)),
        (op("|", b(True, False), b(False, False)), b(True, False)),
        (op("*", mat((1, 2), (3, 4), (5, 6)), f(1, 10, 100)), f(531, 642)),
        (op("*", f(1, 10), mat((1, 2), (3, 4), (5, 6))), f(21, 43, 65)),
        (op("*", mat((1, 2), (3, 4)), mat((0, 1), (1, 0))), mat((3, 4), (1, 2))),
        (ir.Unary("-", i(I32_MIN)), i(I32_MIN)),
        (ir.Unary("~", u(1)), u(U32_MAX - 1)),
        (ir.Convert(I32, f(-3.9)), i(-3)),
        (ir.Convert(I32, f(1e20)), i(2147483520)),
        (ir.Convert(U32, f(1e20)), u(4294967040)),
        (ir.Convert(U32, f(-1)), u(0)),
        (ir.Convert(U32, af(1e20)), u(U32_MAX)),
        (ir.Convert(U32, i(-1)), u(U32_MAX)),
        (ir.Convert(BOOL, f(-0.0)), b(False)),
        (ir.Convert(F32, b(True)), f(1)),
        (ir.Convert(F32, ai(2**60 + 2**36 + 1)), f(2**60 + 2**37)),
        (ir.Bitcast(U32, h(1, -2)), u(0xC0003C00)),
        (ir.Bitcast(U32, ai(U32_MAX)), u(U32_MAX)),
        (ir.Bitcast(U32, af(1)), u(0x3F800000)),
        (ir.Construct(ir.vector(I32, 3), [i(1), i(2, 3)]), i(1, 2, 3)),
        (ir.Construct(ir.vector(I32, 2), [i(7)]), i(7, 7)),
        (ir.Swizzle(i(1, 2, 3), "zzx"), i(3, 3, 1)),
        (ir.Index(mat((1, 2), (3, 4)), i(1)), f(3, 4)),
        (ir.Index(ir.Zero(ir.array(F32, 2**28)), u(5)), f(0)),
        (call("abs", i(I32_MIN, -2)), i(I32_MIN, 2)),
        (call("round", f(0.5, 1.5, 2.5, -0.5)), f(0, 2, 2, -0.0)),
        (call("fract", f(-0.25)), f(0.75)),
        (call("sign", f(-3, 0, 2)), f(-1, 0, 1)),
        (call("step", f(1, 1), f(1, 0.5)), f(1, 0)),
        (call("smoothstep", f(4), f(0), f(1)), f(0.84375)),
        (call("mix", f(0, 4), f(8, 8), f(0.25)), f(2, 5)),
        (call("select", i(1, 2), i(3, 4), b(True, False)), i(3, 2)),
        (call("ldexp", f(0.5), i(128)), f(2.0**127)),
        (call("ldexp", af(1), ai(-(2**62))), af(0)),
        (call("cross", f(1, 0, 0), f(0, 1, 0)), f(0, 0, 1)),
        (call("distance", f(1, 1), f(4, 5)), f(5)),
        (call("reflect", f(1, -1), f(0, 1)), f(1, 1)),
        (call("refract", f(1, 0), f(0, 1), f(2)), f(0, 0)),
        (call("faceForward", f(1, 2), f(1, 0), f(0, 1)), f(-1, -2)),
        (call("determinant", mat((2, 0, 1), (1, 3, 2), (1, 1, 4))), f(18)),
        (call("dot", i(I32_MAX, 1), i(1, 1)), i(I32_MIN)),
        (call("quantizeToF16", f(2049)), f(2048)),
        (call("countLeadingZeros", i(0, -1, 1)), i(32, 0, 31)),
        (call("countTrailingZeros", u(0, 8)), u(32, 3)),
        (call("firstLeadingBit", i(0, -1, -2, 5)), i(-1, -1, 0, 2)),
        (call("firstTrailingBit", u(0, 12)), u(U32_MAX, 2)),
        (call("reverseBits", i(1)), i(I32_MIN)),
        (call("extractBits", i(0xF0), u(4), u(4)), i(-1)),
        (call("extractBits", u(0xF0), u(32), u(0)), u(0)),
        (call("insertBits", i(0), i(3), u(30), u(2)), i(-(2**30))),
        (call("pack4x8snorm", f(-2, -1, 0.5, 1)), u(0x7F408181)),
        (call("pack4xI8Clamp", i(-200, 200, -1, 0)), u(0x00FF7F80)),
        (call("unpack2x16snorm", u(0x7FFF8000)), f(-1, 1)),
        (call("dot4I8Packed", u(0x80FF), u(0x8002)), i(16382)),
    ],
    ids=shown,
)
def test_value(node, expected):
    result = ir.fold(node)
    assert (result.type, repr(result.value)) == (expected.type, repr(expected.value))


def test_frexp_and_modf_give_structs_of_vectors():
    assert ir.fold(call("frexp", f(8, -3))).value == ((0.5, -0.75), (4, 2))
    assert ir.fold(call("modf", f(1.5, -2.25))).value == ((0.5, -0.25), (1.0, -2.0))


@pytest.mark.parametrize(
    ("node", "message"),
    [
        (op("+", ai(2**63 - 1), ai(1)), "cannot be represented as abstract-int"),
        (op("*", f(1e38), f(10)), "1e+38 * 10.0 cannot be represented as f32"),
        (op("*", af(1e308), af(10)), "cannot be represented"),
        (op("+", h(65504), h(32)), "cannot be represented as f16"),
        (op("/", f(1), f(0)), "divides by zero"),
        (op("%", i(I32_MIN), i(-1)), "overflows i32"),
        (op("<<", i(1), u(31)), "1 << 31 cannot be represented"),
        (op("<<", ai(1), u(U32_MAX)), "cannot be represented"),
        (ir.Convert(U32, ai(-1)), "the value -1 cannot be represented as u32"),
        (ir.Convert(F16, f(65505)), "cannot be represented as f16"),
        (ir.Bitcast(F32, u(0x7F800000)), "an infinity or a NaN"),
        (call("sqrt", f(1, -1)), "sqrt(vec2(1.0, -1.0)) has no value"),
        (call("log", f(0)), "above 0"),
        (call("atanh", f(1)), "below 1"),
        (call("inverseSqrt", f(0)), "above 0"),
        (call("pow", f(-2), f(2)), "the base must be above 0"),
        (call("exp", af(1000)), "cannot be represented"),
        (call("normalize", f(0, 0)), "length is zero"),
        (call("pack2x16float", f(0, 1e5)), "cannot be represented as f16"),
        (call("unpack2x16float", u(0x7C00)), "an infinity or a NaN"),
    ],
    ids=shown,
)
def test_no_value(node, message):
    with pytest.raises(ir.EvaluationError, match=re.escape(message)):
        ir.fold(node)


@pytest.mark.parametrize(
    ("make", "allowed", "refused", "message"),
    [
        (lambda c: op("/", RUNTIME_I, c), i(1, -1), i(1, 0), "division by zero"),
        (lambda c: op(">>", RUNTIME_I, c), u(31), u(32), "must be less than 32"),
        (lambda c: ir.Index(ir.splat(RUNTIME_I, 3), c), i(2), i(3), "from 0 to 2"),
        (lambda c: ir.Index(ir.Variable("a", "storage", ir.array(I32)), c), i(9), i(-1), "or more"),
        (lambda c: call("clamp", RUNTIME_I, c, i(1)), i(1), i(2), "above its high limit"),
        (lambda c: call("smoothstep", c, f(1), RUNTIME_F), f(2), f(1), "must differ"),
        (lambda c: call("ldexp", RUNTIME_F, c), i(128), i(129), "at most 128"),
        (lambda c: call("extractBits", RUNTIME_I, c, u(2)), u(30), u(U32_MAX), "the 32 bits"),
        (lambda c: call("quadBroadcast", RUNTIME_I, c), i(3), i(4), "from 0 to 3"),
        (lambda c: call("subgroupShuffleUp", RUNTIME_I, c), u(127), u(128), "from 0 to 127"),
        (sample, i(-8, 7), i(0, 8), "from -8 to 7"),
    ],
)
def test_rule_on_one_constant_operand(make, allowed, refused, message):
    node = make(allowed)
    assert ir.fold(node) is node
    with pytest.raises(ir.EvaluationError, match=message):
        ir.fold(make(refused))


@pytest.mark.parametrize(
    ("type", "code", "low", "high"), [(F16, "e", -27, 15), (F32, "f", -152, 127)]
)
def test_rounding_is_to_nearest_even(type, code, low, high):
    rng = random.Random(1)
    for _ in range(20000):
        bits = rng.choice([5, 12, 25, 53])  # Few bits make ties.
        number = math.ldexp(rng.randint(-(2**bits), 2**bits), rng.randint(low, high) - bits)
        (expected,) = struct.unpack(code, struct.pack(code, number))
        assert repr(ir.convert_value(number, ABSTRACT_FLOAT, type)) == repr(expected)


def test_an_error_has_the_position_of_its_node():
    with pytest.raises(ir.EvaluationError) as caught:
        ir.evaluate(op("+", i(1), op("/", i(1), i(0), 17), 3), {})
    assert caught.value.pos == 17


def test_overrides_take_given_values_then_defaults():
    width = ir.Override("width", I32, None)
    area = ir.Override("area", I32, op("*", width, width))
    assert ir.evaluate(area, {width: 3}) == 9
    assert ir.evaluate(area, {area: 5}) == 5
    with pytest.raises(ir.EvaluationError, match="'width' has no default"):
        ir.evaluate(area, {})


def test_a_short_circuit_guards_its_right_side():
    n = ir.Override("n", I32, None)
    node = op("&&", op("!=", n, i(0)), op(">", op("/", i(8), n), i(1)))
    assert [ir.evaluate(node, {n: value}) for value in (0, 4, 8)] == [False, True, False]


def test_a_long_chain_of_overrides_is_evaluated_once_each():
    last = ir.Override("first", U32, u(1))
    for _ in range(5000):
        last = ir.Override("next", U32, op("+", op("&", last, last), u(1)))
    assert ir.evaluate(last, {}) == 5001


def test_a_runtime_value_is_refused():
    with pytest.raises(ir.EvaluationError, match="until the shader runs"):
        ir.evaluate(op("+", RUNTIME_I, i(1)), {})


def test_overrides_are_evaluated_once_and_keep_their_errors():
    given, missing = ir.Override("given", ir.U32, None), ir.Override("missing", ir.U32, None, pos=7)
    double = ir.Override("double", ir.U32, ir.binary("*", given, 2))
    broken = ir.Override("broken", ir.U32, ir.binary("+", double, missing))
    values = ir.evaluate_overrides([given, missing, double, broken], {given: 4})
    assert ir.evaluate(ir.binary("+", double, 1), values) == 9
    assert ir.evaluate(ir.binary("||", ir.constant(ir.BOOL, 1), ir.binary("<", broken, 1)), values)
    with pytest.raises(ir.EvaluationError, match="'missing' has no default") as raised:
        ir.evaluate(broken, values)
    assert raised.value.pos == 7
