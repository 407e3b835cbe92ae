"""A run's outputs as NumPy arrays, and NumPy's structured arrays as a test's values."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from shaderbuild.plugin import TEXTURE_FORMATS, Texture
from shaderbuild.testing.comparison import BufferOutput
from shaderbuild.testing.scenario import Scenario
from shaderbuild.testing.texels import decode
from shaderbuild.testing.values import SCALARS, Layout, Type, is_scalar


def output_array(scenario: Scenario, name: str, data: bytes) -> NDArray[Any]:
    """A struct has fields by name, and a matrix's first axis is its columns.

    A texture has the axes row, column and channel, after one for its layers if it has several.
    """
    resource, output = scenario.resources[name], scenario.outputs[name]
    if isinstance(resource, Texture):
        format = TEXTURE_FORMATS[resource.format]
        texels = decode(format, data, resource.size).astype(SCALARS[format.scalar].format)
        return texels[0] if len(texels) == 1 else texels
    assert isinstance(output, BufferOutput)
    return _read(output.layout, output.layout.type, data, 0, (), ())


def plain_keys(keys: Mapping[str, Any]) -> dict[str, Any]:
    """A test's keys, in which only a whole resource's array of numbers stays a NumPy array."""
    plain = {}
    for key, value in keys.items():
        if key in ("inputs", "expect") and isinstance(value, dict):
            plain[key] = {
                name: each
                if isinstance(each, np.ndarray) and not each.dtype.names
                else plain_value(each)
                for name, each in value.items()
            }
        else:
            plain[key] = plain_value(value)
    return plain


def plain_value(value: object) -> Any:
    """The value with each NumPy array inside it as lists, and each structured one as tables."""
    if isinstance(value, np.ndarray | np.generic) and value.dtype.names:
        structured: Any = value
        if value.ndim:
            return [plain_value(each) for each in structured]
        return {name: plain_value(structured[name]) for name in value.dtype.names}
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, dict):
        return {key: plain_value(each) for key, each in value.items()}
    return [plain_value(each) for each in value] if isinstance(value, list | tuple) else value


def _read(
    layout: Layout,
    type: Type,
    data: bytes,
    offset: int,
    shape: tuple[int, ...],
    strides: tuple[int, ...],
) -> NDArray[Any]:
    """`shape` and `strides` are those of the arrays that hold this part."""
    if is_scalar(type):
        return np.ndarray(shape, SCALARS[type["scalar"]].format, data, offset, strides).copy()
    if type["kind"] != "struct":
        count, stride, part = layout.sequence(type)
        return _read(layout, part, data, offset, (*shape, count), (*strides, stride))
    members = {
        each["name"]: _read(layout, each["type"], data, offset + each["offset"], shape, strides)
        for each in layout.members(type)
    }
    fields = [(name, each.dtype, each.shape[len(shape) :]) for name, each in members.items()]
    structured = np.empty(shape, fields)
    for name, each in members.items():
        structured[name] = each
    return structured
