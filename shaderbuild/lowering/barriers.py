"""The operands of `controlBarrier` and `memoryBarrier`, which have SPIR-V's numbers."""

from typing import Final

WORKGROUP_SCOPE: Final = 2
SUBGROUP_SCOPE: Final = 3

BUFFER_MEMORY: Final = 0x40
WORKGROUP_MEMORY: Final = 0x100
IMAGE_MEMORY: Final = 0x800
DEVICE_MEMORY: Final = BUFFER_MEMORY | IMAGE_MEMORY

BARRIERS: Final = {
    "workgroupBarrier": WORKGROUP_MEMORY,
    "storageBarrier": BUFFER_MEMORY,
    "textureBarrier": IMAGE_MEMORY,
}
"""The memory that each of WGSL's barriers orders."""
