"""Match a module's descriptors with the resources that the reflection places there."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import vulkan as vk

from shaderbuild.plugin import TEXTURE_FORMATS, Pass, Program, RenderPass
from shaderbuild_gpu.external import expand_external
from shaderbuild_gpu.failures import Refused, Unsupported, check_limit
from shaderbuild_gpu.vulkan import d3d12
from shaderbuild_gpu.vulkan.images import GENERAL, Image
from shaderbuild_gpu.vulkan.recording import Recording
from shaderbuild_gpu.vulkan.spirv import Descriptor, ImageType, Module
from shaderbuild_gpu.vulkan.words import format_of

Entry = Mapping[str, Any]

_TYPES = {
    "uniform_buffer": (vk.VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, "UniformBuffers"),
    "storage_buffer": (vk.VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, "StorageBuffers"),
    "texture": (vk.VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE, "SampledImages"),
    "storage_texture": (vk.VK_DESCRIPTOR_TYPE_STORAGE_IMAGE, "StorageImages"),
    "sampler": (vk.VK_DESCRIPTOR_TYPE_SAMPLER, "Samplers"),
    "combined": (vk.VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, "Samplers"),
}
"""By a descriptor's kind: its type, and the end of its limit's name."""


@dataclass(frozen=True)
class _Slot:
    kind: str
    stage: int
    info: dict[str, Any]


class DescriptorSet:
    """One set for all of a pass's stages. `hidden` has the bytes of the hidden cbuffers."""

    def __init__(self, recording: Recording, step: Pass, hidden: Mapping[str, bytes]) -> None:
        self._recording, self._step = recording, step
        self._textures, parameters = expand_external(step, recording.job.resources)
        self._hidden = {**hidden, **parameters}
        self._slots: list[_Slot] = []
        self._formats: dict[ImageType, set[str]] = {}

    def add(self, module: Module, program: Program, stage: int) -> None:
        """Give each descriptor of a module its resource, and move it to its place in the set."""
        kinds = [descriptor.kind for descriptor in module.descriptors]
        kinds += ["sampler" for descriptor in module.descriptors if descriptor.combined]
        for kind, (_, ending) in _TYPES.items():
            limit = getattr(self._recording.gpu.limits, f"maxPerStageDescriptor{ending}")
            check_limit(f"the number of {_words(kind)}s", kinds.count(kind), limit)
        self._formats.clear()
        for descriptor in module.descriptors:
            entry = _find_entry(descriptor, program.reflection)
            if descriptor.image:
                info = self._image_info(program, descriptor, entry)
            elif descriptor.kind == "sampler":
                sampler = self._recording.samplers[self._step.bindings[entry["name"]]]
                info = {"pImageInfo": [self._new("DescriptorImageInfo", sampler=sampler)]}
            else:
                info = self._buffer_info(program, descriptor, entry)
            module.rebind(descriptor, len(self._slots))
            kind = "combined" if descriptor.combined else descriptor.kind
            self._slots.append(_Slot(kind, stage, info))
        if d3d12.follows_d3d12(program):
            d3d12.state_formats(module, self._formats)

    def create(self) -> tuple[Any, Any]:
        """The set's layout, and the set."""
        gpu, scope, new = self._recording.gpu, self._recording.scope, self._new
        bindings = [
            new(
                "DescriptorSetLayoutBinding",
                binding=index,
                descriptorType=_TYPES[slot.kind][0],
                descriptorCount=1,
                stageFlags=slot.stage,
            )
            for index, slot in enumerate(self._slots)
        ]
        layout = scope.create("DescriptorSetLayout", pBindings=bindings or None)
        sizes = [
            new("DescriptorPoolSize", type=type, descriptorCount=len(self._slots) + 1)
            for type, _ in _TYPES.values()
        ]
        pool = scope.create("DescriptorPool", maxSets=1, pPoolSizes=sizes)
        info = new("DescriptorSetAllocateInfo", descriptorPool=pool, pSetLayouts=[layout])
        descriptor_set = vk.vkAllocateDescriptorSets(gpu.handle, info)[0]
        for index, slot in enumerate(self._slots):
            write = new(
                "WriteDescriptorSet",
                dstSet=descriptor_set,
                dstBinding=index,
                descriptorCount=1,
                descriptorType=_TYPES[slot.kind][0],
                **slot.info,
            )
            vk.vkUpdateDescriptorSets(gpu.handle, 1, [write], 0, None)
        return layout, descriptor_set

    def _new(self, struct: str, **members: Any) -> Any:
        return self._recording.scope.new(struct, **members)

    def _buffer_info(
        self, program: Program, descriptor: Descriptor, entry: Entry
    ) -> dict[str, Any]:
        gpu, name = self._recording.gpu, entry["name"]
        if entry in program.reflection["bindings"]:
            buffer = self._recording.buffers[self._step.bindings[name]]
        elif name in self._hidden:
            buffer = self._recording.constant_buffer(self._hidden[name])
        else:
            raise Unsupported(f"the Vulkan runner cannot fill the hidden resource '{name}'")
        if descriptor.kind == "uniform_buffer":
            size, limit = buffer.padded_size, gpu.limits.maxUniformBufferRange
        else:
            size, limit = buffer.size, gpu.limits.maxStorageBufferRange
        check_limit(f"the size of '{name}'", size, limit)
        return {
            "pBufferInfo": [self._new("DescriptorBufferInfo", buffer=buffer.handle, range=size)]
        }

    def _image_info(self, program: Program, descriptor: Descriptor, entry: Entry) -> dict[str, Any]:
        step, declared = self._step, descriptor.image
        assert declared
        is_plane = entry["name"] in self._textures.keys() - step.bindings.keys()
        if is_plane or entry in program.reflection["bindings"]:
            image = self._recording.images[self._textures[entry["name"]]]
            format = image.texture.format
        elif isinstance(step, RenderPass) and entry.get("member") in step.pixel_local:
            image = self._recording.images[step.pixel_local[entry["member"]]]
            format = entry["format"]
        else:
            raise Unsupported(
                f"the Vulkan runner cannot fill the hidden resource '{entry['name']}'"
            )
        _check_fit(descriptor, image, format)
        storage = descriptor.kind == "storage_texture"
        if storage:
            self._formats.setdefault(declared, set()).add(format)
        view = image.view(declared.shape, int(storage), format_of(TEXTURE_FORMATS[format]))
        info = self._new("DescriptorImageInfo", imageView=view, imageLayout=GENERAL)
        if descriptor.combined:
            if f"{entry['name']}_sampler" not in step.bindings:
                raise Refused(f"the code has a sampler in '{descriptor.name}', but the source none")
            info.sampler = self._recording.samplers[step.bindings[f"{entry['name']}_sampler"]]
        return {"pImageInfo": [info]}


