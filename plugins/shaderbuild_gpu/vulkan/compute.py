"""Record a compute pass."""

from __future__ import annotations

import struct
from collections.abc import Mapping
from math import prod
from typing import Any

import vulkan as vk

from shaderbuild.plugin import ComputePass, Program
from shaderbuild_gpu.failures import Refused, Unsupported, check_limit
from shaderbuild_gpu.vulkan.binding import create_set, find_resource
from shaderbuild_gpu.vulkan.buffers import REGISTER, MappedBuffer
from shaderbuild_gpu.vulkan.device import SUBGROUP_FEATURES, Gpu
from shaderbuild_gpu.vulkan.scope import Scope
from shaderbuild_gpu.vulkan.spirv import Module

_CAPABILITY_FEATURES = {
    9: "shaderFloat16",
    10: "shaderFloat64",
    11: "shaderInt64",
    12: "shaderBufferInt64Atomics",
    22: "shaderInt16",
    39: "shaderInt8",
    **dict(enumerate(SUBGROUP_FEATURES, 61)),
    4433: "storageBuffer16BitAccess",
    4434: "uniformAndStorageBuffer16BitAccess",
    4435: "storagePushConstant16",
    5345: "vulkanMemoryModel",
    6019: "shaderIntegerDotProduct",
}
_STAGE = vk.VK_SHADER_STAGE_COMPUTE_BIT
_BIND_POINT = vk.VK_PIPELINE_BIND_POINT_COMPUTE


def record_compute(
    gpu: Gpu, scope: Scope, commands: Any, step: ComputePass, buffers: Mapping[str, MappedBuffer]
) -> None:
    module = _read_module(gpu, step.program)
    _check_sizes(gpu, module, step)
    hidden = {"immediates": step.immediates, "num_workgroups": struct.pack("<3I", *step.workgroups)}
    slots = []
    for descriptor in module.descriptors:
        name, is_hidden = find_resource(descriptor, step.program.reflection)
        if not is_hidden:
            slots.append((descriptor, buffers[step.bindings[name]]))
        elif name in hidden:
            slots.append((descriptor, MappedBuffer(gpu, scope, hidden[name])))
        else:
            raise Unsupported(f"the Vulkan runner cannot fill the hidden resource '{name}'")
    set_layout, descriptor_set = create_set(gpu, scope, slots)

    pushed, ranges = b"", None
    if module.has_push_constants:
        pushed = step.immediates + bytes(-len(step.immediates) % REGISTER)
        if not pushed:
            raise Refused("the code has push constants, but the source has no immediate data")
        check_limit("the size of the immediate data", len(pushed), gpu.limits.maxPushConstantsSize)
        ranges = [scope.new("PushConstantRange", stageFlags=_STAGE, size=len(pushed))]
    layout = scope.create("PipelineLayout", pSetLayouts=[set_layout], pPushConstantRanges=ranges)

    code = module.renumbered()
    stage = scope.new(
        "PipelineShaderStageCreateInfo",
        stage=_STAGE,
        module=scope.create("ShaderModule", codeSize=len(code), pCode=code),
        pName=step.program.function.encode() + b"\0",
    )
    info = scope.new("ComputePipelineCreateInfo", stage=stage, layout=layout)
    try:
        pipeline = vk.vkCreateComputePipelines(gpu.handle, vk.VK_NULL_HANDLE, 1, [info], None)[0]
    except vk.VkError as error:
        raise Refused(f"the driver made no pipeline of it ({type(error).__name__})") from None
    vk.vkCmdBindPipeline(commands, _BIND_POINT, scope.own("Pipeline", pipeline))
    vk.vkCmdBindDescriptorSets(commands, _BIND_POINT, layout, 0, 1, [descriptor_set], 0, None)
    if pushed:
        vk.vkCmdPushConstants(commands, layout, _STAGE, 0, len(pushed), vk.ffi.from_buffer(pushed))
    vk.vkCmdDispatch(commands, *step.workgroups)


def _read_module(gpu: Gpu, program: Program) -> Module:
    module = Module(program.code if isinstance(program.code, bytes) else b"")
    if program.function not in module.entry_points:
        raise Refused(f"the SPIR-V has no entry point '{program.function}'")
    if module.version > (1, 5) and gpu.adapter.version < (1, 3):
        raise Unsupported("SPIR-V 1.6 needs Vulkan 1.3, which the device lacks")
    for capability in module.capabilities:
        feature = _CAPABILITY_FEATURES.get(capability)
        if feature and feature not in gpu.features:
            raise Unsupported(f"the device lacks the feature '{feature}'")
    return module


def _check_sizes(gpu: Gpu, module: Module, step: ComputePass) -> None:
    limits, size = gpu.limits, module.workgroup_size
    check_limit("the workgroup's size", prod(size), limits.maxComputeWorkGroupInvocations)
    for axis, name in enumerate("xyz"):
        check_limit(f"the workgroup's {name}", size[axis], limits.maxComputeWorkGroupSize[axis])
        limit = limits.maxComputeWorkGroupCount[axis]
        check_limit(f"the dispatch's {name}", step.workgroups[axis], limit)
