"""A test's resources. Each is made by the first pass that names it, and shared with later ones."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from math import prod
from typing import Any

import numpy as np

from shaderbuild.errors import UsageError
from shaderbuild.plugin import Buffer, ExternalTexture, Program, Resource, Sampler, Texture
from shaderbuild.tables import Table
from shaderbuild.testing.reading.buffers import BufferValue
from shaderbuild.testing.reading.elements import (
    ELEMENT_LIMIT,
    ElementTable,
    array_of,
    element_name,
    reach,
)
from shaderbuild.testing.reading.external import read_external
from shaderbuild.testing.reading.folders import Folder
from shaderbuild.testing.reading.texel_values import show_size
from shaderbuild.testing.reading.textures import Need, read_sampler, read_texture
from shaderbuild.testing.texels import Size
from shaderbuild.testing.values import Layout

_UNSUPPLIED = {
    "acceleration_structure": "an acceleration structure",
    "rect": "a rectangle texture",
}
"""By a binding's kind, or by a texture's dimension."""
_EXAMPLE = '{ generate = "checker" }'


class Resources:
    """`layouts` has each buffer's, and `written` names what a pass may change."""

    def __init__(self, test: Table, folder: Folder, raw_words: int) -> None:
        self.inputs, self.expect, self.compare, self._lengths = (
            ElementTable(test.table(key)) for key in ("inputs", "expect", "compare", "lengths")
        )
        self.folder, self._raw_words = folder, raw_words
        self.made: dict[str, Resource] = {}
        self.layouts: dict[str, Layout] = {}
        self.written: list[str] = []
        self._immediates: set[str] = set()
        self._used: set[str] = set()
        self._unbounded: set[str] = set()

    def bind(
        self, table: Table, programs: Sequence[Program], grid: Size
    ) -> tuple[dict[str, str], bytes]:
        """A pass's bindings and immediate data. `grid` is its invocations, or its pixels."""
        reflections = [_with_samplers(program.reflection) for program in programs]
        variables = [
            each for r in reflections for each in (*r["bindings"], r["immediates"]) if each
        ]
        renamed = ElementTable(table.table("bind"))
        names = {each["name"] for each in variables}
        elements = [key for key in renamed if array_of(key) in names]
        renamed.allow(names.union(elements), "the shader does not use")
        self._used |= names
        bindings: dict[str, str] = {}
        immediates = b""
        for reflection in reflections:
            refuse_unsupplied(reflection)
            for binding in reflection["bindings"]:
                if "count" in binding:
                    own = self._elements(binding, renamed, bindings)
                else:
                    own = {binding["name"]: renamed.text(binding["name"], binding["name"])}
                bindings |= own
                for name in dict.fromkeys(own.values()):
                    self._provide(name, binding, reflection["structs"], grid)
                    if binding["access"] != "read":
                        self.mark_written(name)
            if variable := reflection["immediates"]:
                name = renamed.text(variable["name"], variable["name"])
                self._immediates.add(name)
                data = self._content(name, Layout(variable["type"], reflection["structs"]), 1)[1]
                # The stages share one block, of which each may declare only the start.
                if not (data.startswith(immediates) or immediates.startswith(data)):
                    raise UsageError(f"the two stages have different immediate data in '{name}'")
                immediates = max(immediates, data, key=len)
        renamed.allow(names.union(bindings), "the shader does not use")
        return bindings, immediates

    def texture(self, name: str, need: Need) -> Texture:
        if name not in self.made:
            try:
                self.made[name] = read_texture(self.inputs, name, need, self.folder)
            except MemoryError:
                raise UsageError(f"there is not enough memory for the texture '{name}'") from None
        texture = self.made[name]
        if not isinstance(texture, Texture):
            raise _clash(name, need.title, "it is not a texture")
        if problem := need.problem_with(texture):
            raise _clash(name, need.title, problem)
        return texture

    def add(self, purpose: str, resource: Resource) -> str:
        """Keep a resource that a test cannot name, and give its name."""
        name = f"<{purpose} {len(self.made)}>"
        self.made[name] = resource
        return name

    def mark_written(self, name: str) -> None:
        if name not in self.written:
            self.written.append(name)

    def check_names(self, declared: Iterable[str]) -> None:
        """What the sources have `declared` may be given, even if no pass of this test uses it.

        Those names may cost a compilation, so they are asked for only when a key needs them.
        """
        names = {name for name in self.made if not name.startswith("<")} | self._immediates
        sized = {name for name, layout in self.layouts.items() if layout.runtime_array}
        sized |= self._unbounded
        others = (set(self.inputs) - names) | (set(self._lengths) - sized)
        idle = set(declared) - self._used - names if others else set()
        # An array has elements, a struct may hold resources, and a texture may carry a sampler.
        wholes = {key: (array_of(key), *key.split(".")[:1]) for key in others - self._used - names}
        idle |= {
            key
            for key, found in wholes.items()
            if any(each.removesuffix("_sampler") in idle or each in idle for each in found)
        }
        self.inputs.allow(names | idle, "the shader does not use")
        self._lengths.allow(
            idle | sized,
            "there is no buffer with a runtime-sized array, nor an unbounded array, called",
        )

    def _elements(
        self, binding: Mapping[str, Any], renamed: ElementTable, bound: Mapping[str, str]
    ) -> dict[str, str]:
        """The resource of each element of an array. `bound` has the pass's earlier bindings."""
        own = array = binding["name"]
        if isinstance(renamed.data.get(own), str):
            array = renamed.text(own)
        else:
            renamed.spread(own)
            if own in renamed.shared:
                raise renamed.error(own, "expected an array's name, or a list of resources")
        if array in self.made:
            raise _clash(array, f"the array '{own}'", "it is not an array")
        tables = (self.inputs, self.expect, self.compare)
        for table in tables:
            table.spread(array)
        if isinstance(self.expect.shared.get(array), str):
            raise self.expect.error(array, "each element needs a file of its own; give a list")
        length = binding["count"]
        if length is None and "of" in binding:
            length = reach(binding["of"], bound)
        elif length is None:
            self._unbounded.add(array)
            given = max(reach(array, (*self.inputs, *self.expect, *self.made)), reach(own, renamed))
            length = self._lengths.integer(array, given or 1, 1)
        if length > ELEMENT_LIMIT:
            raise UsageError(f"'{own}' has {length:,} elements; the limit is {ELEMENT_LIMIT:,}")
        for table in tables:
            table.fill(array, length)
        keys = [element_name(own, index) for index in range(length)]
        found = {key: renamed.text(key, element_name(array, n)) for n, key in enumerate(keys)}
        left_out = [
            key
            for key, name in found.items()
            if all(name not in each for each in (self.made, self.inputs, self._lengths))
            and key not in renamed
        ]
        if len(left_out) == length and _needs_input(binding):
            raise self._missing(array, f"an array of {binding['type']['name']}", f"[{_EXAMPLE}]")
        # A bindless array may be very long, so the elements that stay zeros are one resource.
        return found | dict.fromkeys(left_out if binding["access"] == "read" else (), f"<{array}>")

    def _missing(self, name: str, what: str, example: str) -> UsageError:
        return UsageError(f"'{self.inputs.key(name)}' is missing; it is {what}, such as {example}")

    def _provide(
        self, name: str, binding: Mapping[str, Any], structs: Mapping[str, Any], grid: Size
    ) -> None:
        kind, type = binding["kind"], binding["type"]
        if kind.endswith("buffer"):
            layout = Layout(type, structs)
            if name not in self.made:
                self.layouts[name], data = self._content(name, layout, prod(grid))
                self.made[name] = Buffer(data)
            buffer = self.made[name]
            if not isinstance(buffer, Buffer):
                raise _clash(name, type["name"], "it is not a buffer")
            if len(buffer.data) < layout.size:
                raise _clash(name, type["name"], f"it has only {len(buffer.data)} bytes")
        elif kind.endswith("sampler"):
            if name not in self.made:
                self.made[name] = read_sampler(self.inputs, name, type["comparison"])
            sampler = self.made[name]
            if not isinstance(sampler, Sampler) or bool(sampler.compare) != type["comparison"]:
                raise _clash(name, type["name"], "it is not one")
        else:
            is_given = name in self.made or name in self.inputs or name.startswith("<")
            if _needs_input(binding) and not is_given:
                example = f'"image.png" or {_EXAMPLE}'
                raise self._missing(name, f"a {type['name']}", example)
            if type["dimension"] == "buffer":
                # As for any buffer, the expected values may be the first few.
                expected = self.expect.data.get(name)
                length = len(expected) if isinstance(expected, list | np.ndarray) else 0
                self.texture(name, _need(kind, type, (max(prod(grid), length), 1, 1)))
            elif kind == "subpass_texture":
                width, height, _ = size = self.texture(name, _need(kind, type, grid)).size
                if width < grid[0] or height < grid[1]:
                    sizes = f"is {show_size(size)}, but the draw's 'size' is {show_size(grid)}"
                    raise UsageError(f"the subpass input '{name}' {sizes}")
            elif kind != "external_texture":
                self.texture(name, _need(kind, type, grid))
            elif name not in self.made:
                texture, planes = read_external(self.inputs, name, self.folder)
                self.made[name] = replace(texture, planes=[self.add("plane", p) for p in planes])
            elif not isinstance(self.made[name], ExternalTexture):
                raise _clash(name, type["name"], "it is not one")

    def _content(self, name: str, layout: Layout, invocations: int) -> tuple[Layout, bytes]:
        """A runtime-sized array's length is that in `lengths`, or else what the values reach."""
        given = BufferValue(self.inputs, name, self.folder, layout) if name in self.inputs else None
        if layout.runtime_array:
            length = given.length if given else 0
            if not length and name in self.expect and not isinstance(self.expect.data[name], str):
                # The values may be the first few, and a buffer that is too short would be overrun.
                length = BufferValue(self.expect, name, self.folder, layout).length
                length = max(length, invocations)
            if name not in self.expect and "ByteAddressBuffer" in layout.type["name"]:
                invocations *= self._raw_words
            layout = layout.with_length(self._lengths.integer(name, length or invocations, 1))
        return layout, given.data(layout) if given else layout.zeros(name)


