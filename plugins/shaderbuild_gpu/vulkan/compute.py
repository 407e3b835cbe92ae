"""Record a compute pass."""

from __future__ import annotations

import struct
from math import prod

import vulkan as vk

from shaderbuild.plugin import ComputePass
from shaderbuild_gpu.failures import check_limit
from shaderbuild_gpu.vulkan.recording import Recording
from shaderbuild_gpu.vulkan.stages import Stages


def record_compute(recording: Recording, step: ComputePass) -> None:
    stages = Stages(recording, step)
    limits, size = recording.gpu.limits, stages.modules[0].workgroup_size
    check_limit("the workgroup's size", prod(size), limits.maxComputeWorkGroupInvocations)
    shared = stages.modules[0].workgroup_bytes
    check_limit("the size of the workgroup's memory", shared, limits.maxComputeSharedMemorySize)
    for axis, name in enumerate("xyz"):
        check_limit(f"the workgroup's {name}", size[axis], limits.maxComputeWorkGroupSize[axis])
        limit = limits.maxComputeWorkGroupCount[axis]
        check_limit(f"the dispatch's {name}", step.workgroups[axis], limit)
    stages.bind({"num_workgroups": struct.pack("<3I", *step.workgroups)})
    vk.vkCmdDispatch(recording.commands, *step.workgroups)
