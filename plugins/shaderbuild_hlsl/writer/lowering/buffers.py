"""Which buffer a place lies in, and the functions that access one."""

from __future__ import annotations

from collections.abc import Callable
from typing import Final, final

from shaderbuild import ir
from shaderbuild.lowering import (
    Address,
    Body,
    Lowering,
    each_part,
    is_descriptor_array,
    part_at,
    with_element,
)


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

    def call(
        self,
        rewriter: Lowering,
        name: str,
        arguments: dict[str, ir.Expr],
        body: Body,
        variant: object,
    ) -> ir.Expr:
        """As `Lowering.call`, which is also passed the indices. `body` takes the buffer second."""
        count = len(arguments)
        for number, index in enumerate(self.indices):
            arguments[f"element{number or ''}"] = index

        def received(out: ir.Writer, *given: ir.Expr) -> ir.Expr | None:
            return body(out, Buffer(self.variable, list(given[count:])), *given[:count])

        return rewriter.call(name, arguments, received, -1, (self.variable, variant))


def buffer_of(place: ir.Expr, variable: ir.Variable, mapper: ir.Mapper) -> Buffer:
    """`variable` stands for the root of `place`. Indices are passed through `mapper`."""
    indices: list[ir.Expr] = []
    is_array = "descriptors" in variable.decorations
    while is_array and isinstance(place, (ir.Index, ir.Field, ir.Swizzle)):
        if isinstance(place, ir.Index) and is_descriptor_array(place.base):
            indices.insert(0, ir.convert(mapper.expression(place.index), ir.U32))
        place = place.base
    return Buffer(variable, indices)


def arrayed_like(variable: ir.Variable, element: ir.Type) -> ir.Type:
    """`element`, in the arrays that an array of buffers holds its block in."""
    is_array = "descriptors" in variable.decorations
    return with_element(variable.store, element) if is_array else element


def load_by_parts(
    out: ir.Writer, type: ir.Type, address: Address, load: Callable[[Address, ir.Type], ir.Expr]
) -> ir.Expr:
    value = out.var("value", type)
    for body, index in each_part(out, type):
        place = part_at(value, index)
        body.store(place, load(address.element(type, index), ir.store_of(place.type)))
    return ir.Load(value)
