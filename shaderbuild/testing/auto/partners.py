"""The WGSL of the stage that a vertex or a fragment shader is drawn with."""

from __future__ import annotations

import re
from collections.abc import Sequence

from shaderbuild.testing.auto.plausible import Chooser
from shaderbuild.testing.interfaces import located
from shaderbuild.testing.reading.varyings import (
    Varying,
    declare_varying,
    directives_for,
    varying_name,
)

CORNERS = 4
_TARGETS = 2
"""Every device has room for so many targets of four 32-bit channels."""

_COVER = """{enable}struct Varyings {{
    @builtin(position) position: vec4f,{members}
}}

// A strip of two triangles covers the target. Each corner has its own w and its own values.
@vertex
fn cover(@builtin(vertex_index) corner: u32) -> Varyings {{
    var out: Varyings;
    let place = vec2f(f32(corner & 1) * 2 - 1, f32(corner & 2) - 1);
    out.position = vec4f(place, 0.5, 1) * (1 + f32(corner) / 4);{values}
    return out;
}}
"""
_RECORD = """struct Recorded{number} {{{members}
}}

@fragment
fn record{number}({parameters}
) -> Recorded{number} {{
    return Recorded{number}({values});
}}
"""


def covering_vertex_shader(inputs: Sequence[Varying], chooser: Chooser) -> str:
    """Its entry point gives a value to each of a fragment shader's `inputs`."""
    varyings = located(inputs)
    members = values = ""
    for each in varyings:
        type, name = each["type"], varying_name(each)
        rows = chooser.values(each["name"], type, CORNERS).tolist()
        corners = (f"{type['name']}({', '.join(f'{n:.9g}' for n in row)})" for row in rows)
        members += f"\n    {declare_varying(each)},"
        values += f"\n    out.{name} = array({', '.join(corners)})[corner];"
    return _COVER.format(enable=directives_for(varyings), members=members, values=values)


def recording_fragment_shaders(outputs: Sequence[Varying]) -> tuple[str, dict[str, list[str]]]:
    """A module whose entry points write a vertex shader's `outputs` to targets, a few each.

    The targets of each entry point are given too. Output `uv` goes to `uv_out`.
    """
    varyings = [each for each in outputs if each.get("builtin") == "position"] + located(outputs)
    taken: set[str] = set()
    parts, targets = [], {}
    for number, start in enumerate(range(0, len(varyings), _TARGETS)):
        group = varyings[start : start + _TARGETS]
        names = [_target_name(each, taken) for each in group]
        members, values = "", []
        for location, (each, name) in enumerate(zip(group, names, strict=True)):
            scalar, count = f"{each['type']['scalar'][0]}32", each["type"].get("count", 1)
            value = f"vec{count}<{scalar}>" if count > 1 else scalar
            members += f"\n    @location({location}) {name}: vec4<{scalar}>,"
            values.append(f"vec4({value}({varying_name(each)}){', 0' * (4 - count)})")
        parameters = "".join(f"\n    {declare_varying(each)}," for each in group)
        parts.append(
            _RECORD.format(
                number=number, members=members, parameters=parameters, values=", ".join(values)
            )
        )
        targets[f"record{number}"] = names
    return directives_for(varyings) + "\n".join(parts), targets


def _target_name(output: Varying, taken: set[str]) -> str:
    """A WGSL identifier that is not `taken`. It joins those."""
    words = re.findall(r"[^\W_]+", output["name"]) or ["position"]
    name = "_".join([*["at"] * words[0][0].isdigit(), *words, "out"])
    while name in taken:
        name += "_"
    taken.add(name)
    return name
