"""Multiply instead of calling `pow`, for a small whole exponent.

    pow(x + y, 3.0)   ->   let base = x + y;  base * base * base

Unlike `pow`, the product is also defined for a negative base.
"""

from shaderbuild import ir
from shaderbuild.plugin import Context


class SmallPowers(ir.Rewriter):
    def __init__(self, module: ir.Module, largest: int) -> None:
        super().__init__(module, ir.traits.BUILTIN)
        self.exponents = range(2, largest + 1)

    def leave(self, node: ir.Expr) -> ir.Expr:
        # Outside a function there is no place for a let.
        if self.function is None or not isinstance(node, ir.Builtin) or node.name != "pow":
            return node
        base, exponent = node.arguments
        if not isinstance(exponent, ir.Constant) or exponent.value not in self.exponents:
            return node
        product = base = self.out.keep(base, "base")
        for _ in range(int(exponent.value) - 1):
            product = ir.binary("*", product, base, node.pos)
        return product


def small_powers(module: ir.Module, context: Context) -> None:
    SmallPowers(module, context.options["largest_power"]).run()
