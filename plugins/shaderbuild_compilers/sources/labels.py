"""Give a compiler's SPIR-V the user's own names, paths and text. No meaning changes."""

from __future__ import annotations

import re
import struct
from collections.abc import Callable, Iterator, Mapping

from shaderbuild_compilers.sources.texts import Texts

_SOURCE_CONTINUED, _SOURCE, _NAME, _STRING, _FUNCTION = 2, 3, 5, 7, 54
_MEMBER_NAME, _VARIABLE = 6, 59
_RESOURCE_CLASSES = (0, 2, 9, 12)
"""UniformConstant, Uniform, PushConstant and StorageBuffer."""
HEADER = 20
_BUFFER_TYPE = re.compile(r"type\.\w*(StructuredBuffer\..*|ByteAddressBuffer)")
"""DXC wraps such a buffer's array in a struct, whose member has no name."""
_LONGEST_TEXT = 4 * 65000


def relabel(
    binary: bytes, texts: Texts, paths: Mapping[str, str], rename: Callable[[str], str] = str
) -> bytes:
    """`paths` has the path of each file that the compiler knew by another name."""
    parts = [binary[:HEADER]]
    for opcode, whole in declarations(binary):
        id = whole[4:8]
        if opcode == _NAME:
            parts.append(_instruction(_NAME, id, rename(name := literal_text(whole[8:]))))
            if _BUFFER_TYPE.fullmatch(name):
                parts.append(_instruction(_MEMBER_NAME, id + bytes(4), "items"))
        elif opcode == _MEMBER_NAME:
            parts.append(_instruction(opcode, whole[4:12], rename(literal_text(whole[12:]))))
        elif opcode == _STRING:
            path = paths.get(string := literal_text(whole[8:]), string)
            parts.append(_instruction(_STRING, id, path))
            text = texts.known.get(path)
            if text and len(text.encode()) < _LONGEST_TEXT and "\0" not in text:
                parts.append(_instruction(_SOURCE, bytes(8) + id, text))
        elif opcode not in (_SOURCE, _SOURCE_CONTINUED):
            parts.append(whole)
    return b"".join(parts)


def resource_names(binary: bytes) -> Iterator[str]:
    names: dict[bytes, str] = {}
    for opcode, whole in declarations(binary):
        if opcode == _NAME:
            names[whole[4:8]] = literal_text(whole[8:])
        elif opcode == _VARIABLE and struct.unpack_from("=I", whole, 12)[0] in _RESOURCE_CLASSES:
            yield names.get(whole[8:12], "")


def declarations(binary: bytes) -> Iterator[tuple[int, bytes]]:
    """Each instruction ahead of the functions, and then those as one."""
    at = HEADER
    while at < len(binary):
        count, opcode = divmod(struct.unpack_from("=I", binary, at)[0], 1 << 16)
        end = len(binary) if opcode == _FUNCTION or not count else at + 4 * count
        yield opcode, binary[at:end]
        at = end


def literal_text(operands: bytes) -> str:
    return operands.partition(b"\0")[0].decode("utf-8", "replace")


def _instruction(opcode: int, head: bytes, text: str) -> bytes:
    data = head + text.encode("utf-8", "replace")
    data += bytes(4 - len(data) % 4)
    return struct.pack("=I", (1 + len(data) // 4) << 16 | opcode) + data
