"""Hold 8- and 16-bit integers in 32 bits, for a target that has no others.

Each value stays in its own type's range, so whatever can leave that range is wrapped back.

    u16: a + b   ->   (a + b) & 65535u          i8: -a   ->   (-a << 24u) >> 24u

One in a buffer is refused, since widening it would move the buffer's other members.
"""

from __future__ import annotations

from typing import Final, final

from shaderbuild import ir
from shaderbuild.lowering import Retyping, component, recast, with_element
from shaderbuild.plugin import Context

_SMALL: Final = ir.traits.INT8 | ir.traits.INT16
_WRAPPING: Final = ("+", "-", "*", "/", "<<")
_HALVES: Final = ir.vector(ir.F16, 2)


def run(module: ir.Module, context: Context) -> None:
    if not ir.module_traits(module) & _SMALL:
        return
    for variable in module.variables:
        if variable.traits & _SMALL and variable.space not in ("private", "workgroup"):
            lacks = f"the {context.target.upper()} back end has no 8- or 16-bit integers"
            raise module.error(f"{lacks} in a buffer, which '{variable.name}' holds", variable.pos)
    _Widening(module).run()


def _array(old: ir.Array, element: ir.Type) -> ir.Type:
    return old if element is old.element else with_element(old, ir.innermost(element))


def _is_small(scalar: ir.Scalar | None) -> bool:
    return scalar is not None and bool(scalar.traits & _SMALL)


def _wide(scalar: ir.Scalar) -> ir.Scalar:
    return ir.scalar_type(scalar.kind, 4) if _is_small(scalar) else scalar


def _wrapped(value: ir.Expr, scalar: ir.Scalar | None) -> ir.Expr:
    """The low bits of a widened `value`, as `scalar` understands them."""
    if scalar is None or not _is_small(scalar):
        return value
    if scalar.lowest == 0:
        return ir.binary("&", value, scalar.highest)
    spare = 32 - scalar.size * 8
    return ir.binary(">>", ir.binary("<<", value, spare), spare)


@final
class _Widening(Retyping):
    def __init__(self, module: ir.Module) -> None:
        super().__init__(module, _array)
        self.interest |= _SMALL

    def type(self, type: ir.Type) -> ir.Type:
        scalar = type.scalar
        if scalar is not None and _is_small(scalar):
            return ir.with_scalar(type, _wide(scalar))
        return super().type(type)

    def enter(self, node: ir.Expr) -> ir.Expr | None:
        scalar = node.type.scalar
        if not node.traits & _SMALL:
            return super().enter(node)
        if isinstance(node, ir.Constant):
            return ir.Constant(self.type(node.type), node.value, node.pos, node.name)
        if isinstance(node, ir.Unary) or (isinstance(node, ir.Binary) and node.op in _WRAPPING):
            return _wrapped(node.map(self), scalar)
        if isinstance(node, ir.Convert):
            target = _wide(ir.scalar_of(node.type))
            return _wrapped(ir.convert(self.expression(node.operand), target), scalar)
        if isinstance(node, ir.Bitcast) and (
            _is_small(scalar) or node.operand.type.traits & _SMALL
        ):
            return self._bitcast(node)
        if isinstance(node, ir.Builtin) and any(a.type.traits & _SMALL for a in node.arguments):
            if node.overload.traits & (ir.traits.BITS | ir.traits.ATOMIC | ir.traits.EXTENDED):
                message = f"`{node.name}` of an 8- or 16-bit integer cannot be widened to 32 bits"
                raise self.module.error(message, node.pos)
            call = ir.builtin(node.name, *self.expressions(node.arguments), pos=node.pos)
            if node.name in ("min", "max", "clamp", "select") or not _is_small(scalar):
                return call
            return _wrapped(self.out.let("wide", call), scalar)
        return super().enter(node)

    def _bitcast(self, node: ir.Bitcast) -> ir.Expr:
        old, new = ir.scalar_of(node.operand.type), ir.scalar_of(node.type)
        value = self.expression(node.operand)
        if old.size == new.size and old.is_integer and new.is_integer:
            return _wrapped(recast(value, _wide(new)), new)
        if old.size > 4 or new.size > 4 or self.function is None:
            message = f"this cast of {node.operand.type.name} to {node.type.name} cannot be widened"
            raise self.module.error(message, node.pos)
        value, width = self.out.keep(value, "bits"), node.operand.type.width
        given = [_bits_of(component(value, i), old) for i in range(width)]
        parts: list[ir.Expr] = []
        for start in range(0, node.type.size, new.size):
            word = given[start // old.size]
            if start % old.size:
                word = ir.binary(">>", word, start % old.size * 8)
            for offset in range(old.size, new.size, old.size):
                following = given[(start + offset) // old.size]
                word = ir.binary("|", word, ir.binary("<<", following, offset * 8))
            parts.append(_from_bits(word, new))
        return ir.Construct(self.type(node.type), parts) if len(parts) > 1 else parts[0]


def _bits_of(value: ir.Expr, scalar: ir.Scalar) -> ir.Expr:
    """A u32 with nothing above the bits of `scalar`."""
    if scalar is ir.F16:
        return ir.bitcast(ir.Construct(_HALVES, [value, ir.constant(ir.F16, 0)]), ir.U32)
    word = ir.bitcast(value, ir.U32)
    return _wrapped(word, ir.scalar_type("uint", scalar.size)) if scalar.lowest else word


def _from_bits(word: ir.Expr, scalar: ir.Scalar) -> ir.Expr:
    if scalar is ir.F16:
        return ir.part(ir.bitcast(ir.binary("&", word, 0xFFFF), _HALVES), 0)
    return _wrapped(ir.bitcast(word, _wide(scalar)), scalar)
