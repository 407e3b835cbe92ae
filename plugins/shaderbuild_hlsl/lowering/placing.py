"""Which registers a resource takes, and where the options want it."""

from __future__ import annotations

from typing import Any, Final

from shaderbuild import ir
from shaderbuild.plugin import Context

_ALL_REGISTERS: Final = 1 << 32


def class_of(variable: ir.Variable, context: Context) -> str:
    store = ir.innermost(variable.store)
    if variable.space == "uniform":
        return "b"
    if isinstance(store, ir.Sampler):
        return "s"
    if isinstance(store, ir.Texture):
        is_view = store.kind == "storage" and (context.options["vulkan"] or store.access != "read")
        return "u" if is_view else "t"
    return "t" if variable.access == "read" else "u"


def count_of(variable: ir.Variable) -> int:
    """An array takes a register for each element, and with no fixed length all that follow."""
    count, store = 1, variable.store
    while isinstance(store, ir.Array) and "descriptors" in variable.notes:
        count, store = count * (store.count or _ALL_REGISTERS), store.element
    return count


def move_of(variable: ir.Variable, context: Context) -> Any:
    """The entry of the option `bindings` that applies, or None. One by name comes first."""
    found = None
    for move in context.options["bindings"]:
        if move.get("name") == variable.name:
            return move
        if move.get("group") == variable.group and move["binding"] == variable.binding:
            found = move
    return found
