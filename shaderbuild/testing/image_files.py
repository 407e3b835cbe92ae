"""Texels to and from PNG and `.npy` files."""

from __future__ import annotations

import io

import numpy as np
from PIL import Image, PngImagePlugin

from shaderbuild.plugin import Format
from shaderbuild.testing.texels import TEXEL_LIMIT, Size, Texels, blocks, raw_texels

_BIT_DEPTH = 24
"""Where a PNG's header has it."""


def read_png(data: bytes, channels: int = 4) -> Texels:
    """Rows of RGBA's first `channels` as uint8, or of grey as uint16. Raises ValueError."""
    try:
        # Image.open has a limit of its own, and its refusal would not give the size.
        image = PngImagePlugin.PngImageFile(io.BytesIO(data))
        (width, height), is_deep = image.size, data[_BIT_DEPTH] == 16
        if width * height > TEXEL_LIMIT:
            raise ValueError(
                f"the image is too large: it is {width}x{height}, and the limit is "
                f"{TEXEL_LIMIT:,} texels"
            )
        if is_deep and not image.mode.startswith("I"):
            raise ValueError(
                "16-bit colour would lose its precision; save it with 8 bits, or as .npy"
            )
        shape = height, width, 1 if is_deep else channels
        pixels = np.empty(shape, np.uint16 if is_deep else np.uint8)
        for _, y, x in blocks((width, height, 1)):
            part = image.crop((x.start, y.start, x.stop, y.stop))
            numbers = np.asarray(part if is_deep else part.convert("RGBA"))
            pixels[y, x] = np.atleast_3d(numbers)[..., : shape[-1]]
    except (OSError, SyntaxError):
        raise ValueError("it is not a whole PNG image") from None
    return pixels


def png_bytes(pixels: Texels) -> bytes:
    """A PNG of rows of uint8 pixels with one, two or four channels."""
    if pixels.shape[-1] == 2:
        pixels = np.dstack([pixels, np.zeros_like(pixels[..., :1])])
    file = io.BytesIO()
    Image.fromarray(pixels[..., 0] if pixels.shape[-1] == 1 else pixels).save(file, "PNG")
    return file.getvalue()


def fits_png(format: Format) -> bool:
    return format.bits[0] == 8 and format.encoding in ("unorm", "srgb", "uint")


def golden_png(format: Format, data: bytes, size: Size) -> bytes:
    """For a format that `fits_png`. Layers stand one below another."""
    rows = raw_texels(format, data, size).reshape(-1, size[0], format.size)
    return png_bytes(rows.take([2, 1, 0, 3], -1) if format.channels == "bgra" else rows)


def read_npy(data: bytes) -> Texels:
    """Raises ValueError with the cause."""
    try:
        array: Texels = np.lib.format.read_array(io.BytesIO(data), allow_pickle=False)
    except (ValueError, EOFError, MemoryError, SyntaxError) as error:
        raise ValueError(f"it is not a .npy file of numbers ({error})") from None
    if array.dtype.kind not in "iuf":
        raise ValueError(f"it holds {array.dtype}, not plain numbers")
    return array


def npy_bytes(array: Texels) -> bytes:
    file = io.BytesIO()
    np.save(file, array, allow_pickle=False)
    return file.getvalue()
