"""A buffer's value: written out in the test, or in a `.json`, `.npy` or `.bin` file."""

from __future__ import annotations

import json
from pathlib import Path

import numpy as np

from shaderbuild.diagnostics import decode_text
from shaderbuild.tables import Table
from shaderbuild.testing.arrays import plain_value
from shaderbuild.testing.image_files import npy_bytes, read_npy
from shaderbuild.testing.reading.folders import Folder
from shaderbuild.testing.values import SCALARS, Layout, Packed

SUFFIXES = (".json", ".npy", ".bin")
_WANTED = f"its value, or the path of a {', '.join(SUFFIXES)} file"


class BufferValue:
    """The value at `table[name]`. A program may give bytes or a NumPy array in place of a file."""

    def __init__(
        self, table: Table, name: str, folder: Folder, layout: Layout, advice: str = ""
    ) -> None:
        self._table, self._name, self._layout = table, name, layout
        value = table.data[name]
        self._value = value if isinstance(value, np.ndarray) else plain_value(value)
        if not isinstance(self._value, str):
            return
        suffix = buffer_file(table, name, folder, layout).suffix.lower()
        path, data = folder.read(table, name, advice)
        try:
            if suffix == ".json":
                self._value = json.loads(decode_text(data))
            else:
                self._value = read_npy(data) if suffix == ".npy" else data
        except (ValueError, RecursionError) as error:
            raise table.error(name, f"{folder.show(path)} cannot be read: {error}") from None

    @property
    def length(self) -> int:
        """How many elements of the runtime-sized array it reaches."""
        layout, value = self._layout, self._value
        if layout.runtime_array is None:
            return 0
        if isinstance(value, bytes):
            return max(0, layout.fitted(len(value)).length)
        if isinstance(value, np.ndarray):
            none, one = (layout.with_length(length).scalar_count for length in (0, 1))
            return max(0, (value.size - none) // (one - none))
        return layout.length_in(value)

    def pack(self, layout: Layout) -> Packed:
        """Pack it for a buffer that may be longer than it."""
        if not isinstance(self._value, bytes):
            return self._pack(layout)
        own = layout.with_length(self.length)
        return Packed(self.data(layout), frozenset(offset for offset, _ in own.scalars(own.type)))

    def data(self, layout: Layout) -> bytes:
        """As `pack`, but without listing each scalar of a buffer that is given as bytes."""
        return self._pack(layout).data

    def _pack(self, layout: Layout) -> Packed:
        key, value = self._table.key(self._name), self._value
        if not isinstance(value, bytes | np.ndarray):
            return layout.pack(value, key)
        own = layout.with_length(self.length)
        if own.runtime_array and own.length > layout.length:
            raise self._table.error(
                self._name, f"it has {own.length} elements, and the buffer {layout.length}"
            )
        whole = len(layout.zeros(key))
        if isinstance(value, np.ndarray):
            packed = own.pack_flat(value.ravel().tolist(), key)
            return Packed(packed.data.ljust(whole, b"\0"), packed.given)
        if len(value) + -len(value) % 4 != own.size:
            wanted = f"{own.type['name']} ({own.size} bytes)"
            raise self._table.error(self._name, f"expected {wanted}, but got {len(value)} bytes")
        return Packed(value.ljust(whole, b"\0"), frozenset())


def buffer_file(table: Table, name: str, folder: Folder, layout: Layout) -> Path:
    if not table.data[name].lower().endswith(SUFFIXES):
        raise table.wrong(name, f"{layout.type['name']} ({_WANTED})")
    return folder.locate(table, name)


def golden_buffer(suffix: str, layout: Layout, data: bytes) -> bytes:
    """A file's content for a buffer's. Raises ValueError where the file cannot hold it."""
    if suffix == ".json":
        return f"{_show_json(layout.unpack(data))}\n".encode()
    if suffix == ".bin":
        return data
    scalars = list(layout.scalars(layout.type))
    kinds = {scalar for _, scalar in scalars}
    if len(kinds) > 1:
        raise ValueError(
            f"a .npy file holds one type, not {' and '.join(sorted(kinds))}; use .json"
        )
    codec = SCALARS[kinds.pop()]
    return npy_bytes(np.array([codec.unpack_from(data, at)[0] for at, _ in scalars], codec.format))


def _show_json(value: object, indent: str = "") -> str:
    """JSON with a line for each part that does not fit on one, so that changes read well."""
    line, inner = json.dumps(value, ensure_ascii=False), indent + "  "
    if len(line) <= 90:
        return line
    if isinstance(value, dict):
        parts = [f"{json.dumps(name)}: {_show_json(each, inner)}" for name, each in value.items()]
    else:
        parts = [_show_json(each, inner) for each in value] if isinstance(value, list) else []
    return line[0] + ",".join(f"\n{inner}{part}" for part in parts) + f"\n{indent}{line[-1]}"
