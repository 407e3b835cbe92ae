"""Compile OpenGL's GLSL, and link it to the stage before it."""

from __future__ import annotations

import re
from dataclasses import replace

from shaderbuild import Diagnostic, ShaderError
from shaderbuild.plugin import Files, ReadRequest
from shaderbuild_compilers.glslang.request import STAGES
from shaderbuild_compilers.sources.labels import relabel
from shaderbuild_compilers.sources.texts import Texts
from shaderbuild_glsl.reader.opengl_interface import (
    DEFAULT_BLOCK,
    Interface,
    Variable,
    number,
    read_interface,
    renumbered,
)
from shaderbuild_glsl.reader.source_rewrite import SUFFIX
from shaderbuild_glsl.reader.unit import Unit

_PIPELINE = ["vertex", "tess_control", "tess_evaluation", "geometry", "fragment"]
_STAGE_SUFFIX = re.compile(r"\.(vert|tesc|tese|geom|frag)(?=(\.glsl)?$)", re.IGNORECASE)
_PIXEL_ORIGIN = re.compile(r"layout\s*\([^)]*\b(origin_upper_left|pixel_center_integer)\b")
_OPTION = "the source option 'previous_stage'"


def compile_opengl(request: ReadRequest, texts: Texts, stage: str) -> bytes:
    """Raises ShaderError."""
    unit = Unit(request, texts, texts.name, stage, is_opengl=True)
    built = unit.build()
    request.warnings += built.warnings
    if found := _PIXEL_ORIGIN.search(unit.code):
        message = f"{found[1]} is dropped: gl_FragCoord follows the target's convention"
        request.warnings.append(Diagnostic("warning", message, texts.source.path))
    interface = read_interface(built.binary, stage, built.log)
    given: list[str] | None = request.source_options["previous_stage"]
    paths = _siblings(request, texts, texts.name, stage) if given is None else given
    previous = {path: _previous(request, texts, Files.normalised(path), stage) for path in paths}
    _link(texts, stage, interface, previous)
    if given is None and not paths and stage in _PIPELINE[1:]:
        if loose := [e.name for e in interface.inputs + interface.resources if not e.is_stated]:
            message = (
                f"no earlier stage of the same name lies beside it, so that stage may number "
                f"{', '.join(map(repr, loose))} in another way; set {_OPTION} to its file, or to []"
            )
            request.warnings.append(Diagnostic("warning", message, texts.source.path))

    def rename(name: str) -> str:
        if name.startswith("/*"):  # What is left of a sampler that glslang took out of a struct.
            return name.strip("/*")
        return _block_name(stage) if name == DEFAULT_BLOCK else name.replace(SUFFIX, "")

    return relabel(renumbered(built.binary, interface), texts, unit.paths, rename)


def earlier_stages(request: ReadRequest, texts: Texts, stage: str) -> list[list[tuple[str, str]]]:
    """For each file that may precede the source, the path and stage of all up to it, in order."""

    def up_to(path: str) -> list[tuple[str, str]]:
        own = _stage_of(path)
        before = _siblings(request, texts, path, own)
        return [*(up_to(before[0]) if before else ()), (path, own)]

    given: list[str] | None = request.source_options["previous_stage"]
    paths = _siblings(request, texts, texts.name, stage) if given is None else given
    normal = map(Files.normalised, paths)
    return [up_to(path) for path in normal if texts.load(request.files, path) is not None]


def _stage_of(path: str) -> str:
    found = _STAGE_SUFFIX.search(path)
    return next((s for s in _PIPELINE if found and STAGES[s] == found[1].lower()), "vertex")


def _block_name(stage: str) -> str:
    return stage.title().replace("_", "") + "Uniforms"


def _siblings(request: ReadRequest, texts: Texts, path: str, stage: str) -> list[str]:
    """The nearest earlier stage whose file differs only in its suffix, if there is one."""
    if stage in _PIPELINE and _STAGE_SUFFIX.search(path):
        for earlier in reversed(_PIPELINE[: _PIPELINE.index(stage)]):
            sibling = _STAGE_SUFFIX.sub(f".{STAGES[earlier]}", path)
            if earlier != "tess_control" or stage == "tess_evaluation":
                if texts.load(request.files, sibling) is not None:
                    return [sibling]
    return []


def _previous(request: ReadRequest, texts: Texts, path: str, later: str) -> Interface:
    """Its outputs, with the resources of all the stages so far."""
    if texts.load(request.files, path) is None:
        raise texts.error(f"{_OPTION} names {path}, which does not exist")
    stage = _stage_of(path)
    if later not in _PIPELINE[_PIPELINE.index(stage) + 1 :]:
        raise texts.error(f"{_OPTION} names {path}, but no {stage} stage precedes a {later} stage")
    try:
        built = Unit(request, texts, path, stage, is_opengl=True).build()
    except ShaderError as error:
        message = f"it takes its locations from {path}, which does not compile"
        notes = tuple(replace(each, severity="note") for each in error.diagnostics[:1])
        raise ShaderError([Diagnostic("error", message, texts.source.path, notes=notes)]) from None
    interface = read_interface(built.binary, stage, built.log)
    paths = _siblings(request, texts, path, stage)
    previous = {each: _previous(request, texts, each, stage) for each in paths}
    _link(texts, stage, interface, previous)
    interface.resources += [each for other in previous.values() for each in other.resources]
    return interface


def _link(texts: Texts, stage: str, own: Interface, previous: dict[str, Interface]) -> None:
    for each in (*own.inputs, *own.outputs, *own.resources):
        each.name = _block_name(stage) if each.name == DEFAULT_BLOCK else each.name
        each.name = each.name.replace(SUFFIX, "")
    locations: dict[str, int] = {}
    for each in own.inputs:
        for path, other in previous.items():
            match = next((output for output in other.outputs if output.name == each.name), None)
            if each.is_stated:
                if match and not match.is_stated and match.number != each.number:
                    raise texts.error(
                        f"'{each.name}' has a location here, and none in {path}; state it in both "
                        "or in neither"
                    )
                continue
            if not each.is_used and match is None:
                continue
            if match is None:
                raise texts.error(
                    f"'{each.name}' is not an output of {path}; if another file precedes this "
                    f"one, name it in {_OPTION}"
                )
            if locations.setdefault(each.name, match.number) != match.number:
                raise texts.error(
                    f"the files of {_OPTION} have '{each.name}' at different locations; give "
                    "them the same outputs"
                )
    earlier = [each for other in previous.values() for each in other.resources]
    numbers = {(each.name, each.number) for each in earlier}
    # A number can be shared only if it means this one resource in each of the earlier files.
    bindings = {
        each.name: each.number
        for each in earlier
        if sum(name == each.name for name, _ in numbers) == 1
        and not any(_clash(each, other) for other in earlier)
    }
    number(own.inputs if stage == "vertex" else _by_name(own.inputs), locations, ())
    number(own.outputs if stage == "fragment" else _by_name(own.outputs), {}, ())
    number(own.resources, bindings, earlier)
    for each in own.resources:
        for rival in earlier:
            if _clash(each, rival) and not (each.is_stated and rival.is_stated):
                raise texts.error(
                    f"'{each.name}' and an earlier stage's '{rival.name}' would both be at binding "
                    f"{each.number}; state the binding of each"
                )


def _clash(one: Variable, other: Variable) -> bool:
    return (one.group, one.number) == (other.group, other.number) and one.name != other.name


def _by_name(variables: list[Variable]) -> list[Variable]:
    return sorted(variables, key=lambda each: each.name)
