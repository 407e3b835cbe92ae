"""Pictures of two textures and of their difference, for people to look at."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from math import prod

import numpy as np

from shaderbuild.plugin import TEXTURE_FORMATS, Texture
from shaderbuild.testing.image_files import png_bytes
from shaderbuild.testing.texels import (
    Block,
    Texels,
    blocks,
    decode_raw,
    is_integer,
    joined,
    raw_texels,
)

_NOT_A_NUMBER = (255, 0, 255)
_MOST_PIXELS = 1 << 20
_REDUCED_SIDE = 512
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


def pair_to_show(
    texture: Texture, expected: Callable[[Block], Texels], actual: Texels
) -> tuple[Texture, Texture]:
    """Two textures of `raw_texels`. A large pair is reduced to each square's worst pixel."""
    format, (width, height, layers) = TEXTURE_FORMATS[texture.format], texture.size
    if prod(texture.size) <= _MOST_PIXELS:
        data = joined(expected(block).tobytes() for block in blocks(texture.size))
        return replace(texture, levels=[data]), replace(texture, levels=[actual.tobytes()])
    step = -(-max(width, height * layers) // _REDUCED_SIDE)
    columns, rows = -(-width // step), -(-height * layers // step)
    kept = np.zeros((2, rows * columns, format.size), np.uint8)
    worst = np.full(rows * columns, -1.0)
    for block in blocks(texture.size):
        pair = np.stack([expected(block), actual[block]]).reshape(2, -1, format.size)
        z, y, x = np.ogrid[block]
        squares = ((z * height + y) // step * columns + x // step).ravel()
        distance = np.nan_to_num(_distance(*decode_raw(format, pair)), nan=np.inf, posinf=np.inf)
        before = worst[squares]
        np.maximum.at(worst, squares, distance)
        chosen = np.flatnonzero((distance > before) & (distance == worst[squares]))
        places, firsts = np.unique(squares[chosen], return_index=True)
        kept[:, places] = pair[:, chosen[firsts]]
    reduced = replace(texture, size=(columns, rows, 1), dimension="2d")
    return replace(reduced, levels=[kept[0].tobytes()]), replace(
        reduced, levels=[kept[1].tobytes()]
    )


def preview(expected: Texture, actual: Texture) -> Preview:
    format, size = TEXTURE_FORMATS[expected.format], expected.size
    raws = [raw_texels(format, each.levels[0], size) for each in (expected, actual)]

    def parts() -> Iterator[tuple[Block, Texels]]:
        for block in blocks(size):
            yield block, decode_raw(format, np.stack([raw[block] for raw in raws])).astype(float)

    low, high, largest = 0.0, 1.0, 0.0
    for _, pair in parts():
        shown, distance = pair[..., :3], _distance(*pair)
        low = float(shown.min(initial=low, where=np.isfinite(shown)))
        high = float(shown.max(initial=high, where=np.isfinite(shown)))
        largest = float(distance.max(initial=largest, where=np.isfinite(distance)))
    if not is_integer(format) and -0.01 < low and high < 1.01:
        low, high = 0.0, 1.0
    pictures = np.empty((3, *size[::-1], 3), np.uint8)
    for block, pair in parts():
        pictures[:2, *block] = _pixels(pair, low, high)
        pictures[2, *block] = _pixels(_heat(_distance(*pair), largest), 0, 1)
    one, other, difference = (png_bytes(each.reshape(-1, size[0], 3)) for each in pictures)
    return Preview(one, other, difference, low, high, largest)


def _distance(one: Texels, other: Texels) -> Texels:
    """Of each pixel, in the channel where it is largest."""
    same = (one == other) | (np.isnan(one) & np.isnan(other))
    with np.errstate(invalid="ignore"):
        distance: Texels = np.where(same, 0.0, np.abs(one - other)).max(axis=-1)
    return distance


def _heat(distance: Texels, largest: float) -> Texels:
    strength = np.nan_to_num(distance / (largest or 1), nan=1, posinf=1)
    heat = np.where(distance == 0, 0, _FAINTEST + (1 - _FAINTEST) * strength)
    return np.stack([np.minimum(1, heat * 2), np.maximum(0, heat * 2 - 1), 0 * heat], axis=-1)


def _pixels(texels: Texels, low: float, high: float) -> Texels:
    colors = np.zeros((*texels.shape[:-1], 3))
    if texels.shape[-1] == 1:
        colors[:] = texels
    else:
        colors[..., : texels.shape[-1]] = texels[..., :3]
    with np.errstate(invalid="ignore"):
        scaled = np.nan_to_num(np.clip((colors - low) / (high - low), 0, 1))
    pixels: Texels = np.rint(scaled * 255).astype(np.uint8)
    pixels[np.isnan(texels).any(axis=-1)] = _NOT_A_NUMBER
    return pixels
