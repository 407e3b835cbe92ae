"""Spell out the built-in functions that GLSL has in another form, or in no version.

    select(f, t, c)   ->   c ? t : f, or mix(f, t, c) for a vector of conditions
    countOneBits(x)   ->   uint(bitCount(x))
    modf(x)           ->   a function that fills WGSL's struct

`smoothstep` is a formula unless its edges are known to rise, since GLSL defines no other case.
Minima and maxima that must pass over a NaN are formulas too, unless `relax_nan` is set.
The functions that only some versions have are in `polyfills`, and are used from here.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Final, final

from shaderbuild import ir
from shaderbuild.plugin import Context
from shaderbuild_glsl.polyfills import Polyfills, missing_in
from shaderbuild_glsl.rewriting import Pass, call, choose, component, recast, typed_name, vector_of
from shaderbuild_glsl.target import Target, target_of

_BIT_COUNTS: Final = {
    "countOneBits": "bitCount",
    "firstLeadingBit": "findMSB",
    "firstTrailingBit": "findLSB",
}
_NAN_AWARE: Final = {"nanMin": "min", "nanMax": "max", "nanClamp": "clamp"}
_NO_DOUBLES: Final = frozenset(
    "acos acosh asin asinh atan atan2 atanh cos cosh degrees exp exp2 log log2 pow radians sin "
    "sinh tan tanh".split()
)
_SPECIAL: Final = frozenset(
    [
        *"abs all any arrayLength dot frexp modf quantizeToF16 saturate select smoothstep".split(),
        *_BIT_COUNTS,
        *_NAN_AWARE,
    ]
)


def run(module: ir.Module, context: Context) -> None:
    _Builtins(target_of(module, context)).run_with_overrides()


@final
class _Builtins(Pass):
    def __init__(self, target: Target) -> None:
        super().__init__(target, ir.traits.BUILTIN)
        self.missing = missing_in(target)

    def leave(self, node: ir.Expr) -> ir.Expr:
        if not isinstance(node, ir.Builtin):
            return node
        if node.name in self.missing:
            made = Polyfills(self).of(node)
            if made is not None:
                return made
        if node.type.traits & ir.traits.F64 and node.name in _NO_DOUBLES:
            message = f"no version of GLSL has `{node.name}` of 64-bit floats"
            raise self.module.error(message, self.place_of(node))
        return self._special(node) if node.name in _SPECIAL else node

    def _special(self, node: ir.Builtin) -> ir.Expr:
        name, arguments, type = node.name, node.arguments, node.type
        first = arguments[0]
        if name == "select":
            return self._select(node)
        if name == "saturate":
            scalar = ir.scalar_of(type)
            return call("clamp", type, [first, ir.constant(scalar, 0), ir.constant(scalar, 1)])
        if name == "dot":
            return node if ir.scalar_of(type).is_float else self._made(node, _dot)
        if name == "abs":
            return first if ir.scalar_of(type).kind == "uint" else node
        if name == "all" or name == "any":
            return first if first.type.width == 1 else node
        if name == "arrayLength":
            return recast(ir.Intrinsic("length", ir.I32, arguments, 0, True, node.pos), ir.U32)
        if name in _BIT_COUNTS:
            count = call(_BIT_COUNTS[name], ir.with_scalar(type, ir.I32), arguments)
            return recast(count, ir.scalar_of(type))
        if name == "smoothstep":
            return node if _rises(first, arguments[1]) else self._made(node, _smoothstep)
        if name == "quantizeToF16":
            self.require("half_packing", node)
            return self._made(node, _quantized)
        if name in _NAN_AWARE:
            return self._nan_aware(node)
        return self._split(node)

    def _made(
        self, node: ir.Builtin, body: Callable[[ir.Writer, list[ir.Expr]], ir.Expr]
    ) -> ir.Expr:
        return self.formula(typed_name(node), node, node.arguments, body)

    def _select(self, node: ir.Builtin) -> ir.Expr:
        otherwise, then, condition = node.arguments
        if condition.type.width == 1:
            # `?:` skips one side, and a derivative there would lack its neighbours.
            if self.target.stage == "fragment" and self.function is not None:
                then, otherwise = self._early(then), self._early(otherwise)
            return choose(condition, then, otherwise)
        is_float = ir.scalar_of(node.type).is_float
        if not self.target.legacy and (is_float or self.target.has("integer_mix")):
            return call("mix", node.type, node.arguments)
        return self._made(node, _chosen)

    def _early(self, value: ir.Expr) -> ir.Expr:
        needed = value.traits & (ir.traits.DERIVATIVE | ir.traits.CALL)
        return self.out.let("choice", value) if needed else value

    def _split(self, node: ir.Builtin) -> ir.Expr:
        name, result = node.name, node.type

        def body(out: ir.Writer, arguments: list[ir.Expr]) -> ir.Expr:
            parts = out.var("parts", result)
            effect = call(name, arguments[0].type, [arguments[0], ir.Field(parts, 1)])
            out.store(ir.Field(parts, 0), effect)
            return ir.Load(parts)

        return self._made(node, body)

    def _nan_aware(self, node: ir.Builtin) -> ir.Expr:
        name = _NAN_AWARE[node.name]
        if self.target.options["relax_nan"]:
            return call(name, node.type, node.arguments)

        def body(out: ir.Writer, arguments: list[ir.Expr]) -> ir.Expr:
            if name != "clamp":
                return _past_nan(name, arguments[0], arguments[1])
            low = out.let("low", _past_nan("max", arguments[0], arguments[1]))
            return _past_nan("min", low, arguments[2])

        return self._made(node, body)


def _rises(low: ir.Expr, high: ir.Expr) -> bool:
    if not isinstance(low, ir.Constant) or not isinstance(high, ir.Constant):
        return False
    if low.type.width == 1:
        return bool(low.value < high.value)
    return all(each < high.value[index] for index, each in enumerate(low.value))


def _dot(out: ir.Writer, arguments: list[ir.Expr]) -> ir.Expr:
    products = out.let("products", ir.binary("*", arguments[0], arguments[1]))
    total = ir.part(products, 0)
    for index in range(1, products.type.width):
        total = ir.binary("+", total, ir.part(products, index))
    return total


def _chosen(out: ir.Writer, arguments: list[ir.Expr]) -> ir.Expr:
    otherwise, then, condition = arguments
    parts = [
        choose(ir.part(condition, index), ir.part(then, index), ir.part(otherwise, index))
        for index in range(then.type.width)
    ]
    return ir.Construct(then.type, parts)


def _smoothstep(out: ir.Writer, arguments: list[ir.Expr]) -> ir.Expr:
    low, high, x = arguments
    ratio = ir.binary("/", ir.binary("-", x, low), ir.binary("-", high, low))
    t = out.let("t", ir.builtin("clamp", ratio, 0.0, 1.0))
    return ir.binary("*", ir.binary("*", t, t), ir.binary("-", 3.0, ir.binary("*", 2.0, t)))


def _quantized(out: ir.Writer, arguments: list[ir.Expr]) -> ir.Expr:
    value = arguments[0]
    parts: list[ir.Expr] = []
    for index in range(value.type.width):
        packed = ir.builtin("pack2x16float", ir.splat(component(value, index), 2))
        parts.append(ir.part(ir.builtin("unpack2x16float", packed), 0))
    return vector_of(parts)


def _past_nan(name: str, left: ir.Expr, right: ir.Expr) -> ir.Expr:
    parts: list[ir.Expr] = []
    for index in range(left.type.width):
        a, b = component(left, index), component(right, index)
        plain = choose(ir.binary("!=", b, b), a, call(name, a.type, [a, b]))
        parts.append(choose(ir.binary("!=", a, a), b, plain))
    return vector_of(parts)
