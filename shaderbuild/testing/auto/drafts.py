"""Draft a test of one entry point, in a test file's keys."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from math import prod
from typing import Any

from shaderbuild.errors import UsageError
from shaderbuild.testing.auto.elements import with_elements
from shaderbuild.testing.auto.partners import (
    CORNERS,
    covering_vertex_shader,
    recording_fragment_shaders,
)
from shaderbuild.testing.auto.plausible import Chooser
from shaderbuild.testing.auto.subjects import Subject
from shaderbuild.testing.interfaces import flattened, located
from shaderbuild.testing.reading.resources import refuse_unsupplied
from shaderbuild.testing.reading.textures import format_for
from shaderbuild.testing.values import Layout

Reflection = Mapping[str, Any]

_SIDE = 32
_LENGTH = 8192
"""Of a runtime-sized array: more than a product of three or four counts."""
_BUFFER_BYTES = 1 << 18
"""An array of large elements has fewer, but still one for each invocation."""
_UNTOUCHED = 0.4375
"""What a target starts from, so that a zero that is written shows. Integer ones start from 77."""
_TOLERANCE = {"absolute": 1e-4, "relative": 1e-3}
_HALF_TOLERANCE = {"absolute": 4e-3, "relative": 1e-2}


@dataclass
class Draft:
    """`layouts` are those of the inputs that are bytes. `partner` is the other stage's WGSL."""

    keys: dict[str, Any]
    layouts: dict[str, Layout] = field(default_factory=dict)
    partner: str = ""
    has_outputs: bool = True
    remarks: list[str] = field(default_factory=list)

    def with_partner_at(self, path: str) -> dict[str, Any]:
        """The keys, which are complete once the partner is in a file."""
        if not self.partner:
            return self.keys
        passes = [
            {
                key: {"shader": path, **value} if key in ("vertex", "fragment") else value
                for key, value in each.items()
            }
            for each in self.keys["pass"]
        ]
        return self.keys | {"pass": passes}


def draft_test(subject: Subject, chooser: Chooser) -> Draft:
    """Raises UsageError for an entry point that no test can run, or ShaderError."""
    assert subject.shader
    if subject.stage not in _STAGES:
        raise UsageError(f"a test cannot run the {subject.stage} stage")
    overrides = dict(subject.variant.overrides)
    for each in subject.shader.reflect(subject.entry_point, overrides)["overrides"]:
        if each["value"] is None:
            overrides[each["name"]] = chooser.override(each["name"], each["type"]["scalar"])
            # One with no value may be all that another's default was waiting for.
            again = subject.shader.reflect(subject.entry_point, overrides)["overrides"]
            if all(other["value"] is not None for other in again):
                break
    reflection = flattened(subject.shader.reflect(subject.entry_point, overrides))
    refuse_unsupplied(reflection)
    tolerance = _HALF_TOLERANCE if "f16" in reflection["features"] else _TOLERANCE
    draft = Draft(subject.keys | ({"overrides": overrides} if overrides else {}))
    draft.keys |= {"tolerance": tolerance, "inputs": {}}
    draft.has_outputs = (
        any(each.get("builtin") != "sample_mask" for each in reflection["outputs"])
        or any(each["access"] != "read" for each in reflection["bindings"])
        or bool(reflection["pixel_local"])
    )
    grid = _STAGES[subject.stage](draft, reflection, chooser)
    _add_resources(draft, reflection, chooser, grid)
    return draft


def _dispatch(draft: Draft, reflection: Reflection, chooser: Chooser) -> tuple[int, ...]:
    """Workgroups that cannot tell themselves apart would race, so then there is only one."""
    size = reflection["workgroup_size"]
    numbered = any(name.startswith(("global", "workgroup")) for name in _builtins(reflection))
    counts = [2, 1 + (size[1] > 1), 1] if numbered else [1, 1, 1]
    draft.keys |= {"entry_point": reflection["entry_point"], "dispatch": counts}
    return tuple(count * each for count, each in zip(counts, size, strict=True))


def _draw_vertices(draft: Draft, reflection: Reflection, chooser: Chooser) -> tuple[int, ...]:
    """A shader that counts its vertices may have a table of only three."""
    builtins = _builtins(reflection)
    count = 3 if "vertex_index" in builtins else 12
    draw: dict[str, Any] = {"count": count, "instances": 1 + ("instance_index" in builtins)}
    vertices = {
        each["name"]: chooser.values(each["name"], each["type"], count).tolist()
        for each in located(reflection["inputs"])
    }
    draft.partner, targets = recording_fragment_shaders(reflection["outputs"])
    draft.keys |= {
        "vertex": reflection["entry_point"],
        "size": [_SIDE, _SIDE],
        "draw": draw | ({"topology": "point-list"} if chooser.style.points else {}),
        "vertices": vertices,
        "pass": [{"fragment": {"entry_point": name}} for name in targets],
    }
    return _SIDE, _SIDE, 1


