"""A run's outputs as NumPy arrays, and NumPy's structured arrays as a test's values."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from shaderbuild.plugin import TEXTURE_FORMATS, Texture
from shaderbuild.testing.comparison import BufferOutput
from shaderbuild.testing.reading.elements import array_of, element_name, reach
from shaderbuild.testing.scenario import Scenario
from shaderbuild.testing.texels import decode, without_idle_axes
from shaderbuild.testing.values import SCALARS, Layout, Type, is_scalar

_EXTENTS = ("size", "picture_size")


def output_arrays(scenario: Scenario, outputs: Mapping[str, bytes]) -> dict[str, Any]:
    """By name. An array of resources is also a list, with None for what was not read back."""
    arrays: dict[str, Any] = {
        name: output_array(scenario, name, data) for name, data in outputs.items()
    }
    bound = {name for step in scenario.steps for name in step.reference.bindings.values()}
    for array in sorted({array_of(name) for name in bound.intersection(outputs)} - arrays.keys()):
        names = (element_name(array, index) for index in range(reach(array, bound)))
        arrays[array] = [arrays.get(name) for name in names]
    return arrays


def output_array(scenario: Scenario, name: str, data: bytes) -> NDArray[Any]:
    """A struct has fields by name, and a matrix's first axis is its columns.

    A texture has the axes row, column and channel, after one for its layers if it has several.
    """
    resource, output = scenario.resources[name], scenario.outputs[name]
    if isinstance(resource, Texture):
        format = TEXTURE_FORMATS[resource.format]
        texels = decode(format, data, resource.size, SCALARS[format.scalar].format)
        return without_idle_axes(texels, resource)
    assert isinstance(output, BufferOutput)
    return _read(output.layout, output.layout.type, data, 0, (), ())


def plain_keys(keys: Mapping[str, Any]) -> dict[str, Any]:
    """A test's keys, in which only the numbers of resources stay NumPy arrays."""
    return {
        key: _with_arrays(value) if key in ("inputs", "expect") else plain_value(value)
        for key, value in keys.items()
    }


def _with_arrays(value: object, is_resource: bool = False) -> Any:
    """An array may hold a texture's `values`, which as lists would be many times as large."""
    if isinstance(value, np.ndarray) and value.ndim and not value.dtype.names:
        return value
    if isinstance(value, dict):
        return {
            key: plain_value(each) if is_resource and key in _EXTENTS else _with_arrays(each, True)
            for key, each in value.items()
        }
    if isinstance(value, list | tuple):
        return [_with_arrays(each, True) for each in value]
    return plain_value(value)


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
