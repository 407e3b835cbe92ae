"""Pictures of two textures and of their difference, for people to look at."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from shaderbuild.plugin import TEXTURE_FORMATS, Texture
from shaderbuild.testing.image_files import png_bytes
from shaderbuild.testing.texels import Texels, is_integer, texels_of

_NOT_A_NUMBER = (255, 0, 255)
_FAINTEST = 0.25
"""How bright the smallest difference is, so that none is too dark to see."""


@dataclass(frozen=True)
class Preview:
    """Three PNGs without alpha. Layers stand one below another.

    Black is `low` and white `high` in both textures. The difference is brightest at `largest`.
    """

    expected: bytes
    actual: bytes
    difference: bytes
    low: float
    high: float
    largest: float


def preview(expected: Texture, actual: Texture) -> Preview:
    one, other = (_rows(texture) for texture in (expected, actual))
    shown = np.concatenate([one[..., :3].ravel(), other[..., :3].ravel()])
    shown = shown[np.isfinite(shown)]
    low, high = float(shown.min(initial=0)), float(shown.max(initial=1))
    if not is_integer(TEXTURE_FORMATS[expected.format]) and -0.01 < low and high < 1.01:
        low, high = 0.0, 1.0
    same = (one == other) | (np.isnan(one) & np.isnan(other))
    with np.errstate(invalid="ignore"):
        distance = np.where(same, 0, np.abs(one - other)).max(axis=-1)
    largest = float(distance[np.isfinite(distance)].max(initial=0))
    strength = np.nan_to_num(distance / (largest or 1), nan=1, posinf=1)
    heat = np.where(distance == 0, 0, _FAINTEST + (1 - _FAINTEST) * strength)
    difference = np.stack([np.minimum(1, heat * 2), np.maximum(0, heat * 2 - 1), 0 * heat], axis=-1)
    pictures = [_picture(each, low, high) for each in (one, other)]
    return Preview(pictures[0], pictures[1], _picture(difference, 0, 1), low, high, largest)


def _rows(texture: Texture) -> Texels:
    texels = texels_of(texture).astype(np.float64)
    return texels.reshape(-1, *texels.shape[2:])


def _picture(rows: Texels, low: float, high: float) -> bytes:
    colors = np.zeros((*rows.shape[:2], 3))
    if rows.shape[-1] == 1:
        colors[:] = rows
    else:
        colors[..., : rows.shape[-1]] = rows[..., :3]
    scaled = np.nan_to_num(np.clip((colors - low) / (high - low), 0, 1))
    pixels = np.rint(scaled * 255).astype(np.uint8)
    pixels[np.isnan(rows).any(axis=-1)] = _NOT_A_NUMBER
    return png_bytes(pixels)
