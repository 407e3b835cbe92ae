"""Run a job's passes in one command buffer, and read its outputs back."""

from __future__ import annotations

from functools import partial
from typing import Any

import vulkan as vk

from shaderbuild.plugin import Buffer, ComputePass, OpenRunner, RunJob, RunnerRequest, RunResult
from shaderbuild_gpu.drivers import no_device, same_device
from shaderbuild_gpu.failures import Refused, Unsupported
from shaderbuild_gpu.vulkan.buffers import MappedBuffer
from shaderbuild_gpu.vulkan.compute import record_compute
from shaderbuild_gpu.vulkan.device import Gpu, find_adapters
from shaderbuild_gpu.vulkan.scope import Scope


def open_runner(request: RunnerRequest) -> OpenRunner:
    for adapter in find_adapters():
        if request.device is None or same_device(adapter.device, request.device):
            return OpenRunner(adapter.device, partial(_run, Gpu(adapter)))
    raise no_device(f"the drivers do not offer {request.device}")


def _run(gpu: Gpu, job: RunJob) -> RunResult:
    try:
        with Scope(gpu.handle) as scope:
            return RunResult("done", outputs=_execute(gpu, scope, job))
    except Refused as error:
        return RunResult("refused", str(error))
    except Unsupported as error:
        return RunResult("unsupported", str(error))
    except vk.VkError as error:
        return RunResult("crashed", f"the driver failed with {type(error).__name__}")


def _execute(gpu: Gpu, scope: Scope, job: RunJob) -> dict[str, bytes]:
    buffers = {}
    for name, resource in job.resources.items():
        if not isinstance(resource, Buffer):
            raise Unsupported(f"the Vulkan runner has no {type(resource).__name__}")
        buffers[name] = MappedBuffer(gpu, scope, resource.data)
    pool = scope.create("CommandPool", queueFamilyIndex=gpu.adapter.queue_family)
    info = scope.new("CommandBufferAllocateInfo", commandPool=pool, commandBufferCount=1)
    commands = vk.vkAllocateCommandBuffers(gpu.handle, info)[0]
    vk.vkBeginCommandBuffer(commands, scope.new("CommandBufferBeginInfo"))
    for step in job.passes:
        if not isinstance(step, ComputePass):
            raise Unsupported(f"the Vulkan runner has no {type(step).__name__}")
        record_compute(gpu, scope, commands, step, buffers)
        _publish_writes(scope, commands)
    vk.vkEndCommandBuffer(commands)
    submission = scope.new("SubmitInfo", pCommandBuffers=[commands])
    vk.vkQueueSubmit(gpu.queue, 1, [submission], vk.VK_NULL_HANDLE)
    vk.vkQueueWaitIdle(gpu.queue)
    return {name: buffers[name].read() for name in job.outputs}


def _publish_writes(scope: Scope, commands: Any) -> None:
    """Let later passes and the host see what has been written."""
    barrier = scope.new(
        "MemoryBarrier",
        srcAccessMask=vk.VK_ACCESS_MEMORY_WRITE_BIT,
        dstAccessMask=vk.VK_ACCESS_MEMORY_READ_BIT | vk.VK_ACCESS_MEMORY_WRITE_BIT,
    )
    before = vk.VK_PIPELINE_STAGE_ALL_COMMANDS_BIT
    after = before | vk.VK_PIPELINE_STAGE_HOST_BIT
    vk.vkCmdPipelineBarrier(commands, before, after, 0, 1, [barrier], 0, None, 0, None)
