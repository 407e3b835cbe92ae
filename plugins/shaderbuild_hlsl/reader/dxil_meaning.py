"""Make DXC's SPIR-V of an HLSL source mean what its DXIL does, where that can be done soundly.

The code is the preprocessor's output. `docs/dxc.md` lists the differences that remain.
"""

from __future__ import annotations

import re
import struct

from shaderbuild_compilers.sources.spirv import DECORATE, HEADER, instructions

_POLYFILLS = {
    # The SPIR-V multiplies by the exponent.
    "lit": "float4 shaderbuild_lit(float l, float h, float m) { "
    "return float4(1, l < 0 ? 0 : l, min(l, h) < 0 ? 0 : pow(h, m), 1); }",
    # The SPIR-V evaluates the angle again after it has stored the sine.
    "sincos": " ".join(
        f"void shaderbuild_sincos({type} angle, out {type} sine, out {type} cosine) "
        "{ sine = sin(angle); cosine = cos(angle); }"
        for type in ("float", "float2", "float3", "float4")
    ),
}
_ROW_MAJOR = re.compile(r"^#pragma\s+pack_matrix\s*\(\s*row_major\s*\)", re.MULTILINE)
_MATRIX = re.compile(r"^[^#\n]*\b(\w+[1-4]x[1-4]|matrix)\b", re.MULTILINE)
_ORDERED_NOT_EQUAL, _UNORDERED_NOT_EQUAL = 182, 183
_NO_CONTRACTION = struct.pack("=I", 42)


def prelude_for(code: str) -> str:
    """What goes ahead of the code. It leaves alone a name that the source gives to a function."""
    lines = []
    for name, polyfill in _POLYFILLS.items():
        if re.search(rf"\b{name}\s*\(", code) and not _declares(code, name):
            lines += [polyfill, f"#define {name}(...) shaderbuild_{name}(__VA_ARGS__)"]
    return "\n".join([*lines, "#line 1", ""]) if lines else ""


def flags_for(code: str) -> list[str]:
    """The SPIR-V gives all matrices in raw buffers one order, so it can follow only a pragma."""
    pragma, matrix = _ROW_MAJOR.search(code), _MATRIX.search(code)
    if pragma and matrix and pragma.start() < matrix.start() and "column_major" not in code:
        return ["-fspv-use-legacy-buffer-matrix-order"] * ("ByteAddressBuffer" in code)
    return []


def with_unordered_inequality(binary: bytes, code: str) -> bytes:
    """A NaN is unequal to everything, and true as a `bool`. DXC's SPIR-V has it the other way."""
    if "ext_instruction" in code:  # Inline SPIR-V may ask for the ordered comparison.
        return binary
    patched, at = bytearray(binary), HEADER
    while at < len(binary):
        count, opcode = divmod(struct.unpack_from("=I", binary, at)[0], 1 << 16)
        if opcode == _ORDERED_NOT_EQUAL:
            struct.pack_into("=I", patched, at, count << 16 | _UNORDERED_NOT_EQUAL)
        at += 4 * max(count, 1)
    return bytes(patched)


def without_unasked_precision(binary: bytes, code: str) -> bytes:
    """DXC's SPIR-V makes every `mad` `precise`, which older versions of GLSL cannot say."""
    if re.search(r"\b(precise|ext_decorate)\b", code):
        return binary
    return binary[:HEADER] + b"".join(
        whole
        for opcode, whole in instructions(binary)
        if opcode != DECORATE or whole[8:] != _NO_CONTRACTION
    )


def _declares(code: str, name: str) -> bool:
    """Whether a type comes before the name and its parenthesis. A comparison can look like that."""
    return bool(re.search(rf"(\b(?!(?:return|else|do)\b)\w+\s+|>\s*){name}\s*\(", code))
