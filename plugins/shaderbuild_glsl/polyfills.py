"""Formulas for the built-in functions that older versions lack."""

from __future__ import annotations

from collections.abc import Callable
from typing import Final, final

from shaderbuild import ir
from shaderbuild_glsl.rewriting import Pass, call, recast, typed_name, vector_of
from shaderbuild_glsl.target import Target

_Body = Callable[[ir.Writer, list[ir.Expr]], ir.Expr]

_INTEGER_FORMS: Final = "abs sign min max clamp"
_LEGACY: Final = "round trunc modf sinh cosh tanh asinh acosh atanh isNan isInf " + _INTEGER_FORMS
_BY_FEATURE: Final = {
    "transpose": "transpose",
    "determinant": "determinant",
    "inverse": "inverse",
    "fma": "fma",
    "bit_functions": "countOneBits firstLeadingBit firstTrailingBit reverseBits frexp ldexp",
}
_COARSE: Final = {"dpdxCoarse": "dpdx", "dpdyCoarse": "dpdy", "fwidthCoarse": "fwidth"}


def missing_in(target: Target) -> set[str]:
    """The built-ins that `Polyfills` should be asked about."""
    names = _LEGACY.split() if target.legacy else []
    for feature, listed in _BY_FEATURE.items():
        if not target.has(feature):
            names += listed.split()
    return {*names, *([] if target.has("derivative_control") else _COARSE)}


@final
class Polyfills:
    def __init__(self, rewriter: Pass) -> None:
        self.rewriter = rewriter

    def of(self, node: ir.Builtin) -> ir.Expr | None:
        """What replaces a call, or None if the version has it for these types."""
        name, arguments = node.name, node.arguments
        if name in _COARSE:
            # A plain derivative is either fine or coarse, and WGSL asks no more of a coarse one.
            return ir.builtin(_COARSE[name], arguments[0], pos=node.pos)
        if name == "fma":
            return ir.binary("+", ir.binary("*", arguments[0], arguments[1]), arguments[2])
        if name in _INTEGER_FORMS.split():
            return None if ir.scalar_of(node.type).is_float else _through_floats(node)
        if name in _BY_FEATURE["bit_functions"].split():
            self.rewriter.require("bitcast" if name.endswith("exp") else "unsigned", node)
        body = _BODIES[name]
        return self.rewriter.formula(typed_name(node), node, arguments, body)


def _through_floats(node: ir.Builtin) -> ir.Expr:
    """Legacy versions promise no integer that a float cannot hold."""
    arguments = [recast(each, ir.F32) for each in node.arguments]
    type, first = arguments[0].type, node.arguments[0]
    if node.name == "min" and isinstance(first, ir.Convert) and node.type.scalar is ir.U32:
        # A bounds check, which counts on a negative index becoming a large one.
        limits = [ir.constant(type, 0), arguments[1]]
        return recast(call("clamp", type, [recast(first.operand, ir.F32), *limits]), ir.U32)
    return recast(call(node.name, type, arguments), ir.scalar_of(node.type))


def _f(name: str, *operands: ir.Operand) -> ir.Expr:
    return ir.builtin(name, *operands)


def _add(a: ir.Operand, b: ir.Operand) -> ir.Expr:
    return ir.binary("+", a, b)


def _sub(a: ir.Operand, b: ir.Operand) -> ir.Expr:
    return ir.binary("-", a, b)


def _mul(a: ir.Operand, b: ir.Operand) -> ir.Expr:
    return ir.binary("*", a, b)


def _trunc(out: ir.Writer, arguments: list[ir.Expr]) -> ir.Expr:
    return _mul(_f("sign", arguments[0]), _f("floor", _f("abs", arguments[0])))


def _round(out: ir.Writer, arguments: list[ir.Expr]) -> ir.Expr:
    """To the nearest, and from half-way to the even one. No step here rounds."""
    x = arguments[0]
    size = out.let("size", _f("abs", x))
    low = out.let("low", _f("floor", size))
    side = out.let("side", _f("sign", _sub(_sub(size, low), 0.5)))
    odd = out.let("odd", _sub(low, _mul(2.0, _f("floor", _mul(low, 0.5)))))
    up = _add(_f("max", side, 0.0), _mul(_sub(1.0, _f("abs", side)), odd))
    return _mul(_f("sign", x), _add(low, up))


