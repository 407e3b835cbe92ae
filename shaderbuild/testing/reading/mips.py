"""Make a texture's mip levels, each from the unrounded values of the one before."""

from __future__ import annotations

import numpy as np

from shaderbuild.plugin import TEXTURE_FORMATS, Format, Texture
from shaderbuild.testing.reading.texel_values import Source, stored
from shaderbuild.testing.texels import Block, Size, Texels, block_size, blocks, is_integer


def mip_chain(texture: Texture, first: Source, count: int) -> list[bytes]:
    format, source, levels = TEXTURE_FORMATS[texture.format], first, []
    for level in range(count - 1):
        size = texture.level_size(level)
        halving = _Halving(format, source, size, texture.level_size(level + 1))
        levels.append(stored(format, size, halving.watch))
        source = halving.next_level()
    return [*levels, stored(format, texture.level_size(count - 1), source)]


class _Halving:
    """Halves each block as it passes. Along an axis on which blocks are one texel, that waits."""

    def __init__(self, format: Format, source: Source, size: Size, halved: Size) -> None:
        self._format, self._source = format, source
        steps = block_size(next(blocks(size)))
        axes = list(zip(size, halved, steps, strict=True))[::-1]
        self._now = [whole > half and step > 1 for whole, half, step in axes]
        self._later = [whole > half and step == 1 for whole, half, step in axes]
        self._shape = [whole if step == 1 else half for whole, half, step in axes]
        self._texels: Texels | None = None

    def watch(self, block: Block) -> Texels:
        texels = self._source(block)
        halves = _halved(texels, self._now, self._format)
        if self._texels is None:
            self._texels = np.empty((*self._shape, halves.shape[-1]), halves.dtype)
        place = [slice(e.start >> n, e.stop >> n) for e, n in zip(block, self._now, strict=True)]
        self._texels[tuple(place)] = halves
        return texels

    def next_level(self) -> Source:
        texels, later, format = self._texels, self._later, self._format
        assert texels is not None

        def source(block: Block) -> Texels:
            place = [slice(e.start << n, e.stop << n) for e, n in zip(block, later, strict=True)]
            return _halved(texels[tuple(place)], later, format)

        return source


def _halved(texels: Texels, axes: list[bool], format: Format) -> Texels:
    """The mean of each pair along the chosen axes, or of integers the first."""
    if texels.dtype.kind != "f" and not is_integer(format):
        texels = texels.astype(np.float64)
    for axis in np.flatnonzero(axes):
        end = texels.shape[axis] // 2 * 2
        evens, odds = (texels.take(np.arange(n, end, 2), axis) for n in (0, 1))
        texels = evens if is_integer(format) else (evens + odds) / 2
    return texels
