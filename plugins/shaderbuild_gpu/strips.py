"""Cut a texture into strips, so that copying it takes little memory beside its own."""

from __future__ import annotations

from collections.abc import Iterator

_STRIP_TEXELS = 1 << 18


def strips(
    size: tuple[int, int, int],
) -> Iterator[tuple[tuple[int, int, int], tuple[int, int, int]]]:
    """Each one's origin and size, in memory's order: some whole layers, or rows of one."""
    width, height, depth = size
    rows = max(1, _STRIP_TEXELS // width)
    layers = max(1, rows // height)
    for z in range(0, depth, layers):
        for y in range(0, height, rows):
            yield (0, y, z), (width, min(rows, height - y), min(layers, depth - z))