def _modf(out: ir.Writer, arguments: list[ir.Expr]) -> ir.Expr:
    x = arguments[0]
    whole = out.let("whole", _trunc(out, arguments))
    return ir.Construct(ir.result_struct("modf", x.type), [_sub(x, whole), whole])


def _sinh(out: ir.Writer, arguments: list[ir.Expr]) -> ir.Expr:
    return _mul(0.5, _sub(_f("exp", arguments[0]), _f("exp", ir.Unary("-", arguments[0]))))


def _cosh(out: ir.Writer, arguments: list[ir.Expr]) -> ir.Expr:
    return _mul(0.5, _add(_f("exp", arguments[0]), _f("exp", ir.Unary("-", arguments[0]))))


def _tanh(out: ir.Writer, arguments: list[ir.Expr]) -> ir.Expr:
    small = out.let("small", _f("exp", _mul(-2.0, _f("abs", arguments[0]))))
    return _mul(_f("sign", arguments[0]), ir.binary("/", _sub(1.0, small), _add(1.0, small)))


def _asinh(out: ir.Writer, arguments: list[ir.Expr]) -> ir.Expr:
    x = arguments[0]
    return _mul(_f("sign", x), _f("log", _add(_f("abs", x), _f("sqrt", _add(_mul(x, x), 1.0)))))


def _acosh(out: ir.Writer, arguments: list[ir.Expr]) -> ir.Expr:
    x = arguments[0]
    return _f("log", _add(x, _f("sqrt", _sub(_mul(x, x), 1.0))))


def _atanh(out: ir.Writer, arguments: list[ir.Expr]) -> ir.Expr:
    return _mul(0.5, _f("log", ir.binary("/", _add(1.0, arguments[0]), _sub(1.0, arguments[0]))))


def _isnan(out: ir.Writer, arguments: list[ir.Expr]) -> ir.Expr:
    return ir.binary("!=", arguments[0], arguments[0])


def _isinf(out: ir.Writer, arguments: list[ir.Expr]) -> ir.Expr:
    x = arguments[0]
    return ir.binary("&", ir.binary("!=", x, 0.0), ir.binary("==", _mul(x, 2.0), x))


def _cells(matrix: ir.Expr) -> list[list[ir.Expr]]:
    type = matrix.type
    assert isinstance(type, ir.Matrix)
    return [[ir.part(ir.part(matrix, c), r) for r in range(type.rows)] for c in range(type.columns)]


def _matrix(columns: list[ir.Expr]) -> ir.Expr:
    type = columns[0].type
    return ir.Construct(ir.matrix(ir.scalar_of(type), len(columns), type.width), columns)


def _transpose(out: ir.Writer, arguments: list[ir.Expr]) -> ir.Expr:
    cells = _cells(arguments[0])
    return _matrix([vector_of([column[r] for column in cells]) for r in range(len(cells[0]))])


def _minor(cells: list[list[ir.Expr]], column: int, row: int) -> ir.Expr:
    return _expanded(
        [each[:row] + each[row + 1 :] for each in cells[:column] + cells[column + 1 :]]
    )


def _expanded(cells: list[list[ir.Expr]]) -> ir.Expr:
    """A determinant, along the first row."""
    if len(cells) == 1:
        return cells[0][0]
    total = _mul(cells[0][0], _minor(cells, 0, 0))
    for column in range(1, len(cells)):
        term = _mul(cells[column][0], _minor(cells, column, 0))
        total = _sub(total, term) if column % 2 else _add(total, term)
    return total


def _determinant(out: ir.Writer, arguments: list[ir.Expr]) -> ir.Expr:
    return _expanded(_cells(arguments[0]))


