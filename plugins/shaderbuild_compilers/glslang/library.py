"""glslang's C interface. It builds its tables of built-ins once, not once for each shader."""

from __future__ import annotations

import ctypes
from ctypes import c_bool, c_char_p, c_int, c_size_t, c_void_p
from pathlib import Path
from typing import Any

from shaderbuild import ToolError
from shaderbuild_compilers.glslang.request import STAGES, Request

_SPIRV_AND_VULKAN_RULES = 1 << 3 | 1 << 4
_DEBUG_INFO = 1 << 10
_SYNTAX_TREE = 1 << 2
_RELAXED_AND_UNNUMBERED = 7
_NO_PROFILE = 1
_SOURCE_NAME = b"shader"


class _Input(ctypes.Structure):
    _fields_ = (
        *((name, c_int) for name in "language stage client api target spirv".split()),
        ("code", c_char_p),
        *((name, c_int) for name in "version profile force forward messages".split()),
        ("resource", c_void_p),
        ("callbacks", c_void_p * 3),
        ("callbacks_context", c_void_p),
    )


class _Options(ctypes.Structure):
    _fields_ = (
        *((name, c_bool) for name in "debug strip no_optimizer for_size".split()),
        # Later releases add fields, each of which is off when it is zero.
        ("rest", ctypes.c_byte * 124),
    )


_POINTER = [c_void_p]
_SIGNATURES: dict[str, tuple[Any, list[Any]]] = {
    "initialize_process": (c_int, []),
    "shader_create": (c_void_p, _POINTER),
    "shader_delete": (None, _POINTER),
    "shader_set_preprocessed_code": (None, [c_void_p, c_char_p]),
    "shader_parse": (c_int, _POINTER * 2),
    "shader_get_info_log": (c_char_p, _POINTER),
    "shader_get_info_debug_log": (c_char_p, _POINTER),
    "shader_set_options": (None, [c_void_p, c_int]),
    "program_create": (c_void_p, []),
    "program_delete": (None, _POINTER),
    "program_add_shader": (None, _POINTER * 2),
    "program_link": (c_int, [c_void_p, c_int]),
    "program_get_info_log": (c_char_p, _POINTER),
    "program_set_source_file": (None, [c_void_p, c_int, c_char_p]),
    "program_add_source_text": (None, [c_void_p, c_int, c_char_p, c_size_t]),
    "program_SPIRV_generate_with_options": (None, [c_void_p, c_int, c_void_p]),
    "program_SPIRV_get_size": (c_size_t, _POINTER),
    "program_SPIRV_get_ptr": (c_void_p, _POINTER),
    "program_SPIRV_get_messages": (c_char_p, _POINTER),
}


class Library:
    def __init__(self, path: Path) -> None:
        limits = path.with_name(path.name.replace("glslang", "glslang-default-resource-limits", 1))
        self._c: dict[str, Any] = {}
        try:
            library = ctypes.CDLL(str(path))
            for name, (result, parameters) in _SIGNATURES.items():
                function = self._c[name] = getattr(library, "glslang_" + name)
                function.restype, function.argtypes = result, parameters
            default_resource = ctypes.CDLL(str(limits)).glslang_default_resource
        except (OSError, AttributeError) as error:
            raise ToolError(f"cannot load glslang from {path}: {error}") from None
        default_resource.restype = c_void_p
        self._resource = default_resource()
        self._c["initialize_process"]()

    def run(self, request: Request) -> tuple[bytes | None, str]:
        """The SPIR-V (empty if none was asked for, None for an error) and the log."""
        c, code = self._c, request.code.encode("utf-8", "replace")
        stage = list(STAGES).index(request.stage)
        given = _Input(language=1, stage=stage, code=code, version=100, profile=_NO_PROFILE)
        given.resource = self._resource
        if request.vulkan is not None:
            given.client, given.api = 1, 1 << 22 | request.vulkan << 12
            given.target, given.spirv = 1, 1 << 16 | request.spirv << 8
            given.messages = _SPIRV_AND_VULKAN_RULES | (_DEBUG_INFO if request.debug else 0)
            given.messages |= _SYNTAX_TREE if request.relaxed else 0
        shader, program = c["shader_create"](ctypes.byref(given)), c["program_create"]()
        try:
            if request.relaxed:
                c["shader_set_options"](shader, _RELAXED_AND_UNNUMBERED)
            # The parser has a preprocessor of its own, so no separate pass is needed.
            c["shader_set_preprocessed_code"](shader, code)
            parsed = c["shader_parse"](shader, ctypes.byref(given))
            log = _text(c["shader_get_info_log"](shader))
            if not parsed:
                return None, log
            log += _text(c["shader_get_info_debug_log"](shader))
            c["program_add_shader"](program, shader)
            linked = c["program_link"](program, given.messages)
            log += _text(c["program_get_info_log"](program))
            if not linked or not request.generate:
                return b"" if linked else None, log
            if request.debug:
                c["program_set_source_file"](program, stage, _SOURCE_NAME)
                c["program_add_source_text"](program, stage, code, len(code))
            options = _Options(debug=request.debug, no_optimizer=not request.optimize)
            options.for_size = request.optimize
            c["program_SPIRV_generate_with_options"](program, stage, ctypes.byref(options))
            size = c["program_SPIRV_get_size"](program) * 4
            binary = ctypes.string_at(c["program_SPIRV_get_ptr"](program), size)
            return binary, log + _text(c["program_SPIRV_get_messages"](program))
        finally:
            c["program_delete"](program)
            c["shader_delete"](shader)


def _text(log: bytes | None) -> str:
    return (log or b"").decode("utf-8", "replace")
