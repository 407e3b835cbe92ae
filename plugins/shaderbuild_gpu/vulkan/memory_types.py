"""Which of a device's types of memory to allocate from."""

from __future__ import annotations

from collections.abc import Sequence

DEVICE_LOCAL, HOST_VISIBLE, HOST_COHERENT, HOST_CACHED = 1, 2, 4, 8
"""VkMemoryPropertyFlagBits. The higher ones mark memory that needs a feature or a special use."""


def ranked_memory_types(flags: Sequence[int], allowed: int, mapped: bool) -> list[int]:
    """Indices into `flags`, best first. `allowed` has a bit for each that the resource can use.

    A discrete GPU may list the host's memory first. And the host reads uncached memory slowly.
    """
    needed, wanted = (HOST_VISIBLE | HOST_COHERENT, HOST_CACHED) if mapped else (0, DEVICE_LOCAL)
    usable = [
        index
        for index, each in enumerate(flags)
        if allowed >> index & 1 and each & needed == needed and each < 2 * HOST_CACHED
    ]
    return sorted(usable, key=lambda index: not flags[index] & wanted)
