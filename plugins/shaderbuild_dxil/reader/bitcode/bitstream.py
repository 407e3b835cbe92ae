"""LLVM's bitstream: nested blocks of records, which are lists of integers."""

from __future__ import annotations

from typing import Final, final

from shaderbuild_dxil.reader.errors import malformed

_END_BLOCK: Final = 0
_ENTER_BLOCK: Final = 1
_DEFINE_ABBREVIATION: Final = 2
_UNABBREVIATED: Final = 3

_LITERAL: Final = 0
_FIXED: Final = 1
_VBR: Final = 2
_ARRAY: Final = 3
_CHAR6: Final = 4

_BLOCK_INFO: Final = 0
_CHARACTERS: Final = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._"
_MAX_NESTING: Final = 8

Abbreviation = list[tuple[int, int]]
"""Each field's encoding, with its width or its literal value."""


@final
class Block:
    """A record starts with its code. Inner `blocks` are kept apart from the records."""

    def __init__(self, id: int) -> None:
        self.id: Final = id
        self.records: Final[list[list[int]]] = []
        self.blocks: Final[list[Block]] = []

    def inner(self, id: int) -> list[Block]:
        return [block for block in self.blocks if block.id == id]

    def inner_records(self, id: int) -> list[list[int]]:
        return [record for block in self.inner(id) for record in block.records]


def read_bitstream(data: bytes) -> Block:
    """The first block, which is the module."""
    if not data.startswith(b"BC\xc0\xde"):
        raise malformed("it holds no LLVM bitcode")
    stream = _Stream(data)
    if stream.fixed(2) != _ENTER_BLOCK:
        raise malformed("its bitcode starts with no block")
    return stream.block(0)


@final
class _Stream:
    def __init__(self, data: bytes) -> None:
        self._data: Final = data
        self._next = 4
        self._buffer = 0
        self._buffered = 0
        self._shared: Final[dict[int, list[Abbreviation]]] = {}

    def fixed(self, width: int) -> int:
        while self._buffered < width:
            if self._next >= len(self._data):
                raise malformed("its bitcode is cut short")
            self._buffer |= self._data[self._next] << self._buffered
            self._next += 1
            self._buffered += 8
        value = self._buffer & ((1 << width) - 1)
        self._buffer >>= width
        self._buffered -= width
        return value

    def block(self, depth: int) -> Block:
        block, width = Block(self._vbr(8)), self._vbr(4)
        if depth > _MAX_NESTING or width > 32:
            raise malformed("a block of its bitcode is damaged")
        self._align()
        self.fixed(32)
        abbreviations = self._shared.get(block.id, []).copy()
        defined = abbreviations
        while True:
            kind = self.fixed(width)
            if kind == _END_BLOCK:
                self._align()
                return block
            if kind == _ENTER_BLOCK:
                block.blocks.append(self.block(depth + 1))
            elif kind == _DEFINE_ABBREVIATION:
                defined.append(self._abbreviation())
            elif kind == _UNABBREVIATED:
                record = [self._vbr(6)]
                for _ in range(self._length()):
                    record.append(self._vbr(6))
                block.records.append(record)
                if block.id == _BLOCK_INFO and record[0] == 1:
                    # The abbreviations that follow are for every block with this id.
                    defined = self._shared.setdefault(record[1], [])
            else:
                block.records.append(self._record(abbreviations[kind - 4]))

    def _vbr(self, width: int) -> int:
        more = 1 << (width - 1)
        value = shift = 0
        while shift < 70:
            chunk = self.fixed(width)
            if chunk < more:
                return value | chunk << shift
            value |= (chunk - more) << shift
            shift += width - 1
        raise malformed("a number in its bitcode is too long")

    def _length(self) -> int:
        length = self._vbr(6)
        if length > 8 * (len(self._data) - self._next + 1):
            raise malformed("a record runs past the end of its bitcode")
        return length

    def _align(self) -> None:
        self._buffer = self._buffered = 0
        self._next += -self._next % 4

    def _abbreviation(self) -> Abbreviation:
        fields: Abbreviation = []
        for _ in range(self._vbr(5)):
            if self.fixed(1):
                fields.append((_LITERAL, self._vbr(8)))
                continue
            encoding = self.fixed(3)
            width = self._vbr(5) if encoding == _FIXED or encoding == _VBR else 1
            if not _FIXED <= encoding <= _CHAR6 or width > 64:
                raise malformed("an abbreviation in its bitcode is damaged")
            fields.append((encoding, width) if width else (_LITERAL, 0))
        return fields

    def _record(self, abbreviation: Abbreviation) -> list[int]:
        record: list[int] = []
        for encoding, width in abbreviation:
            if encoding == _ARRAY:
                encoding, width = abbreviation[-1]
                for _ in range(self._length()):
                    record.append(self._field(encoding, width))
                break
            record.append(self._field(encoding, width))
        return record

    def _field(self, encoding: int, width: int) -> int:
        if encoding == _FIXED:
            return self.fixed(width)
        if encoding == _VBR:
            return self._vbr(width)
        return ord(_CHARACTERS[self.fixed(6)]) if encoding == _CHAR6 else width
