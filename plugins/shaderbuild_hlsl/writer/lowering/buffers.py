"""Which buffer a place lies in, and the load of a composite from one."""

from __future__ import annotations

from collections.abc import Callable
from typing import Final, final

from shaderbuild import ir
from shaderbuild.lowering import Address, is_descriptor_array, with_element


@final
class Buffer:
    """A variable, or with `indices` one of an array of buffers."""

    def __init__(self, variable: ir.Variable, indices: list[ir.Expr]) -> None:
        self.variable: Final = variable
        self.indices: Final = indices

    def whole(self) -> ir.Expr:
        whole: ir.Expr = self.variable
        for index in self.indices:
            whole = ir.Index(whole, index)
        return whole

    def passed_with(self, arguments: dict[str, ir.Expr]) -> dict[str, ir.Expr]:
        """The arguments of a function that accesses it: these, and then the indices."""
        for number, index in enumerate(self.indices):
            arguments[f"element{number or ''}"] = index
        return arguments

    def received(self, parameters: list[ir.Expr]) -> Buffer:
        """This buffer as that function's body names it."""
        return Buffer(self.variable, parameters[len(parameters) - len(self.indices) :])


def buffer_of(place: ir.Expr, variable: ir.Variable, mapper: ir.Mapper) -> Buffer:
    """`variable` stands for the root of `place`. Indices are passed through `mapper`."""
    indices: list[ir.Expr] = []
    while "descriptors" in variable.decorations and isinstance(
        place, ir.Index | ir.Field | ir.Swizzle
    ):
        if isinstance(place, ir.Index) and is_descriptor_array(place.base):
            indices.insert(0, ir.convert(mapper.expression(place.index), ir.U32))
        place = place.base
    return Buffer(variable, indices)


def arrayed_like(variable: ir.Variable, element: ir.Type) -> ir.Type:
    """`element`, in the arrays that an array of buffers holds its block in."""
    return (
        with_element(variable.store, element) if "descriptors" in variable.decorations else element
    )


def load_by_parts(
    out: ir.Writer, type: ir.Type, address: Address, load: Callable[[Address, ir.Type], ir.Expr]
) -> ir.Expr:
    value = out.var("value", type)
    if isinstance(type, ir.Array):
        index, body = out.for_range(0, type.count)
        body.store(ir.Index(value, index), load(address.element(type, index), type.element))
    else:
        for number in range(ir.count_of(type)):
            part = load(address.part(type, number), ir.part_of(type, number))
            out.store(ir.part(value, number), part)
    return ir.Load(value)
