"""Polyfills of the functions of vectors and matrices."""

from __future__ import annotations

from collections.abc import Callable
from typing import Final

from shaderbuild import ir
from shaderbuild.lowering.build import joined
from shaderbuild.lowering.polyfills.operators import div, mul, sub


def _dot(out: ir.Writer, given: list[ir.Expr]) -> ir.Expr:
    products = out.let("products", ir.binary("*", given[0], given[1]))
    total = ir.part(products, 0)
    for index in range(1, products.type.width):
        total = ir.binary("+", total, ir.part(products, index))
    return total


def _inner(a: ir.Expr, b: ir.Expr) -> ir.Expr:
    return ir.builtin("dot", a, b)


def _cross(out: ir.Writer, given: list[ir.Expr]) -> ir.Expr:
    a, b = given
    first = mul(ir.Swizzle(a, "yzx"), ir.Swizzle(b, "zxy"))
    return sub(first, mul(ir.Swizzle(a, "zxy"), ir.Swizzle(b, "yzx")))


def _length(out: ir.Writer, given: list[ir.Expr]) -> ir.Expr:
    a = given[0]
    return ir.builtin("abs", a) if a.type.width == 1 else ir.builtin("sqrt", _inner(a, a))


def _face_forward(out: ir.Writer, given: list[ir.Expr]) -> ir.Expr:
    is_facing = ir.binary("<", _inner(given[1], given[2]), 0.0)
    return ir.builtin("select", ir.Unary("-", given[0]), given[0], is_facing)


def _reflect(out: ir.Writer, given: list[ir.Expr]) -> ir.Expr:
    a, normal = given
    return sub(a, mul(mul(_inner(a, normal), 2.0), normal))


def _matrix(columns: list[ir.Expr]) -> ir.Expr:
    type = columns[0].type
    return ir.Construct(ir.matrix(ir.scalar_of(type), len(columns), type.width), columns)


def _transpose(out: ir.Writer, given: list[ir.Expr]) -> ir.Expr:
    columns = [ir.part(given[0], index) for index in range(ir.count_of(given[0].type))]
    rows = range(columns[0].type.width)
    return _matrix([joined([ir.part(column, row) for column in columns]) for row in rows])


def _cofactor(matrix: ir.Expr, column: int, row: int) -> ir.Expr:
    size = ir.count_of(matrix.type)
    letters = "xyzw"[:size].replace("xyzw"[row], "")
    kept = [ir.part(matrix, index) for index in range(size) if index != column]
    parts: list[ir.Expr] = [ir.Swizzle(each, letters) for each in kept]
    minor = parts[0] if size == 2 else ir.builtin("determinant", _matrix(parts))
    return ir.Unary("-", minor) if (column + row) % 2 else minor


def _determinant(out: ir.Writer, given: list[ir.Expr]) -> ir.Expr:
    """By the cofactors of the first column."""
    cofactors = [_cofactor(given[0], 0, row) for row in range(ir.count_of(given[0].type))]
    return _inner(ir.part(given[0], 0), joined(cofactors))


def _inverse(out: ir.Writer, given: list[ir.Expr]) -> ir.Expr:
    """The adjugate over the determinant."""
    size = range(ir.count_of(given[0].type))
    columns = [joined([_cofactor(given[0], row, column) for row in size]) for column in size]
    return mul(_matrix(columns), div(1.0, ir.builtin("determinant", given[0])))


POLYFILLS: Final[dict[str, Callable[[ir.Writer, list[ir.Expr]], ir.Expr]]] = {
    "cross": _cross,
    "determinant": _determinant,
    "distance": lambda out, given: ir.builtin("length", sub(given[0], given[1])),
    "dot": _dot,
    "faceForward": _face_forward,
    "inverse": _inverse,
    "length": _length,
    "normalize": lambda out, given: div(given[0], ir.builtin("length", given[0])),
    "reflect": _reflect,
    "transpose": _transpose,
}
