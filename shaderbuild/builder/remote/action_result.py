"""As much of Bazel's `ActionResult` message as names files, in the protocol buffer wire format.

message ActionResult { repeated OutputFile output_files = 2; }
message OutputFile { string path = 1; Digest digest = 2; }
message Digest { string hash = 1; int64 size_bytes = 2; }
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping

_VARINT, _LENGTH = 0, 2
_FIXED_SIZES = {1: 8, 5: 4}


def encode(files: Mapping[str, tuple[str, int]]) -> bytes:
    """`files` has each one's SHA-256 and size, by its path."""
    message = b""
    for path, (digest, size) in sorted(files.items()):
        described = _field(1, digest.encode()) + _varint(2 << 3 | _VARINT) + _varint(size)
        message += _field(2, _field(1, path.encode()) + _field(2, described))
    return message


def decode(message: bytes) -> dict[str, tuple[str, int]]:
    """Raises ValueError. Fields that a server adds are passed over."""
    files = {}
    try:
        for number, value in _fields(message):
            if number == 2:
                file = dict(_fields(_nested(value)))
                described = dict(_fields(_nested(file[2])))
                digest, size = _nested(described[1]).decode(), described.get(2, 0)
                if not (re.fullmatch("[0-9a-f]{64}", digest) and isinstance(size, int)):
                    raise ValueError("a digest is malformed")
                files[_nested(file[1]).decode()] = digest, size
    except LookupError:
        raise ValueError("a field is missing or cut short") from None
    return files


def _varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + _varint(number >> 7)


def _field(number: int, content: bytes) -> bytes:
    return _varint(number << 3 | _LENGTH) + _varint(len(content)) + content


def _nested(value: bytes | int) -> bytes:
    if not isinstance(value, bytes):
        raise ValueError("a field has the wrong type")
    return value


def _fields(message: bytes) -> Iterator[tuple[int, bytes | int]]:
    position = 0

    def varint() -> int:
        nonlocal position
        number = 0
        for shift in range(0, 70, 7):
            position += 1
            number |= (message[position - 1] & 127) << shift
            if message[position - 1] < 128:
                return number
        raise ValueError("a number is too long")

    while position < len(message):
        number, kind = divmod(varint(), 8)
        if kind == _VARINT:
            yield number, varint()
            continue
        size = varint() if kind == _LENGTH else _FIXED_SIZES[kind]
        position += size
        if position > len(message):
            raise ValueError("a field is cut short")
        yield number, message[position - size : position]
