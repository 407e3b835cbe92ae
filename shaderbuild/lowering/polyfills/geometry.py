"""Polyfills of the functions of vectors and matrices."""

from __future__ import annotations

from collections.abc import Callable
from typing import Final

from shaderbuild import ir
from shaderbuild.lowering.build import joined
from shaderbuild.lowering.polyfills.operators import div, mul, sub


def _dot(out: ir.Writer, a: ir.Expr, b: ir.Expr) -> ir.Expr:
    products = out.let("products", ir.binary("*", a, b))
    total = ir.part(products, 0)
    for index in range(1, products.type.width):
        total = ir.binary("+", total, ir.part(products, index))
    return total


def _inner(a: ir.Expr, b: ir.Expr) -> ir.Expr:
    return ir.builtin("dot", a, b)


def _cross(out: ir.Writer, a: ir.Expr, b: ir.Expr) -> ir.Expr:
    first = mul(ir.Swizzle(a, "yzx"), ir.Swizzle(b, "zxy"))
    return sub(first, mul(ir.Swizzle(a, "zxy"), ir.Swizzle(b, "yzx")))


def _length(out: ir.Writer, a: ir.Expr) -> ir.Expr:
    return ir.builtin("abs", a) if a.type.width == 1 else ir.builtin("sqrt", _inner(a, a))


def _face_forward(
    out: ir.Writer, normal: ir.Expr, incident: ir.Expr, reference: ir.Expr
) -> ir.Expr:
    is_facing = ir.binary("<", _inner(incident, reference), 0.0)
    return ir.builtin("select", ir.Unary("-", normal), normal, is_facing)


def _reflect(out: ir.Writer, a: ir.Expr, normal: ir.Expr) -> ir.Expr:
    return sub(a, mul(mul(_inner(a, normal), 2.0), normal))


def _matrix(columns: list[ir.Expr]) -> ir.Expr:
    type = columns[0].type
    return ir.Construct(ir.matrix(ir.scalar_of(type), len(columns), type.width), columns)


def _transpose(out: ir.Writer, matrix: ir.Expr) -> ir.Expr:
    columns = [ir.part(matrix, index) for index in range(ir.count_of(matrix.type))]
    rows = range(columns[0].type.width)
    return _matrix([joined([ir.part(column, row) for column in columns]) for row in rows])


def _cofactor(matrix: ir.Expr, column: int, row: int) -> ir.Expr:
    size = ir.count_of(matrix.type)
    letters = "xyzw"[:size].replace("xyzw"[row], "")
    kept = [ir.part(matrix, index) for index in range(size) if index != column]
    parts: list[ir.Expr] = [ir.Swizzle(each, letters) for each in kept]
    minor = parts[0] if size == 2 else ir.builtin("determinant", _matrix(parts))
    return ir.Unary("-", minor) if (column + row) % 2 else minor


def _determinant(out: ir.Writer, matrix: ir.Expr) -> ir.Expr:
    """By the cofactors of the first column."""
    cofactors = [_cofactor(matrix, 0, row) for row in range(ir.count_of(matrix.type))]
    return _inner(ir.part(matrix, 0), joined(cofactors))


def _inverse(out: ir.Writer, matrix: ir.Expr) -> ir.Expr:
    """The adjugate over the determinant."""
    size = range(ir.count_of(matrix.type))
    columns = [joined([_cofactor(matrix, row, column) for row in size]) for column in size]
    return mul(_matrix(columns), div(1.0, ir.builtin("determinant", matrix)))


POLYFILLS: Final[dict[str, Callable[..., ir.Expr]]] = {
    "cross": _cross,
    "determinant": _determinant,
    "distance": lambda out, a, b: ir.builtin("length", sub(a, b)),
    "dot": _dot,
    "faceForward": _face_forward,
    "inverse": _inverse,
    "length": _length,
    "normalize": lambda out, x: div(x, ir.builtin("length", x)),
    "reflect": _reflect,
    "transpose": _transpose,
}