def refuse_unsupplied(reflection: Mapping[str, Any]) -> None:
    """Raises UsageError for a binding of a kind that a job cannot hold."""
    for each in reflection["bindings"]:
        what = _UNSUPPLIED.get(each["kind"]) or _UNSUPPLIED.get(each["type"].get("dimension"))
        if what:
            raise UsageError(f"a test cannot supply {what}, which '{each['name']}' is")


def _needs_input(binding: Mapping[str, Any]) -> bool:
    """Whether it is a texture that is only read, which as zeros would test little."""
    kind: str = binding["kind"]
    is_image = kind.endswith("texture") and binding["type"]["dimension"] != "buffer"
    return is_image and kind != "storage_texture"


def _with_samplers(reflection: Mapping[str, Any]) -> Mapping[str, Any]:
    """A test gives the sampler that the texture NAME carries as `NAME_sampler`."""
    samplers = [
        {
            "name": f"{each['name']}_sampler",
            "kind": "sampler",
            "access": "read",
            "type": {"name": "sampler", "comparison": each["kind"] == "depth_texture"},
            "of": each["name"],
            **{key: each[key] for key in ("count",) if key in each},
        }
        for each in reflection["bindings"]
        if each.get("combined")
    ]
    return {**reflection, "bindings": [*reflection["bindings"], *samplers]}


def _need(kind: str, type: Mapping[str, Any], grid: Size) -> Need:
    axes = {"buffer": 1, "1d": 1, "2d": 2 + type["arrayed"]}.get(type["dimension"], 3)
    fits_pass = kind in ("storage_texture", "subpass_texture") or type["dimension"] == "buffer"
    x, y, z = (*grid[:axes], 1, 1)[:3]
    return Need(
        title=type["name"],
        dimension=type["dimension"],
        arrayed=type["arrayed"],
        scalar=type["scalar"],
        depth=kind == "depth_texture",
        multisampled=type["multisampled"],
        format=type.get("format", ""),
        usual_size=(x, y, z) if fits_pass else None,
    )


def _clash(name: str, wanted: str, problem: str) -> UsageError:
    advice = "`bind` gives a binding another resource"
    return UsageError(f"the resource '{name}' cannot serve as {wanted}: {problem}; {advice}")
