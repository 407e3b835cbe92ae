"""Match a module's descriptors with the resources that the reflection places there."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import vulkan as vk

from shaderbuild_gpu.failures import Refused, check_limit
from shaderbuild_gpu.vulkan.buffers import MappedBuffer
from shaderbuild_gpu.vulkan.device import Gpu
from shaderbuild_gpu.vulkan.scope import Scope
from shaderbuild_gpu.vulkan.spirv import Descriptor

_TYPES = {
    "uniform_buffer": vk.VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER,
    "storage_buffer": vk.VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
}


def find_resource(descriptor: Descriptor, reflection: Mapping[str, Any]) -> tuple[str, bool]:
    """The name of the resource for a descriptor, and whether it is a hidden one."""
    resources = [
        (entry, key == "hidden")
        for key in ("bindings", "hidden")
        for entry in reflection[key]
        if _place(entry)
    ]
    there = [each for each in resources if _place(each[0]) == (descriptor.set, descriptor.binding)]
    fitting = [each for each in there if each[0]["kind"] == descriptor.kind]
    if len(fitting) > 1:
        fitting = [each for each in fitting if (each[0]["access"] != "read") == descriptor.writable]
    if len(fitting) == 1:
        return fitting[0][0]["name"], fitting[0][1]
    kind = {"other": "texture, typed buffer or sampler"}.get(descriptor.kind, descriptor.kind)
    offered = ", ".join(
        f"{entry['kind'].replace('_', ' ')} '{entry['name']}' at {_show(entry['target'])}"
        for entry, _ in resources
    )
    raise Refused(
        f"the code has the {kind.replace('_', ' ')} '{descriptor.name}' at register "
        f"{descriptor.binding} of space {descriptor.set}, but the source has {offered or 'none'}"
    )


def _place(entry: Mapping[str, Any]) -> tuple[int, int] | None:
    target = entry.get("target") or {}
    return (target["space"], target["register"]) if "register" in target else None


def _show(target: Mapping[str, Any]) -> str:
    return f"register({target['class']}{target['register']}, space{target['space']})"


def create_set(
    gpu: Gpu, scope: Scope, slots: Sequence[tuple[Descriptor, MappedBuffer]]
) -> tuple[Any, Any]:
    """A set's layout and the set itself, with `slots[n]` at binding n."""
    new, limits = scope.new, gpu.limits
    kinds = [descriptor.kind for descriptor, _ in slots]
    for kind, limit in (
        ("uniform_buffer", limits.maxPerStageDescriptorUniformBuffers),
        ("storage_buffer", limits.maxPerStageDescriptorStorageBuffers),
    ):
        check_limit(f"the number of {kind.replace('_', ' ')}s", kinds.count(kind), limit)
    bindings = [
        new(
            "DescriptorSetLayoutBinding",
            binding=index,
            descriptorType=_TYPES[kind],
            descriptorCount=1,
            stageFlags=vk.VK_SHADER_STAGE_ALL,
        )
        for index, kind in enumerate(kinds)
    ]
    layout = scope.create("DescriptorSetLayout", pBindings=bindings or None)
    sizes = [
        new("DescriptorPoolSize", type=type, descriptorCount=max(1, kinds.count(kind)))
        for kind, type in _TYPES.items()
    ]
    pool = scope.create("DescriptorPool", maxSets=1, pPoolSizes=sizes)
    info = new("DescriptorSetAllocateInfo", descriptorPool=pool, pSetLayouts=[layout])
    descriptor_set = vk.vkAllocateDescriptorSets(gpu.handle, info)[0]
    for index, (descriptor, buffer) in enumerate(slots):
        if descriptor.kind == "uniform_buffer":
            size, limit = buffer.padded_size, limits.maxUniformBufferRange
        else:
            size, limit = buffer.size, limits.maxStorageBufferRange
        check_limit(f"the size of '{descriptor.name}'", size, limit)
        write = new(
            "WriteDescriptorSet",
            dstSet=descriptor_set,
            dstBinding=index,
            descriptorCount=1,
            descriptorType=_TYPES[descriptor.kind],
            pBufferInfo=[new("DescriptorBufferInfo", buffer=buffer.handle, range=size)],
        )
        vk.vkUpdateDescriptorSets(gpu.handle, 1, [write], 0, None)
    return layout, descriptor_set
