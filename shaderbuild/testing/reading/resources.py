"""A test's resources. Each is made by the first pass that names it, and shared with later ones."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from math import prod
from typing import Any

from shaderbuild.errors import UsageError
from shaderbuild.plugin import Buffer, ExternalTexture, Program, Resource, Sampler, Texture
from shaderbuild.testing.reading.buffers import BufferValue
from shaderbuild.testing.reading.external import read_external
from shaderbuild.testing.reading.tables import Folder, Table
from shaderbuild.testing.reading.texel_values import Size
from shaderbuild.testing.reading.textures import Need, read_sampler, read_texture
from shaderbuild.testing.values import Layout

_UNSUPPLIED = {
    "subpass_texture": "a subpass input",
    "acceleration_structure": "an acceleration structure",
    "buffer": "a texel buffer",
    "rect": "a rectangle texture",
}
"""By a binding's kind, or by a texture's dimension."""


class Resources:
    """`layouts` has each buffer's, and `written` names what a pass may change."""

    def __init__(self, test: Table, folder: Folder) -> None:
        self.inputs, self.expect = test.table("inputs"), test.table("expect")
        self._lengths, self.folder = test.table("lengths"), folder
        self.made: dict[str, Resource] = {}
        self.layouts: dict[str, Layout] = {}
        self.written: list[str] = []
        self._immediates: set[str] = set()
        self._used: set[str] = set()

    def bind(
        self, table: Table, programs: Sequence[Program], grid: Size
    ) -> tuple[dict[str, str], bytes]:
        """A pass's bindings and immediate data. `grid` is its invocations, or its pixels."""
        reflections = [_with_samplers(program.reflection) for program in programs]
        variables = [
            each for r in reflections for each in (*r["bindings"], r["immediates"]) if each
        ]
        renamed = table.table("bind")
        renamed.allow([each["name"] for each in variables], "the shader does not use")
        self._used.update(each["name"] for each in variables)
        bindings, immediates = {}, b""
        for reflection in reflections:
            refuse_unsupplied(reflection)
            for binding in reflection["bindings"]:
                name = bindings[binding["name"]] = renamed.text(binding["name"], binding["name"])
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
        return bindings, immediates

    def texture(self, name: str, need: Need) -> Texture:
        if name not in self.made:
            self.made[name] = read_texture(self.inputs, name, need, self.folder)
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

    def check_names(self, declared: Collection[str]) -> None:
        """What the sources have `declared` may be given, even if no pass of this test uses it."""
        names = {name for name in self.made if not name.startswith("<")} | self._immediates
        idle = set(declared) - self._used - names
        self.inputs.allow(names | idle, "the shader does not use")
        sized = [name for name, layout in self.layouts.items() if layout.runtime_array]
        self._lengths.allow(
            idle.union(sized), "there is no buffer with a runtime-sized array called"
        )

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
            if kind != "storage_texture" and name not in self.made and name not in self.inputs:
                raise UsageError(
                    f"'{self.inputs.key(name)}' is missing; it is a {type['name']}, such as "
                    '"image.png" or { generate = "checker" }'
                )
            if kind != "external_texture":
                self.texture(name, _need(kind, type, grid))
            elif name not in self.made:
                texture, planes = read_external(self.inputs, name, self.folder)
                self.made[name] = replace(texture, planes=[self.add("plane", p) for p in planes])
            elif not isinstance(self.made[name], ExternalTexture):
                raise _clash(name, type["name"], "it is not one")

    def _content(self, name: str, layout: Layout, invocations: int) -> tuple[Layout, bytes]:
        """A runtime-sized array's length is the stated one, or else what the values reach."""
        given = BufferValue(self.inputs, name, self.folder, layout) if name in self.inputs else None
        if layout.runtime_array:
            length = given.length if given else 0
            if not length and name in self.expect and not isinstance(self.expect.data[name], str):
                # The values may be the first few, and a buffer that is too short would be overrun.
                length = BufferValue(self.expect, name, self.folder, layout).length
                length = max(length, invocations)
            layout = layout.with_length(self._lengths.integer(name, length or invocations, 1))
        return layout, given.data(layout) if given else layout.zeros(name)


def refuse_unsupplied(reflection: Mapping[str, Any]) -> None:
    """Raises UsageError for a binding of a kind that WGSL lacks, and so a job does too."""
    for each in reflection["bindings"]:
        what = _UNSUPPLIED.get(each["kind"]) or _UNSUPPLIED.get(each["type"].get("dimension"))
        if what or "count" in each:
            what = what or "an array of resources"
            raise UsageError(f"a test cannot supply {what}, which '{each['name']}' is")


def _with_samplers(reflection: Mapping[str, Any]) -> Mapping[str, Any]:
    """A test gives the sampler that the texture NAME carries as `NAME_sampler`."""
    samplers = [
        {
            "name": f"{each['name']}_sampler",
            "kind": "sampler",
            "access": "read",
            "type": {"name": "sampler", "comparison": each["kind"] == "depth_texture"},
        }
        for each in reflection["bindings"]
        if each.get("combined")
    ]
    return {**reflection, "bindings": [*reflection["bindings"], *samplers]}


def _need(kind: str, type: Mapping[str, Any], grid: Size) -> Need:
    axes = {"1d": 1, "2d": 2 + type["arrayed"]}.get(type["dimension"], 3)
    x, y, z = (*grid[:axes], 1, 1)[:3]
    return Need(
        title=type["name"],
        dimension=type["dimension"],
        arrayed=type["arrayed"],
        scalar=type["scalar"],
        depth=kind == "depth_texture",
        multisampled=type["multisampled"],
        format=type.get("format", ""),
        usual_size=(x, y, z) if kind == "storage_texture" else None,
    )


def _clash(name: str, wanted: str, problem: str) -> UsageError:
    advice = "`bind` gives a binding another resource"
    return UsageError(f"the resource '{name}' cannot serve as {wanted}: {problem}; {advice}")
