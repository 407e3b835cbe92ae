"""A buffer as NumPy sees it: each member of each struct is one array, over all its copies."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from shaderbuild.testing.values import SCALARS, Layout, Type, is_scalar

Numbers = NDArray[Any]


@dataclass(frozen=True)
class Field:
    """`type` is a scalar, a vector or a matrix. `offsets` has an axis for each array around it.

    A vector adds one more axis, and a matrix two. `path` joins the buffer's name and the members'.
    """

    path: str
    type: Type
    offsets: Numbers

    def read(self, data: bytes) -> Numbers:
        dtype, index = self._place
        values: Numbers = np.frombuffer(data, dtype, len(data) // dtype.itemsize)[index]
        return values

    def write(self, data: bytearray, values: Numbers) -> None:
        dtype, index = self._place
        np.frombuffer(data, dtype, len(data) // dtype.itemsize)[index] = values

    @cached_property
    def _place(self) -> tuple[np.dtype[Any], Numbers]:
        dtype = np.dtype(SCALARS[self.type["scalar"]].format)
        return dtype, self.offsets // dtype.itemsize


def fields_of(layout: Layout, name: str) -> list[Field]:
    def inside(type: Type, offsets: Numbers) -> tuple[Type, Numbers]:
        count, stride, part = layout.sequence(type)
        return part, offsets[..., None] + np.arange(count) * stride

    def walk(name: str, type: Type, offsets: Numbers) -> Iterator[Field]:
        if type["kind"] == "struct":
            for member in layout.members(type):
                yield from walk(
                    f"{name}.{member['name']}", member["type"], offsets + member["offset"]
                )
        elif type["kind"] == "array":
            yield from walk(name, *inside(type, offsets))
        else:
            part = type
            while not is_scalar(part):
                part, offsets = inside(part, offsets)
            yield Field(name, type, offsets)

    return list(walk(name, layout.type, np.zeros(1, np.int64)))