def _check_fit(descriptor: Descriptor, image: Image, format: str) -> None:
    declared, texture = descriptor.image, image.texture
    assert declared
    dimension = declared.shape.removesuffix("-array")
    if dimension == "cube":
        fits = texture.size[0] == texture.size[1] and image.layers % 6 == 0
    else:
        fits = dimension == texture.dimension
    if not fits or declared.multisampled != (texture.samples > 1):
        shape = "multisampled " * declared.multisampled + declared.shape
        given = (
            f"{texture.dimension}, {'x'.join(map(str, texture.size))}, {texture.samples} samples"
        )
        raise Refused(f"the code has '{descriptor.name}' as {shape}, but its texture is {given}")
    if declared.scalar != TEXTURE_FORMATS[format].scalar:
        raise Refused(
            f"the code reads {declared.scalar} from '{descriptor.name}', a {format} texture"
        )


def _find_entry(descriptor: Descriptor, reflection: Mapping[str, Any]) -> Entry:
    """The reflection's binding or hidden resource for a descriptor."""
    entries = [each for each in (*reflection["bindings"], *reflection["hidden"]) if _place(each)]
    there = [each for each in entries if _place(each) == (descriptor.set, descriptor.binding)]
    fitting = [each for each in there if descriptor.kind == _descriptor_kind(each)]
    if len(fitting) > 1:
        fitting = [each for each in fitting if (each["access"] != "read") == descriptor.writable]
    if len(fitting) == 1:
        found: Entry = fitting[0]
        return found
    kind = {"other": "typed buffer or array"}.get(descriptor.kind, descriptor.kind)
    offered = ", ".join(
        f"{_words(each['kind'])} '{each['name']}' at {_show(each['target'])}" for each in entries
    )
    raise Refused(
        f"the code has the {_words(kind)} '{descriptor.name}' at register "
        f"{descriptor.binding} of space {descriptor.set}, but the source has {offered or 'none'}"
    )


def _descriptor_kind(entry: Entry) -> str:
    kind: str = entry["kind"]
    if kind == "storage_texture":
        return "texture" if entry["target"].get("class") == "t" else kind
    return kind if kind.endswith("buffer") else kind.rpartition("_")[2]


def _place(entry: Entry) -> tuple[int, int] | None:
    target = entry.get("target") or {}
    if "set" in target:
        return target["set"], target["binding"]
    return (target["space"], target["register"]) if "register" in target else None


def _show(target: Entry) -> str:
    if "set" in target:
        return f"set {target['set']}, binding {target['binding']}"
    return f"register({target['class']}{target['register']}, space{target['space']})"


def _words(kind: str) -> str:
    return kind.replace("_", " ")
