"""Find the bitcode in a container."""

from __future__ import annotations

import struct

from shaderbuild_compilers.dxc.container import parts_of
from shaderbuild_dxil.reader.errors import ReadError, malformed


def container_parts(data: bytes) -> dict[bytes, bytes]:
    """Each part's content, by its four letters."""
    if not data.startswith(b"DXBC"):
        raise ReadError("this is not a DXIL container, which starts with 'DXBC'")
    if len(data) < 32 or struct.unpack_from("<I", data, 24)[0] > len(data):
        raise malformed("the container is cut short")
    parts = parts_of(data)
    if b"DXIL" not in parts:
        if b"SHEX" in parts or b"SHDR" in parts:
            raise ReadError("this is DXBC, of shader model 5.1 or lower; only DXIL can be read")
        raise ReadError("the container holds no DXIL")
    return parts


def bitcode_of(part: bytes) -> bytes:
    """The parts DXIL and STAT start with a header that says where their bitcode lies."""
    offset, size = struct.unpack_from("<2I", part, 16)
    return part[8 + offset : 8 + offset + size]