def _draw_fragments(draft: Draft, reflection: Reflection, chooser: Chooser) -> tuple[int, ...]:
    draft.partner = covering_vertex_shader(reflection["inputs"], chooser)
    keys, targets = draft.keys, dict[str, Any]()
    keys |= {
        "fragment": reflection["entry_point"],
        "size": [_SIDE, _SIDE],
        "draw": {"count": CORNERS, "topology": "triangle-strip"},
        "pass": [{"vertex": {"entry_point": "cover"}}],
    }
    for each in reflection["outputs"]:
        name = each["name"] or "color"
        if each.get("builtin") == "frag_depth":
            keys["depth"] = {"compare": "always", "texture": "depth target"}
            keys["inputs"]["depth target"] = {"fill": _UNTOUCHED}
        elif "location" in each and not each.get("blend_src"):
            targets[name] = {"texture": f"{name} target"}
            floats = each["type"]["scalar"].startswith("f")
            keys["inputs"][f"{name} target"] = {"fill": _UNTOUCHED if floats else 77}
            if any(other.get("blend_src") for other in reflection["outputs"]):
                targets[name]["blend"] = {"src": "one", "dst": "src1"}
                keys["tolerance"] = _HALF_TOLERANCE
    keys["targets"] = targets
    return _SIDE, _SIDE, 1


_STAGES = {"compute": _dispatch, "vertex": _draw_vertices, "fragment": _draw_fragments}


def _builtins(reflection: Reflection) -> set[str]:
    return {each["builtin"] for each in reflection["inputs"] if "builtin" in each}


def _add_resources(
    draft: Draft, reflection: Reflection, chooser: Chooser, grid: tuple[int, ...]
) -> None:
    inputs, bindings = draft.keys["inputs"], with_elements(reflection["bindings"])
    # Nothing says which sampler reads which texture, and only float colours may be filtered.
    filterable = not any(
        each["kind"] == "depth_texture"
        or (each["kind"] == "texture" and each["type"]["scalar"] != "f32")
        for each in bindings
    )
    for each in filter(None, [*bindings, reflection["immediates"]]):
        name, type = each["name"], each["type"]
        if type["kind"] == "sampler":
            linear = filterable or type["comparison"]
            inputs[name] = {"filter": "linear" if linear else "nearest", "address": "repeat"}
        elif type["kind"] != "texture":
            layout = Layout(type, reflection["structs"])
            if array := layout.runtime_array:
                length = min(_LENGTH, _BUFFER_BYTES // array["type"]["stride"])
                layout = layout.with_length(max(length, prod(grid)))
            draft.layouts[name], inputs[name] = layout, chooser.buffer(name, layout)
        elif type["multisampled"]:
            inputs[name] = {"size": [_SIDE, _SIDE]}
            if each["access"] == "read" and each["kind"] != "depth_texture":
                # WebGPU has no samples of four 32-bit channels.
                inputs[name]["format"] = format_for(type["scalar"], 4, 16)
            draft.remarks.append(f"the multisampled texture '{name}' held only zeros")
        else:
            inputs[name] = _texture(each, grid) | {"seed": chooser.seed_for(name)}
            if each["kind"] == "storage_texture" and not type.get("format"):
                # HLSL may store three channels, and on Vulkan a fourth is then undefined.
                floats = type["scalar"] == "f32"
                format = "rg11b10ufloat" if floats else format_for(type["scalar"], 2)
                inputs[name]["format"] = format
                draft.remarks.append(f"'{name}' states no format, and was run as {format}")


def _texture(binding: Mapping[str, Any], grid: tuple[int, ...]) -> dict[str, Any]:
    """Noise, with a texel for each invocation or pixel."""
    type, kind = binding["type"], binding["kind"]
    width, height, depth = (max(*pair) for pair in zip(grid, (_SIDE, _SIDE, 16), strict=True))
    size = {
        "buffer": [max(_LENGTH, prod(grid))],
        "1d": [width],
        "2d": [width, height, *[depth] * type["arrayed"]],
        "3d": [width, height, depth],
        "cube": [_SIDE, _SIDE, 12 if type["arrayed"] else 6],
    }[type["dimension"]]
    texture: dict[str, Any] = {"generate": "noise", "size": size}
    if kind in ("texture", "external_texture") and type["scalar"] == "f32":
        # Drivers filter 8-bit formats in coarse steps, which a rounding error can tip.
        texture["format"] = "rgba16float"
    return texture | ({"mips": True} if kind in ("texture", "depth_texture") else {})
