"""The source options of HLSL and GLSL."""

from __future__ import annotations

import os
import re
from typing import Any

from shaderbuild.plugin import Option, suggest
from shaderbuild_compilers.dxc.options import parse_shader_model
from shaderbuild_compilers.glslang.request import STAGES

_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
_SHIFTS = {"b": 0, "t": 100, "s": 200, "u": 300}


def _entry_points(table: dict[str, Any]) -> dict[str, Any]:
    for name, stage in table.items():
        if not _NAME.fullmatch(name):
            raise ValueError(f"{name!r} is not the name of a function")
        if not isinstance(stage, str) or stage not in (*STAGES, "library"):
            hint = "; write 'fragment'" if stage == "pixel" else suggest(str(stage), STAGES)
            raise ValueError(f"'{name}' has the unknown stage {stage!r}{hint}")
    return table


def _paths(paths: list[Any]) -> list[str]:
    for path in paths:
        if not isinstance(path, str) or not path or not path.isprintable():
            raise ValueError(f"each must be a path, written with /, not {path!r}")
    return [os.path.expanduser(path).replace("\\", "/") for path in paths]


def check_defines(table: dict[str, Any]) -> dict[str, Any]:
    """A value is the rest of a `#define` line, and must not reach past it."""
    for name, value in table.items():
        if not _NAME.fullmatch(name):
            raise ValueError(f"{name!r} is not the name of a macro")
        if not isinstance(value, str | int | float):
            raise ValueError(f"'{name}' must be a string, a number, or true or false")
        if re.search(r"[\r\n\0]|\\\s*$|/\*", str(value)):
            raise ValueError(f"the value of '{name}' must be one line, with no comment")
    return table


def _shifts(table: dict[str, Any]) -> dict[str, Any]:
    for letter, shift in table.items():
        if letter not in _SHIFTS:
            raise ValueError(f"unknown register class '{letter}'; known: b, s, t, u")
        if type(shift) is not int or not 0 <= shift < 1 << 30:
            raise ValueError(f"'{letter}' must be an integer from 0 to 2^30 - 1, not {shift!r}")
    return _SHIFTS | table


_SHARED_OPTIONS = (
    Option(
        "entry_points",
        None,
        "The stage of each entry point, by its name.",
        kinds=(dict,),
        parse=_entry_points,
    ),
    Option("include_folders", [], "Where `#include` looks, in order.", parse=_paths),
    Option("defines", {}, "Macros, which a variant's outrank.", parse=check_defines),
)

GLSL_OPTIONS = (
    *_SHARED_OPTIONS,
    Option("dialect", "auto", "Whose GLSL it is.", choices=("auto", "opengl", "vulkan")),
    Option(
        "previous_stage",
        None,
        "The files that may precede this stage of OpenGL's, and that number its inputs.",
        kinds=(list,),
        parse=_paths,
    ),
)

HLSL_OPTIONS = (
    *_SHARED_OPTIONS,
    Option(
        "register_shifts",
        _SHIFTS,
        "What is added to a register of each class to give its binding.",
        parse=_shifts,
    ),
    Option(
        "shader_model",
        "6.0",
        "The lowest shader model to compile for.",
        kinds=(str, float),
        parse=parse_shader_model,
    ),
    Option("hlsl_version", 2021, "The language version.", choices=(2016, 2017, 2018, 2021)),
    Option("16bit_types", False, "Make `half` 16 bits wide, and allow the 16-bit types."),
)
