"""Shorthand that keeps a long polyfill readable."""

from __future__ import annotations

from shaderbuild import ir


def add(a: ir.Operand, b: ir.Operand) -> ir.Expr:
    return ir.binary("+", a, b)


def sub(a: ir.Operand, b: ir.Operand) -> ir.Expr:
    return ir.binary("-", a, b)


def mul(a: ir.Operand, b: ir.Operand) -> ir.Expr:
    return ir.binary("*", a, b)


def div(a: ir.Operand, b: ir.Operand) -> ir.Expr:
    return ir.binary("/", a, b)
