"""One job's command buffer and resources."""

from __future__ import annotations

from typing import Any

import vulkan as vk

from shaderbuild.plugin import Buffer, ExternalTexture, RunJob, Sampler, Texture
from shaderbuild_gpu.failures import Unsupported
from shaderbuild_gpu.usage import texture_uses
from shaderbuild_gpu.vulkan.buffers import MappedBuffer, TexelBuffer
from shaderbuild_gpu.vulkan.device import Gpu
from shaderbuild_gpu.vulkan.images import Image, create_sampler
from shaderbuild_gpu.vulkan.scope import Scope


class Recording:
    def __init__(self, gpu: Gpu, scope: Scope, job: RunJob) -> None:
        self.gpu, self.scope, self.job = gpu, scope, job
        pool = scope.create("CommandPool", queueFamilyIndex=gpu.adapter.queue_family)
        info = scope.new("CommandBufferAllocateInfo", commandPool=pool, commandBufferCount=1)
        self.commands = vk.vkAllocateCommandBuffers(gpu.handle, info)[0]
        vk.vkBeginCommandBuffer(self.commands, scope.new("CommandBufferBeginInfo"))
        self.buffers: dict[str, MappedBuffer] = {}
        self.images: dict[str, Image] = {}
        self.samplers: dict[str, Any] = {}
        self._constants: dict[bytes, MappedBuffer] = {}
        uses = texture_uses(job)
        for name, resource in job.resources.items():
            if isinstance(resource, Buffer):
                self.buffers[name] = MappedBuffer(gpu, scope, resource.data)
            elif isinstance(resource, Texture) and resource.dimension == "buffer":
                self.buffers[name] = TexelBuffer(gpu, scope, resource, uses[name])
            elif isinstance(resource, Texture):
                self.images[name] = Image(gpu, scope, self.commands, resource, uses[name])
            elif isinstance(resource, Sampler):
                self.samplers[name] = create_sampler(scope, resource)
            elif not isinstance(resource, ExternalTexture):
                raise Unsupported(f"the Vulkan runner has no {type(resource).__name__}")
        self.publish_writes()

    def constant_buffer(self, data: bytes) -> MappedBuffer:
        """Passes share it, since a device may allow only 4,096 allocations."""
        if data not in self._constants:
            self._constants[data] = MappedBuffer(self.gpu, self.scope, data)
        return self._constants[data]

    def publish_writes(self) -> None:
        """Let later commands and the host see what has been written."""
        barrier = self.scope.new(
            "MemoryBarrier",
            srcAccessMask=vk.VK_ACCESS_MEMORY_WRITE_BIT,
            dstAccessMask=vk.VK_ACCESS_MEMORY_READ_BIT | vk.VK_ACCESS_MEMORY_WRITE_BIT,
        )
        before = vk.VK_PIPELINE_STAGE_ALL_COMMANDS_BIT
        after = before | vk.VK_PIPELINE_STAGE_HOST_BIT
        vk.vkCmdPipelineBarrier(self.commands, before, after, 0, 1, [barrier], 0, None, 0, None)

    def finish(self, outputs: list[str]) -> dict[str, bytes]:
        """Run the commands, and read the outputs back."""
        read = {name: self.buffers.get(name) or self.images[name].copy_out() for name in outputs}
        self.publish_writes()
        vk.vkEndCommandBuffer(self.commands)
        submission = self.scope.new("SubmitInfo", pCommandBuffers=[self.commands])
        vk.vkQueueSubmit(self.gpu.queue, 1, [submission], vk.VK_NULL_HANDLE)
        vk.vkQueueWaitIdle(self.gpu.queue)
        return {name: buffer.read() for name, buffer in read.items()}
