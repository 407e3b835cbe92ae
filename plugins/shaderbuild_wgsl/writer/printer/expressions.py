"""Print expressions, with the parentheses that WGSL's partial precedence asks for."""

from __future__ import annotations

from typing import Final

from shaderbuild import ir
from shaderbuild_wgsl.writer.printer.types import TypePrinter, is_spellable

_PRODUCTS: Final = ("*", "/", "%")
_SUMS: Final = ("+", "-")
_COMPARISONS: Final = ("==", "!=", "<", "<=", ">", ">=")


def _is_open(inner: str, outer: str, is_left: bool) -> bool:
    """Whether an operation by `inner` can be an operand of `outer` as it is."""
    arithmetic = inner in _PRODUCTS or inner in _SUMS
    if outer in _PRODUCTS:
        return is_left and inner in _PRODUCTS
    if outer in _SUMS:
        return inner in _PRODUCTS or (is_left and arithmetic)
    if outer in _COMPARISONS:
        return arithmetic
    if outer == "&&" or outer == "||":
        return inner in _COMPARISONS or (is_left and inner == outer)
    return is_left and inner == outer and outer != "<<" and outer != ">>"


class ExpressionPrinter(TypePrinter):
    def value(self, node: ir.Expr, bare: bool = False) -> str:
        """With `bare`, where it stands settles the type of a number."""
        if isinstance(node.type, ir.Pointer):
            if isinstance(node, ir.Let) or isinstance(node, ir.Parameter):
                return self.name(node)
            return "&" + self.reference(node)
        if isinstance(node, ir.Load):
            return self.reference(node.place)
        if isinstance(node, ir.Constant):
            return self.constant(node, bare)
        if isinstance(node, ir.Binary):
            left = self._operand(node.left, node.op, True, node.right)
            return f"{left} {node.op} {self._operand(node.right, node.op, False, node.left)}"
        if isinstance(node, ir.Construct):
            if not is_spellable(node.type):
                return f"array({self._arguments(node.arguments, False)})"
            return f"{self.type(node.type)}({self._arguments(node.arguments, True)})"
        if isinstance(node, ir.Builtin):
            return self._builtin(node)
        if isinstance(node, ir.Call):
            name = self.namer.global_name(node.function, node.function.name)
            return f"{name}({self._arguments(node.arguments, True)})"
        if isinstance(node, ir.Unary):
            return node.op + self._primary(node.operand)
        if isinstance(node, ir.Convert):
            return f"{self.type(node.type)}({self.value(node.operand)})"
        if isinstance(node, ir.Bitcast):
            return f"bitcast<{self.type(node.type)}>({self.value(node.operand)})"
        if isinstance(node, ir.Intrinsic):
            return f"{node.name}({self._arguments(node.arguments, False)})"
        if isinstance(node, ir.Zero):
            return f"{self.type(node.type)}()"
        return self.reference(node)

    def reference(self, node: ir.Expr) -> str:
        """A place, or a symbol or an access that is a value."""
        if isinstance(node, ir.Symbol):
            is_pointer = isinstance(node.type, ir.Pointer) and not isinstance(node, ir.Variable)
            return "*" + self.name(node) if is_pointer else self.name(node)
        if isinstance(node, ir.Swizzle):
            return f"{self._primary(node.base)}.{node.letters}"
        if isinstance(node, ir.Field):
            return f"{self._primary(node.base)}.{self.members(node.struct)[node.index]}"
        if isinstance(node, ir.Index):
            return f"{self._primary(node.base)}[{self.value(node.index, True)}]"
        raise TypeError(f"WGSL cannot print a {type(node).__name__}")

    def _primary(self, node: ir.Expr) -> str:
        text = self.reference(node) if isinstance(node.type, ir.Pointer) else self.value(node)
        return f"({text})" if isinstance(node, ir.Binary) or text[0] in "*-!~" else text

    def _operand(self, node: ir.Expr, op: str, is_left: bool, other: ir.Expr) -> str:
        # A shift's count does not settle the type of what is shifted.
        shifted = is_left and (op == "<<" or op == ">>")
        text = self.value(node, not shifted and not isinstance(other, ir.Constant))
        closed = isinstance(node, ir.Binary) and not _is_open(node.op, op, is_left)
        return f"({text})" if closed else text

    def _arguments(self, nodes: list[ir.Expr], bare: bool) -> str:
        parts: list[str] = []
        for index, node in enumerate(nodes):
            text = self.value(node, bare)
            # `f(a < b, c > d)` would hold a template list.
            opens = isinstance(node, ir.Binary) and index < len(nodes) - 1 and " < " in text
            parts.append(f"({text})" if opens else text)
        return ", ".join(parts)

    def _builtin(self, node: ir.Builtin) -> str:
        if node.overload not in ir.BUILTINS.get(node.name, []):
            raise self.refuse(f"operation like {node.name}")
        if node.overload.traits & ir.traits.SUBGROUP:
            self.enabled.add("subgroups")
        return f"{node.name}({self._arguments(node.arguments, False)})"
