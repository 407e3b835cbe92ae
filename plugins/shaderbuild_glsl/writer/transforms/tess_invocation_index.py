"""Index a tessellation control shader's per-vertex outputs by the bare `gl_InvocationID`.

    let id = uint(gl_InvocationID); uv[id] = a   ->   uv[gl_InvocationID] = a

GLSL allows no other index in a write, not even one of the same value.
"""

from __future__ import annotations

from typing import final

from shaderbuild import ir
from shaderbuild.lowering import find_nodes, find_statements, rerooted
from shaderbuild_glsl.writer.builtin_values import PER_VERTEX
from shaderbuild_glsl.writer.target import Target
from shaderbuild_glsl.writer.transforms.block_copies import is_decorated


def run(module: ir.Module, target: Target) -> None:
    if module.entry_points[0].stage != "tess_control":
        return
    copies = _Copies(module)
    own = target.built_in("gl_InvocationID", "input", ir.I32)
    for store in find_statements(module, ir.Store):
        vertex = _vertex_of(store.place)
        if vertex is None:
            continue
        if not copies.is_copy(vertex.index, own):
            message = "GLSL can write a per-vertex output only at the index `gl_InvocationID`"
            raise module.error(message, store.pos)
        store.place = rerooted(store.place, ir.Index(vertex.base, ir.Load(own), vertex.pos), vertex)


def _vertex_of(place: ir.Expr) -> ir.Index | None:
    """The access that picks the vertex, if `place` lies in a per-vertex output."""
    while isinstance(place, (ir.Index, ir.Field, ir.Swizzle)):
        base = place.base
        if isinstance(base, ir.Variable) and isinstance(place, ir.Index):
            if base.space != "output" or is_decorated(base, "patch"):
                return None
            builtin = base.io.builtin if base.io is not None else ""
            return place if not builtin or builtin in PER_VERTEX else None
        place = base
    return None


@final
class _Copies:
    """Every value that each symbol is ever given. A pointer and its variable give each other."""

    def __init__(self, module: ir.Module) -> None:
        self.given: dict[ir.Expr, list[ir.Expr]] = {}
        for variable in module.variables:
            self._give(variable, variable.initializer)
        for bind in find_statements(module, ir.Bind):
            self._give(bind.let, bind.value)
        for declare in find_statements(module, ir.Declare):
            self._give(declare.variable, declare.value)
        for store in find_statements(module, ir.Store):
            self._give(ir.root_of(store.place), store.value)
        for call in find_nodes(module, ir.Call, ir.traits.CALL):
            for parameter, argument in zip(call.function.parameters, call.arguments, strict=True):
                self._give(parameter, argument)

    def _give(self, symbol: ir.Expr, value: ir.Expr | None) -> None:
        if value is not None:
            self.given.setdefault(symbol, []).append(value)
            if isinstance(value.type, ir.Pointer):
                self.given.setdefault(ir.root_of(value), []).append(symbol)

    def is_copy(self, index: ir.Expr, original: ir.Variable) -> bool:
        waiting = [index]
        seen: set[ir.Expr] = set()
        found = False
        while waiting:
            node = waiting.pop()
            if node in seen:
                continue
            seen.add(node)
            if isinstance(node, ir.Load):
                waiting.append(node.place)
            elif isinstance(node, (ir.Convert, ir.Bitcast)) and ir.scalar_of(node.type).is_integer:
                waiting.append(node.operand)
            elif node is original:
                found = True
            elif isinstance(node, ir.Variable) and node.space not in ("function", "private"):
                return False
            elif node in self.given:
                waiting.extend(self.given[node])
            else:
                return False
        return found
