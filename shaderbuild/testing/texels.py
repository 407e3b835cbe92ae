"""Texels as numbers, to and from a format's bytes.

An array of texels has the axes layer, row, column and channel, with channels in the order r, g, b,
a. Its numbers are those that a shader sees, except that an sRGB format's stay encoded.

As numbers, texels take up to eight times the room that they do in their format, and arithmetic
copies them. So a whole texture is held as bytes, and is worked on one block at a time.
"""

from __future__ import annotations

import io
from collections.abc import Iterable, Iterator
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from shaderbuild.plugin import Format, Texture

Texels = NDArray[Any]
Size = tuple[int, int, int]
Block = tuple[slice, slice, slice]
"""Some layers, rows and columns."""

TEXEL_LIMIT = 1 << 26
_BLOCK_TEXELS = 1 << 14
_KINDS = {"snorm": "i", "sint": "i", "float": "f"}


def blocks(size: Size) -> Iterator[Block]:
    """Parts that follow each other in memory. Along each axis, a part's length is 1 or even.

    The last one on an axis may be shorter, and one that spans an axis has that length.
    """
    # With two whole rows, a block can be halved both ways for the next mip level.
    room, axes = max(_BLOCK_TEXELS, min(2 * size[0], 8 * _BLOCK_TEXELS)), []
    for length in size:
        step = length if length <= room else max(1, room - room % 2)
        axes.append([slice(at, min(at + step, length)) for at in range(0, length, step)])
        room //= length
    columns, rows, layers = axes
    return product(layers, rows, columns)


def block_size(block: Block) -> Size:
    depth, height, width = (each.stop - each.start for each in block)
    return width, height, depth


def joined(parts: Iterable[bytes]) -> bytes:
    """As `b"".join`, without holding all the parts beside the result."""
    file = io.BytesIO()
    file.writelines(parts)
    return file.getvalue()


def raw_texels(format: Format, data: bytes, size: Size) -> Texels:
    """A view of the data, which has each texel's bytes in place of its channels."""
    return np.frombuffer(data, np.uint8).reshape(*size[::-1], format.size)


def is_integer(format: Format) -> bool:
    return format.scalar != "f32"


def steps_of(format: Format) -> Texels | None:
    """For each channel of a normalised format, the stored number that stands for 1."""
    if format.encoding not in ("unorm", "snorm", "srgb"):
        return None
    return np.array([(1 << bits - (format.encoding == "snorm")) - 1 for bits in format.bits])


def range_of(format: Format) -> tuple[Texels, Texels]:
    """Each channel's lowest and highest value."""
    span = np.array([float(1 << bits) for bits in format.bits])
    if format.encoding == "uint":
        return 0 * span, span - 1
    if format.encoding == "sint":
        return -span / 2, span / 2 - 1
    bounds = {"snorm": (-1, 1), "float": (-np.inf, np.inf), "ufloat": (0, np.inf)}
    low, high = bounds.get(format.encoding, (0, 1)) if format.channels != "d" else (0, 1)
    return np.full_like(span, low), np.full_like(span, high)


def encode(format: Format, texels: Texels) -> bytes:
    """The bytes of texels that are in the format's range."""
    stored = texels[..., _order(format)]
    if (steps := steps_of(format)) is not None:
        stored = np.rint(stored * steps)
    with np.errstate(over="ignore"):
        if len(set(format.bits)) == 1:
            return stored.astype(_dtype(format)).tobytes()
        if format.encoding == "ufloat":
            # These are half floats with no sign, and with fewer bits of fraction.
            dropped = 15 - np.array(format.bits)
            halves = np.abs(stored).astype("<f2").view("<u2").astype(np.int64)
            stored = np.minimum(halves + (1 << dropped - 1), 0x7FFF) >> dropped
    packed: Texels = (stored.astype(np.int64) << _shifts(format)).sum(axis=-1)
    return packed.astype("<u4").tobytes()


def decode(format: Format, data: bytes, size: Size, dtype: DTypeLike | None = None) -> Texels:
    """All of a level, by default in 64 bits."""
    raw, usual = raw_texels(format, data, size), np.int64 if is_integer(format) else np.float64
    texels = np.empty((*size[::-1], len(format.channels)), dtype or usual)
    for block in blocks(size):
        texels[block] = decode_raw(format, raw[block])
    return texels


def decode_raw(format: Format, raw: Texels) -> Texels:
    """A part of `raw_texels`."""
    stored: Texels
    if len(set(format.bits)) == 1:
        stored = raw.view(_dtype(format))
    else:
        bits = np.array(format.bits)
        words = raw.view("<u4").astype(np.int64)
        stored = words >> _shifts(format) & (1 << bits) - 1
        if format.encoding == "ufloat":
            stored = (stored << 15 - bits).astype("<u2").view("<f2")
    if (steps := steps_of(format)) is not None:
        stored = np.maximum(stored / steps, -1)
    with np.errstate(invalid="ignore"):
        return stored[..., _order(format)].astype(np.int64 if is_integer(format) else np.float64)


def without_idle_axes(texels: Texels, texture: Texture) -> Texels:
    """As users get them: no axis for a lone layer, and for a texel buffer a plain list."""
    if texture.dimension == "buffer":
        return texels[0, 0, :, 0] if texels.shape[-1] == 1 else texels[0, 0]
    return texels[0] if len(texels) == 1 else texels


def _order(format: Format) -> list[int]:
    """Swaps memory's order of channels with r, g, b, a, in either direction."""
    return [2, 1, 0, 3] if format.channels == "bgra" else list(range(len(format.channels)))


def _shifts(format: Format) -> Texels:
    return np.cumsum((0, *format.bits[:-1]))


def _dtype(format: Format) -> str:
    return f"<{_KINDS.get(format.encoding, 'u')}{format.bits[0] // 8}"
