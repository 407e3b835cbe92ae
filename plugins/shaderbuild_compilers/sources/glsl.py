"""Read GLSL through glslang, as Vulkan's or else as OpenGL's."""

from __future__ import annotations

import re
from functools import partial

from shaderbuild import Diagnostic, ShaderError
from shaderbuild.plugin import Handed, Handover, ReadRequest
from shaderbuild_compilers.glslang.request import NEEDS_SPIRV_1_4, STAGES
from shaderbuild_compilers.sources.glsl_unit import Unit, is_recent
from shaderbuild_compilers.sources.labels import relabel
from shaderbuild_compilers.sources.opengl import compile_opengl
from shaderbuild_compilers.sources.opengl_interface import read_interface
from shaderbuild_compilers.sources.texts import Texts

_ONLY_VULKAN = re.compile(
    r"layout\s*\([^)]*\b(set|push_constant|constant_id|input_attachment_index)\b"
    r"|\bgl_(Vertex|Instance)Index\b|\buniform\s+(\w+p\s+)?(sampler(Shadow)?|[iu]?texture\w+)\s"
    r"|" + NEEDS_SPIRV_1_4.pattern + r"|#\s*extension\s+GL_NV_ray_tracing\b"
)


def read(request: ReadRequest) -> Handover:
    texts = Texts(request.source)
    stage = _stage(request, texts)
    if stage is None:
        return Handover(entry_points={}, compile=partial(_given, Handed(b"")))
    dialect, binary = request.source_options["dialect"], None
    if dialect == "vulkan" or (dialect == "auto" and is_recent(request.source.text)):
        binary = _compile_vulkan(request, texts, stage, is_certain=dialect == "vulkan")
    handed = Handed(binary or compile_opengl(request, texts, stage))
    return Handover(entry_points={"main": stage}, compile=partial(_given, handed))


def _compile_vulkan(
    request: ReadRequest, texts: Texts, stage: str, is_certain: bool
) -> bytes | None:
    """None for a source that may be OpenGL's, and cannot be Vulkan's."""
    unit = Unit(request, texts, texts.name, stage, is_opengl=False)
    try:
        built = unit.build()
    except ShaderError:
        if is_certain or _ONLY_VULKAN.search(unit.code):
            raise
        return None
    if not is_certain and not _ONLY_VULKAN.search(unit.code):
        # OpenGL numbers each kind of resource apart.
        places = {(e.group, e.number) for e in read_interface(built.binary, stage, "").resources}
        if len(places) > len({binding for _, binding in places}):
            return None
    request.warnings += built.warnings
    return relabel(built.binary, texts, unit.paths)


def _given(handed: Handed, entry_point: str) -> Handed:
    return handed


def _stage(request: ReadRequest, texts: Texts) -> str | None:
    given: dict[str, str] | None = request.source_options["entry_points"]
    if given is not None:
        if given.keys() - {"main"}:
            raise texts.error("entry_points: in GLSL the one entry point is 'main'")
        if given.get("main") == "library":
            raise texts.error("entry_points: GLSL has no libraries")
        return given.get("main")
    suffix = texts.name.lower().removesuffix(".glsl").rpartition(".")[2]
    for stage, known in STAGES.items():
        if suffix == known:
            return stage
    message = (
        "its name gives no stage, so it is neither checked nor built; call it NAME.frag.glsl or "
        'the like, or set the source option entry_points = { main = "fragment" }'
    )
    request.warnings.append(Diagnostic("warning", message, request.source.path))
    return None
