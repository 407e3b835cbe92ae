"""Give each inexact float operation a small random error, as another compiler might.

This is Monte Carlo arithmetic: how far an output moves over some runs shows how much of it is
rounding. The error is a hash of the value and of the setting `NOISE`, so equal values stay equal,
and with a setting of 0 there is none.

    a * b       ->   perturb(a * b)
    dot(a, b)   ->   perturb(dot(perturb(a), perturb(b)))

Sums and products of short numbers, such as 3 and 0.5, are exact on every device, and stay so.
"""

from __future__ import annotations

import math

from shaderbuild import ir
from shaderbuild.testing.instrumenting.debug_buffer import DebugBuffer

NOISE = "rounding_noise"
"""The setting: an odd number. Its negative gives the opposite errors."""

_ARITHMETIC = {2: 1.5 * 2**-10, 4: 2**-20, 8: 2**-48}
_APPROXIMATION = {2: 2**-9, 4: 2**-17, 8: 2**-20}
"""The largest relative error, by the float's size."""
_UNDERFLOW = {2: 2**-23, 4: 2**-120, 8: 0.0}
"""The largest absolute error, which matters only near the smallest numbers."""
_LONG = {2: 0x3FFFF, 4: 0xFFF, 8: 0xFFF}
"""The bits that a short number lacks, once it is an f32."""
_EXACT = frozenset(
    """abs ceil clamp floor fract frexp ldexp max min modf nanClamp nanMax nanMin round saturate
    select sign step transpose trunc textureLoad imageFetch imageRead unpack2x16float
    interpolateAtVertex workgroupUniformLoad""".split()
)
_POLYNOMIALS = frozenset(["cross", "determinant", "dot", "fma", "mix", "reflect"])
_TO_HALVES = frozenset(["pack2x16float", "quantizeToF16"])


def rounds_to_halves(module: ir.Module) -> bool:
    """Whether the shader computes with f16, where it might only have loaded and stored it."""
    for function in module.functions:
        for node in ir.nodes_in(function.body, ir.traits.F16 | ir.traits.BUILTIN):
            if isinstance(node, ir.Builtin) and node.name in _TO_HALVES:
                return True
            if isinstance(node, ir.Binary | ir.Builtin) and node.type.scalar is ir.F16:
                return True
    return False


def perturb_rounding(buffer: DebugBuffer) -> None:
    _Rounding(buffer).run()


class _Rounding(ir.Rewriter):
    def __init__(self, buffer: DebugBuffer) -> None:
        super().__init__(buffer.module)
        self._buffer = buffer

    def leave(self, node: ir.Expr) -> ir.Expr:
        if not node.traits & ir.traits.RUNTIME:
            return node
        if isinstance(node, ir.Builtin):
            return self._builtin(node)
        if not is_float(node):
            return node
        if isinstance(node, ir.Binary):
            return self._binary(node)
        if isinstance(node, ir.Convert) and node.type.size < node.operand.type.size:
            return self._unless_short(node)
        return node

    def _binary(self, node: ir.Binary) -> ir.Expr:
        out, left, right = self.out, node.left, node.right
        if node.op == "%":
            return ir.Binary("%", self._always(left, _ARITHMETIC), right, node.pos)
        if node.op == "/":
            return node if _is_power_of_two(right) else self._always(node, _ARITHMETIC)
        if not (left.type.width and right.type.width):
            product = ir.Binary("*", self._unless_short(left), self._unless_short(right), node.pos)
            return self._unless_short(product)
        left, right, width = out.keep(left), out.keep(right), node.type.width
        bits = ir.binary("|", ir.splat(_bits(left), width), ir.splat(_bits(right), width))
        return self._perturb(ir.Binary(node.op, left, right, node.pos), bits, _ARITHMETIC)

    def _builtin(self, node: ir.Builtin) -> ir.Expr:
        name, arguments = node.name, node.arguments
        if node.traits & ir.traits.EFFECT:
            if not name.endswith(("Add", "Mul")):
                return node
            arguments = [self._unless_short(each) for each in arguments]
            return ir.Builtin(node.overload, node.type, arguments, node.pos)
        if name in _TO_HALVES or (name.startswith("pack") and is_float(arguments[0])):
            errors = {4: _ARITHMETIC[2 if name in _TO_HALVES else 4]}
            return ir.Builtin(
                node.overload, node.type, [self._always(arguments[0], errors)], node.pos
            )
        if name in _EXACT or not is_float(node):
            return node
        arguments = [self._unless_short(each) for each in arguments]
        made = ir.Builtin(node.overload, node.type, arguments, node.pos)
        if name in _POLYNOMIALS:
            return self._unless_short(made)
        return self._always(made, _APPROXIMATION)

    def _unless_short(self, value: ir.Expr) -> ir.Expr:
        if not is_float(value) or not value.traits & ir.traits.RUNTIME:
            return value
        value = self.out.keep(value)
        return self._perturb(value, _bits(value), _ARITHMETIC)

    def _always(self, value: ir.Expr, errors: dict[int, float]) -> ir.Expr:
        return self._perturb(value, ir.constant(ir.with_scalar(value.type, ir.U32), -1), errors)

    def _perturb(self, value: ir.Expr, operands: ir.Expr, errors: dict[int, float]) -> ir.Expr:
        type, scalar = value.type, ir.scalar_of(value.type)
        parameters = {"value": type, "operands": operands.type, "error": ir.F32}
        function, out = self.helper("perturb", parameters, type)
        if out:
            given, long, error = function.parameters
            bits = out.let("bits", _bits(given))
            mixed = ir.binary("^", bits, ir.binary(">>", bits, 15))
            hash = ir.binary("*", mixed, self._buffer.setting(NOISE))
            random = ir.convert(ir.bitcast(hash, ir.with_scalar(type, ir.I32)), ir.F32)
            factor = ir.binary("+", ir.convert(ir.binary("*", random, error), scalar), 1.0)
            exact = ir.binary("==", ir.binary("&", long, _LONG[scalar.size]), 0)
            underflow = ir.binary("*", ir.binary("*", random, 2**-31), _UNDERFLOW[scalar.size])
            moved = ir.binary("+", ir.binary("*", given, factor), ir.convert(underflow, scalar))
            out.return_(ir.builtin("select", moved, given, exact))
        size = ir.constant(ir.F32, errors[scalar.size] * 2**-31)
        return ir.Call(function, [value, operands, size], value.pos)


def is_float(node: ir.Expr) -> bool:
    """Whether it is a float, or a vector of them."""
    return bool(node.type.width) and ir.scalar_of(node.type).is_float


def _bits(value: ir.Expr) -> ir.Expr:
    return ir.bitcast(ir.convert(value, ir.F32), ir.with_scalar(value.type, ir.U32))


def _is_power_of_two(node: ir.Expr) -> bool:
    if not isinstance(node, ir.Constant):
        return False
    numbers = node.value if isinstance(node.value, tuple) else (node.value,)
    return all(abs(math.frexp(each)[0]) == 0.5 for each in numbers)
