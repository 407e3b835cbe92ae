"""Buffers in memory that the host can map."""

from __future__ import annotations

from typing import Any

import vulkan as vk

from shaderbuild_gpu.vulkan.device import Gpu
from shaderbuild_gpu.vulkan.scope import Scope

_USAGE = sum(
    getattr(vk, f"VK_BUFFER_USAGE_{use}_BIT")
    for use in (
        *("STORAGE_BUFFER", "UNIFORM_BUFFER", "VERTEX_BUFFER", "INDEX_BUFFER"),
        *("TRANSFER_SRC", "TRANSFER_DST"),
    )
)
REGISTER = 16
"""A cbuffer is read in whole registers of this many bytes, so each buffer has room for its last."""


class MappedBuffer:
    def __init__(self, gpu: Gpu, scope: Scope, data: bytes) -> None:
        self.size = len(data)
        self.padded_size = max(REGISTER, self.size + -self.size % REGISTER)
        self.handle = scope.create("Buffer", size=self.padded_size, usage=_USAGE)
        needs = vk.vkGetBufferMemoryRequirements(gpu.handle, self.handle)
        memory = gpu.allocate(scope, needs, mapped=True)
        vk.vkBindBufferMemory(gpu.handle, self.handle, memory, 0)
        self._mapped: Any = vk.vkMapMemory(gpu.handle, memory, 0, self.padded_size, 0)
        self._mapped[:] = data.ljust(self.padded_size, b"\0")

    def read(self) -> bytes:
        return bytes(self._mapped[: self.size])
