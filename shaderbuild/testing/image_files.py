"""Texels to and from PNG and `.npy` files."""

from __future__ import annotations

import io
import warnings

import numpy as np
from PIL import Image

from shaderbuild.plugin import Format
from shaderbuild.testing.texels import Texels, is_integer

_BIT_DEPTH = 24
"""Where a PNG's header has it."""


def read_png(data: bytes) -> Texels:
    """Rows of RGBA as uint8, or of grey as uint16. Raises ValueError with the cause."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("error", Image.DecompressionBombWarning)
            image = Image.open(io.BytesIO(data), formats=["PNG"])
            if data[_BIT_DEPTH] < 16:
                return np.asarray(image.convert("RGBA"))
            if image.mode.startswith("I"):
                return np.asarray(image).astype(np.uint16)[..., None]
    except (Image.DecompressionBombWarning, Image.DecompressionBombError):
        raise ValueError("the image is too large") from None
    except (OSError, SyntaxError):
        raise ValueError("it is not a whole PNG image") from None
    raise ValueError("16-bit colour would lose its precision; save it with 8 bits, or as .npy")


def png_bytes(pixels: Texels) -> bytes:
    """A PNG of rows of uint8 pixels with one, two or four channels."""
    if pixels.shape[-1] == 2:
        pixels = np.dstack([pixels, np.zeros_like(pixels[..., :1])])
    file = io.BytesIO()
    Image.fromarray(pixels[..., 0] if pixels.shape[-1] == 1 else pixels).save(file, "PNG")
    return file.getvalue()


def fits_png(format: Format) -> bool:
    return format.bits[0] == 8 and format.encoding in ("unorm", "srgb", "uint")


def golden_png(format: Format, texels: Texels) -> bytes:
    """For a format that `fits_png`. Layers stand one below another."""
    stored = texels if is_integer(format) else np.rint(texels * 255)
    return png_bytes(stored.astype(np.uint8).reshape(-1, *texels.shape[2:]))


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
