"""Spell out the built-ins of f64 values that DXC would compute in 32 bits, with at most a warning.

    round(x)   ->   (abs(x) + 2^52) - 2^52, with the sign of x
    sqrt(x)    ->   the root of an f32 near 1, two steps of Newton's method, and a power of two

The other roundings and the geometric functions are built from those. Any built-in that is neither
here nor native to HLSL is refused.
"""

from __future__ import annotations

from typing import Final, final

from shaderbuild import ir
from shaderbuild.plugin import Context
from shaderbuild_hlsl.lowering.walk import Lowering, components, joined, short_name

_NATIVE: Final = frozenset("abs clamp fma max min saturate select sign transpose".split())
_ROUNDINGS: Final = frozenset("round floor ceil trunc fract modf".split())
_GEOMETRY: Final = frozenset("dot cross length distance normalize faceForward reflect".split())
_OTHERS: Final = frozenset("sqrt inverseSqrt determinant mix step smoothstep".split())
_WHOLE: Final = 4503599627370496.0
"""From 2^52 on, every f64 is a whole number."""
_BIAS: Final = 1023


def run(module: ir.Module, context: Context) -> None:
    _Doubles(module, ir.traits.F64).run()


@final
class _Doubles(Lowering):
    def leave(self, node: ir.Expr) -> ir.Expr:
        if not isinstance(node, ir.Builtin) or not node.overload.is_const or node.name in _NATIVE:
            return node
        if not node.arguments or node.arguments[0].type.scalar is not ir.F64:
            return node
        name = node.name
        if name not in _ROUNDINGS and name not in _GEOMETRY and name not in _OTHERS:
            raise self.module.error(f"HLSL has no '{name}' for f64", node.pos)
        arguments = {each: node.arguments[i] for i, each in enumerate(node.overload.parameters)}
        function = f"{name}_{short_name(node.arguments[0].type)}"
        return self.call(function, arguments, lambda o, g: self._formula(o, name, g), node.pos)

    def _of(self, name: str, *arguments: ir.Expr) -> ir.Expr:
        return self.leave(ir.builtin(name, *arguments))

    def _formula(self, out: ir.Writer, name: str, given: list[ir.Expr]) -> ir.Expr:
        x = given[0]
        if name in _ROUNDINGS:
            return self._rounded(out, name, x)
        if name in _GEOMETRY:
            return self._geometry(out, name, given)
        if name == "sqrt":
            parts = [self._of(name, ir.part(x, i)) for i in range(ir.count_of(x.type))]
            return joined(ir.F64, parts) if parts else _root(out, x)
        if name == "inverseSqrt":
            return ir.binary("/", 1.0, self._of("sqrt", x))
        if name == "determinant":
            return self._determinant(x)
        if name == "mix":
            rest = ir.binary("*", x, ir.binary("-", 1.0, given[2]))
            return ir.binary("+", rest, ir.binary("*", given[1], given[2]))
        if name == "step":
            return ir.convert(ir.binary("<=", x, given[1]), ir.F64)
        share = ir.binary("/", ir.binary("-", given[2], x), ir.binary("-", given[1], x))
        t = out.let("t", ir.builtin("clamp", share, 0.0, 1.0))
        return ir.binary("*", ir.binary("*", t, t), ir.binary("-", 3.0, ir.binary("*", t, 2.0)))

    def _rounded(self, out: ir.Writer, name: str, x: ir.Expr) -> ir.Expr:
        if name == "round":
            return _nearest(out, x)
        if name == "floor" or name == "ceil":
            near = out.let("near", self._of("round", x))
            step, test = ("-", ">") if name == "floor" else ("+", "<")
            return ir.builtin("select", near, ir.binary(step, near, 1.0), ir.binary(test, near, x))
        if name == "trunc":
            down, up = self._of("floor", x), self._of("ceil", x)
            return ir.builtin("select", down, up, ir.binary("<", x, 0.0))
        if name == "fract":
            return ir.binary("-", x, self._of("floor", x))
        whole = out.let("whole", self._of("trunc", x))
        return ir.Construct(ir.result_struct("modf", x.type), [ir.binary("-", x, whole), whole])

    def _geometry(self, out: ir.Writer, name: str, given: list[ir.Expr]) -> ir.Expr:
        a, b = given[0], given[-1]
        if name == "dot":
            products = out.let("products", ir.binary("*", a, b))
            total = components(products, 0, 1)
            for index in range(1, products.type.width):
                total = ir.binary("+", total, ir.part(products, index))
            return total
        if name == "cross":
            first = ir.binary("*", ir.Swizzle(a, "yzx"), ir.Swizzle(b, "zxy"))
            return ir.binary("-", first, ir.binary("*", ir.Swizzle(a, "zxy"), ir.Swizzle(b, "yzx")))
        if name == "length":
            is_scalar = a.type.width == 1
            return ir.builtin("abs", a) if is_scalar else self._of("sqrt", self._dot(a, a))
        if name == "distance":
            return self._of("length", ir.binary("-", a, b))
        if name == "normalize":
            return ir.binary("/", a, self._of("length", a))
        if name == "faceForward":
            is_facing = ir.binary("<", self._dot(given[1], b), 0.0)
            return ir.builtin("select", ir.Unary("-", a), a, is_facing)
        return ir.binary("-", a, ir.binary("*", ir.binary("*", self._dot(a, b), 2.0), b))

    def _dot(self, a: ir.Expr, b: ir.Expr) -> ir.Expr:
        return ir.binary("*", a, b) if a.type.width == 1 else self._of("dot", a, b)

    def _determinant(self, matrix: ir.Expr) -> ir.Expr:
        """By the cofactors of the first column."""
        size = ir.count_of(matrix.type)
        total: ir.Expr | None = None
        for row in range(size):
            letters = "xyzw"[:size].replace("xyzw"[row], "")
            rest: list[ir.Expr] = [ir.Swizzle(ir.part(matrix, i), letters) for i in range(1, size)]
            minor = rest[0]
            if size > 2:
                smaller = ir.Construct(ir.matrix(ir.F64, size - 1, size - 1), rest)
                minor = self._of("determinant", smaller)
            term = ir.binary("*", ir.part(ir.part(matrix, 0), row), minor)
            total = term if total is None else ir.binary("-" if row % 2 else "+", total, term)
        assert total is not None
        return total


