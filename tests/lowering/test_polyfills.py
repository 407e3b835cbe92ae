"""Each polyfill gives its built-in's value, as NumPy or Python's own integers compute it."""

import math

import numpy as np
import pytest

from shaderbuild import ir
from shaderbuild.lowering import apply_polyfills
from shaderbuild.lowering.polyfills.table import POLYFILLS
from transforming import transformed

NAN, INF = math.nan, math.inf
REALS = [(x,) for x in (-7.25, -2.5, -1.5, -0.5, 0.0, 0.25, 0.5, 1.5, 2.5, 3.75)]
WORDS = [(n,) for n in (0, 1, 6, 0x00F0_0F00, 0x8000_0000, 0x1234_5678, 0xFFFF_FFFF)]
A, B, C = [1.0, -2.0, 3.0], [0.5, 4.0, -1.0], [2.0, 0.25, 1.0]
SQUARES = [
    ([[1.0, 2.0], [3.0, 5.0]],),
    ([A, B, C],),
    ([[*A, 1.0], [*B, 0.0], [*C, 2.0], [3.0, 1.0, 0.0, -1.0]],),
]
TRIPLES = [(1.0, 3.0, 0.25), (1.0, 3.0, 1.5), (1.0, 3.0, 4.0), (3.0, 1.0, 1.5)]
PAIRS = [(1.0, 2.0), (2.0, 1.0), (2.0, 2.0)]


def smoothstep(low, high, x):
    t = np.clip((x - low) / (high - low), 0, 1)
    return 3 * t**2 - 2 * t**3


FLOATS = {
    "acosh": (math.acosh, [(1.0,), (1.5,), (40.0,)]),
    "asinh": (math.asinh, [*REALS, (-1000.0,)]),
    "atanh": (math.atanh, [(-0.75,), (0.0,), (0.5,)]),
    "cosh": (math.cosh, REALS),
    "cross": (np.cross, [(A, B)]),
    "determinant": (np.linalg.det, SQUARES),
    "distance": (lambda a, b: np.linalg.norm(np.subtract(a, b)), [(A, B), (1.0, 3.0)]),
    "dot": (np.dot, [(A, B)]),
    "faceForward": (lambda a, b, c: -np.sign(np.dot(b, c)) * np.array(a), [(A, B, C), (C, A, B)]),
    "floorMod": (np.mod, [(5.5, 2.0), (-5.5, 2.0), (5.5, -2.0)]),
    "fma": (lambda a, b, c: a * b + c, TRIPLES),
    "fract": (lambda x: x % 1, REALS),
    "frexp": (math.frexp, REALS),
    "inverse": (np.linalg.inv, SQUARES),
    "inverseSqrt": (lambda x: x**-0.5, [(0.25,), (7.0,)]),
    "isInf": (math.isinf, [(1.0,), (3e38,), (INF,), (-INF,), (NAN,)]),
    "isNan": (math.isnan, [(1.0,), (INF,), (-INF,), (NAN,)]),
    "ldexp": (math.ldexp, [(1.5, 3), (-1.5, -3), (2.0**-100, 200), (2.0**100, -200)]),
    "length": (np.linalg.norm, [(A,), (-2.0,)]),
    "lessOrGreater": (lambda a, b: a < b or a > b, [*PAIRS, (NAN, 1.0)]),
    "mix": (lambda a, b, share: a + (b - a) * share, TRIPLES),
    "modf": (math.modf, REALS),
    "nanClamp": (
        lambda x, low, high: np.fmin(np.fmax(x, low), high),
        [(x, 1.0, 3.0) for x in (0.0, 2.0, 4.0, NAN)],
    ),
    "nanMax": (np.fmax, [*PAIRS, (NAN, 1.0), (1.0, NAN)]),
    "nanMin": (np.fmin, [*PAIRS, (NAN, 1.0), (1.0, NAN)]),
    "normalize": (lambda a: a / np.linalg.norm(a), [(A,)]),
    "reflect": (lambda a, n: a - 2 * np.dot(a, n) * np.array(n), [(A, [0.0, 0.6, 0.8])]),
    "round": (np.rint, [*REALS, (0.49999997,), (8388609.0,)]),
    "sinh": (math.sinh, REALS),
    "smoothstep": (smoothstep, TRIPLES),
    "step": (lambda edge, x: float(x >= edge), PAIRS),
    "tanh": (math.tanh, [*REALS, (100.0,), (-100.0,)]),
    "transpose": (np.transpose, [*SQUARES, ([A, B],)]),
    "trunc": (math.trunc, REALS),
}
UNSIGNED = {
    "countOneBits": (int.bit_count, WORDS),
    "firstLeadingBit": (lambda n: (n.bit_length() - 1) % 2**32, WORDS),
    "firstTrailingBit": (lambda n: ((n & -n).bit_length() - 1) % 2**32, WORDS),
    "mulHigh": (lambda a, b: a * b >> 32, [a + b for a in WORDS for b in WORDS]),
    "reverseBits": (lambda n: int(f"{n:032b}"[::-1], 2), [(0,), (1,), (0x1234,), (0xFFFF,)]),
}
SIGNED_PAIRS = [(a, b) for a in (-(2**31), -7, 0, 6, 2**31 - 1) for b in (-(2**31), -3, 3)]
SIGNED = {
    "floorMod": (lambda a, b: a % b, SIGNED_PAIRS),
    "mulHigh": (lambda a, b: a * b >> 32, SIGNED_PAIRS),
}
DERIVATIVES = {"fwidthCoarse": "Coarse", "fwidthFine": "Fine"}


