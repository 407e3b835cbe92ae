"""Polyfill the remainder of integers in the versions that have no `%`.

a % b   ->   a - a / b * b
"""

from __future__ import annotations

from shaderbuild import ir
from shaderbuild_glsl.writer.rewriting import Pass
from shaderbuild_glsl.writer.target import Target


def run(module: ir.Module, target: Target) -> None:
    if target.legacy:
        Pass(target, ir.traits.INT_DIVIDE).replace(ir.Binary, _lower)


def _lower(rewriter: Pass, node: ir.Binary) -> ir.Expr:
    if node.op != "%":
        return node
    a, b = rewriter.out.keep(node.left, "dividend"), rewriter.out.keep(node.right, "divisor")
    return ir.binary("-", a, ir.binary("*", ir.binary("/", a, b), b), node.pos)
