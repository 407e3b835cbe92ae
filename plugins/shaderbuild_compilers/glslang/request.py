"""What one run of glslang is asked to do, whether it is the library or the executable."""

from __future__ import annotations

import re
from dataclasses import dataclass

NEEDS_SPIRV_1_4 = re.compile(r"#\s*extension\s+GL_EXT_(ray_tracing|ray_query|mesh_shader)\b")

STAGES = {
    "vertex": "vert",
    "tess_control": "tesc",
    "tess_evaluation": "tese",
    "geometry": "geom",
    "fragment": "frag",
    "compute": "comp",
    "ray_generation": "rgen",
    "intersection": "rint",
    "any_hit": "rahit",
    "closest_hit": "rchit",
    "miss": "rmiss",
    "callable": "rcall",
    "task": "task",
    "mesh": "mesh",
}
"""Each stage's file suffix, in the order of glslang's numbers for them."""


@dataclass(frozen=True, kw_only=True)
class Request:
    """`vulkan` is Vulkan's minor version, or None for OpenGL. `spirv` is SPIR-V's.

    `relaxed` admits OpenGL's forms, and adds the syntax tree to the log.
    """

    code: str
    stage: str
    vulkan: int | None = None
    spirv: int = 0
    generate: bool = False
    optimize: bool = False
    debug: bool = False
    relaxed: bool = False
