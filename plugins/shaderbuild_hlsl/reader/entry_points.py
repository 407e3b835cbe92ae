"""The entry points that an HLSL file declares, by attributes or by its name."""

from __future__ import annotations

import re

from shaderbuild_compilers.dxc.arguments import PROFILES
from shaderbuild_compilers.glslang.request import STAGES

_ATTRIBUTE_STAGES = {
    "vertex": "vertex",
    "pixel": "fragment",
    "compute": "compute",
    "geometry": "geometry",
    "hull": "tess_control",
    "domain": "tess_evaluation",
    "amplification": "task",
    "mesh": "mesh",
    "raygeneration": "ray_generation",
    "intersection": "intersection",
    "anyhit": "any_hit",
    "closesthit": "closest_hit",
    "miss": "miss",
    "callable": "callable",
}
_SUFFIX_STAGES = {
    suffix: stage for stage, profile in PROFILES.items() for suffix in (profile, STAGES[stage])
}
_DIRECTIVE = re.compile(r"^[ \t]*#.*", re.MULTILINE)
_TOKEN = re.compile(r'"(?:[^"\\\n]|\\.)*"|\w+|\S')


def declared_entry_points(code: str, path: str) -> dict[str, str]:
    """Of preprocessed code: each `[shader]`, or else the name's stage, or else `[numthreads]`."""
    suffix = path.lower().rpartition("/")[2].split(".")[1:-1]
    if suffix[-1:] == ["lib"]:
        return {"library": "library"}
    marked: dict[str, str] = {}
    threaded: dict[str, str] = {}
    for name, attributes in _functions(code).items():
        if "shader" in attributes:
            stage = attributes["shader"].strip('"')
            if stage.lower() not in _ATTRIBUTE_STAGES:
                return {"library": "library"}  # Such as a work graph, whose nodes stay together.
            marked[name] = _ATTRIBUTE_STAGES[stage.lower()]
        elif "numthreads" in attributes:
            threaded[name] = "mesh" if "outputtopology" in attributes else "compute"
    if not marked and suffix and suffix[-1] in _SUFFIX_STAGES:
        return dict.fromkeys(threaded or ["main"], _SUFFIX_STAGES[suffix[-1]])
    return marked | threaded


def _functions(code: str) -> dict[str, dict[str, str]]:
    """By each global function's name, its attributes with their first arguments."""
    tokens = [*_TOKEN.findall(_DIRECTIVE.sub("", code)), "", "", ""]
    functions: dict[str, dict[str, str]] = {}
    attributes: dict[str, str] = {}
    depth = 0
    for index, token in enumerate(tokens):
        if token == "[" and depth == 0 and tokens[index + 2] == "(":
            attributes[tokens[index + 1].lower()] = tokens[index + 3]
        elif token == "(" and depth == 0 and attributes:
            functions.setdefault(tokens[index - 1], {}).update(attributes)
            attributes = {}
        elif token == ";":
            attributes = {}
        depth += (token in ("[", "(", "{")) - (token in ("]", ")", "}"))
    return functions