def _nearest(out: ir.Writer, x: ir.Expr) -> ir.Expr:
    size = out.let("size", ir.builtin("abs", x))
    near = out.let("near", ir.binary("-", ir.binary("+", size, _WHOLE), _WHOLE))
    near.precise = True  # The sum and the difference must not cancel.
    signed = ir.builtin("select", near, ir.Unary("-", near), ir.binary("<", x, 0.0))
    has_fraction = ir.binary("&", ir.binary(">", size, 0.0), ir.binary("<", size, _WHOLE))
    return ir.builtin("select", x, signed, has_fraction)


def _root(out: ir.Writer, x: ir.Expr) -> ir.Expr:
    high = ir.part(ir.Bitcast(ir.vector(ir.U32, 2), x), 1)
    biased = ir.convert(ir.binary("&", ir.binary(">>", high, 20), 0x7FF), ir.I32)
    half = out.let("half", ir.binary(">>", ir.binary("-", biased, _BIAS), 1))
    down = out.let("down", _power_of_two(ir.Unary("-", half)))
    near = out.let("near", ir.binary("*", ir.binary("*", x, down), down))
    near.precise = True  # The product of the two powers may not be finite.
    root = out.let("root", ir.convert(ir.builtin("sqrt", ir.convert(near, ir.F32)), ir.F64))
    for _ in range(2):
        root = out.let(
            "root", ir.binary("*", ir.binary("+", root, ir.binary("/", near, root)), 0.5)
        )
    is_own_root = ir.binary("||", ir.binary("==", x, 0.0), ir.binary("==", biased, 0x7FF))
    return ir.builtin("select", ir.binary("*", root, _power_of_two(half)), x, is_own_root)


def _power_of_two(exponent: ir.Expr) -> ir.Expr:
    high = ir.binary("<<", ir.convert(ir.binary("+", exponent, _BIAS), ir.U32), 20)
    return ir.Bitcast(ir.F64, joined(ir.U32, [ir.u32(0), high]))