def _inverse(out: ir.Writer, arguments: list[ir.Expr]) -> ir.Expr:
    cells = _cells(arguments[0])
    columns: list[ir.Expr] = []
    for c in range(len(cells)):
        minors = [_minor(cells, r, c) for r in range(len(cells))]
        signed = [ir.Unary("-", each) if (c + r) % 2 else each for r, each in enumerate(minors)]
        columns.append(out.let("column", vector_of(signed)))
    size = _f("dot", columns[0], vector_of([column[0] for column in cells]))
    return _mul(_matrix(columns), ir.binary("/", 1.0, size))


def _bits(op: str, a: ir.Operand, b: ir.Operand) -> ir.Expr:
    return ir.binary(op, a, b)


def _count_ones(out: ir.Writer, arguments: list[ir.Expr]) -> ir.Expr:
    x = arguments[0]
    for shift, mask in [(1, 0x55555555), (2, 0x33333333), (4, 0x0F0F0F0F)]:
        x = out.let("sums", _add(_bits("&", x, mask), _bits("&", _bits(">>", x, shift), mask)))
    return _bits(">>", _mul(x, 0x01010101), 24)


def _first_leading(out: ir.Writer, arguments: list[ir.Expr]) -> ir.Expr:
    x = arguments[0]
    for shift in [1, 2, 4, 8, 16]:
        x = out.let("filled", _bits("|", x, _bits(">>", x, shift)))
    return _sub(_count_ones(out, [x]), 1)


def _first_trailing(out: ir.Writer, arguments: list[ir.Expr]) -> ir.Expr:
    x = arguments[0]
    return _first_leading(out, [out.let("lowest", _bits("&", x, _sub(0, x)))])


def _reversed(out: ir.Writer, arguments: list[ir.Expr]) -> ir.Expr:
    x = arguments[0]
    for shift, mask in [(1, 0x55555555), (2, 0x33333333), (4, 0x0F0F0F0F), (8, 0x00FF00FF)]:
        low, high = _bits("&", x, mask), _bits("&", _bits(">>", x, shift), mask)
        x = out.let("swapped", _bits("|", _bits("<<", low, shift), high))
    return _bits("|", _bits("<<", x, 16), _bits(">>", x, 16))


def _frexp(out: ir.Writer, arguments: list[ir.Expr]) -> ir.Expr:
    """A subnormal number counts as zero, as WGSL allows."""
    x = arguments[0]
    words = ir.with_scalar(x.type, ir.U32)
    bits = out.let("bits", call("floatBitsToUint", words, [x]))
    biased = out.let("biased", _bits("&", _bits(">>", bits, 23), 255))
    is_normal = out.let("is_normal", _f("min", biased, 1))
    digits = _mul(_bits("|", _bits("&", bits, 0x007FFFFF), 0x3F000000), is_normal)
    fraction = call("uintBitsToFloat", x.type, [_bits("|", _bits("&", bits, 1 << 31), digits)])
    exponent = _mul(_sub(recast(biased, ir.I32), 126), recast(is_normal, ir.I32))
    return ir.Construct(ir.result_struct("frexp", x.type), [fraction, exponent])


def _ldexp(out: ir.Writer, arguments: list[ir.Expr]) -> ir.Expr:
    """Two exact factors, since one cannot reach every exponent."""
    x = arguments[0]
    exponent = out.let("exponent", _f("clamp", arguments[1], -252, 254))
    half = out.let("first", _bits(">>", exponent, 1))
    for part in [half, _sub(exponent, half)]:
        x = _mul(x, call("intBitsToFloat", x.type, [_bits("<<", _add(part, 127), 23)]))
    return x


_BODIES: Final[dict[str, _Body]] = {
    "acosh": _acosh,
    "asinh": _asinh,
    "atanh": _atanh,
    "cosh": _cosh,
    "countOneBits": _count_ones,
    "determinant": _determinant,
    "firstLeadingBit": _first_leading,
    "firstTrailingBit": _first_trailing,
    "frexp": _frexp,
    "inverse": _inverse,
    "isInf": _isinf,
    "isNan": _isnan,
    "ldexp": _ldexp,
    "modf": _modf,
    "reverseBits": _reversed,
    "round": _round,
    "sinh": _sinh,
    "tanh": _tanh,
    "transpose": _transpose,
    "trunc": _trunc,
}
