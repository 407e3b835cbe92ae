"""Turn atomics into GLSL's, which work on plain numbers.

atomicLoad(&a)     ->   atomicOr(a, 0u)
atomicSub(&a, v)   ->   atomicAdd(a, -v)
"""

from __future__ import annotations

from typing import Final, final

from shaderbuild import ir
from shaderbuild.plugin import Context
from shaderbuild_glsl.writer.rewriting import Pass, call
from shaderbuild_glsl.writer.target import target_of

_EFFECT: Final[int] = ir.traits.EFFECT | ir.traits.READS


def run(module: ir.Module, context: Context) -> None:
    _Atomics(target_of(module, context), ir.traits.ATOMIC).run()


@final
class _Atomics(Pass):
    def enter(self, node: ir.Expr) -> ir.Expr | None:
        """An effect is a whole value, so there is no need to look inside."""
        if not isinstance(node, ir.Builtin) or not node.name.startswith("atomic"):
            return node
        name, arguments = node.name.replace("Float", ""), node.arguments
        place = arguments[0]
        scalar = ir.scalar_of(ir.store_of(place.type))
        if scalar.is_float or scalar.size == 8:
            self.require("float_atomics" if scalar.is_float else "atomics64", node)
        if scalar.is_float and (name.endswith(("Min", "Max")) or scalar is ir.F16):
            self.require("float_atomics2", node)
        if name == "atomicLoad":
            name = "atomicAdd" if scalar.is_float else "atomicOr"
            arguments = [place, ir.constant(scalar, -0.0)]
        elif name == "atomicStore":
            name = "atomicExchange"
        elif name == "atomicSub":
            name, arguments = "atomicAdd", [place, ir.Unary("-", arguments[1])]
        elif name == "atomicCompareExchangeWeak":
            wanted = self.out.keep(arguments[1], "wanted")
            swap = call("atomicCompSwap", scalar, [place, wanted, arguments[2]], _EFFECT)
            old = self.out.let("old", swap)
            return ir.Construct(node.type, [old, ir.binary("==", old, wanted)], node.pos)
        return ir.Intrinsic(name, scalar, arguments, _EFFECT | ir.traits.ATOMIC, False, node.pos)