def expression_of(value, integer):
    if not isinstance(value, list):
        return ir.Constant(integer, value) if isinstance(value, int) else float_of(value)
    parts = [expression_of(each, integer) for each in value]
    width = parts[0].type.width
    type = ir.vector(ir.F32, len(parts)) if width == 1 else ir.matrix(ir.F32, len(parts), width)
    return ir.Construct(type, parts)


def float_of(value):
    return ir.Constant(ir.F32, float(np.float32(value)))


def polyfilled(name, arguments, integer=ir.I32):
    """The value of an override's default, once the polyfill has replaced the built-in there."""
    module = transformed("library_constants", "override x = 1.0;")
    (override,) = module.overrides
    override.initializer = ir.builtin(name, *[expression_of(each, integer) for each in arguments])
    apply_polyfills(module, [name, "isNan"])  # The evaluator has no `isNan`.
    nodes = ir.nodes_of(override.initializer, ir.traits.BUILTIN)
    assert name not in [node.name for node in nodes if isinstance(node, ir.Builtin)]
    return ir.evaluate(override.initializer, {})


def test_every_polyfill_is_judged():
    assert {*FLOATS, *UNSIGNED, *SIGNED, *DERIVATIVES} == set(POLYFILLS)


@pytest.mark.parametrize("name", FLOATS)
def test_of_floats(name):
    reference, cases = FLOATS[name]
    for arguments in cases:
        found = np.array(polyfilled(name, arguments), float).ravel()
        tolerance = 0 if name == "round" else 1e-5
        expected = np.array(reference(*arguments), float).ravel()
        np.testing.assert_allclose(found, expected, tolerance, err_msg=str(arguments))


@pytest.mark.parametrize(
    ("name", "type"), [*[(n, "u32") for n in UNSIGNED], *[(n, "i32") for n in SIGNED]]
)
def test_of_integers(name, type):
    table, integer = (UNSIGNED, ir.U32) if type == "u32" else (SIGNED, ir.I32)
    reference, cases = table[name]
    assert [polyfilled(name, each, integer) for each in cases] == [reference(*e) for e in cases]


def test_the_high_bits_of_an_override_are_reversed():
    assert polyfilled("reverseBits", [0x1234_5678], ir.U32) == 0x1E6A_2C48


@pytest.mark.parametrize(("name", "grain"), DERIVATIVES.items())
def test_a_width_is_the_sum_of_two_derivatives(name, grain):
    """A derivative has no value outside a fragment, so this is WGSL's own definition."""
    module = transformed([], f"fn f(x: f32) -> f32 {{ return {name}(x); }}")
    apply_polyfills(module, [name])
    assert f"return abs(dpdx{grain}(e)) + abs(dpdy{grain}(e))" in ir.to_text(module)
