"""Read GLSL through glslang, as Vulkan's or else as OpenGL's."""

from __future__ import annotations

from functools import partial

from shaderbuild import Diagnostic
from shaderbuild.plugin import ExternalBinary, ExternalCompilation, ReadRequest
from shaderbuild_compilers.glslang.request import STAGES
from shaderbuild_compilers.sources.labels import relabel
from shaderbuild_compilers.sources.texts import Texts
from shaderbuild_glsl.reader.dialect import as_vulkan
from shaderbuild_glsl.reader.opengl import compile_opengl


def read(request: ReadRequest) -> ExternalCompilation:
    texts = Texts(request.source)
    stage = _stage(request, texts)
    if stage is None:
        return ExternalCompilation(entry_points={}, compile=partial(_given, ExternalBinary(b"")))
    if vulkan := as_vulkan(request, texts, stage):
        request.warnings += vulkan.built.warnings
        binary = relabel(vulkan.built.binary, texts, vulkan.unit.paths)
    else:
        binary = compile_opengl(request, texts, stage)
    return ExternalCompilation(
        entry_points={"main": stage}, compile=partial(_given, ExternalBinary(binary))
    )


def _given(compiled: ExternalBinary, entry_point: str) -> ExternalBinary:
    return compiled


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
