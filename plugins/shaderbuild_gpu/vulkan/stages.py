"""What compute and render pipelines share: shader modules, their layout and their bindings."""

from __future__ import annotations

import struct
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from functools import lru_cache
from math import prod
from typing import Any

import vulkan as vk

from shaderbuild.plugin import ComputePass, Pass, Program
from shaderbuild_gpu.failures import Refused, Unsupported, check_limit
from shaderbuild_gpu.vulkan import d3d12
from shaderbuild_gpu.vulkan.binding import DescriptorSet
from shaderbuild_gpu.vulkan.buffers import REGISTER
from shaderbuild_gpu.vulkan.enums import constant, stage_bit
from shaderbuild_gpu.vulkan.needs import needs_of
from shaderbuild_gpu.vulkan.recording import Recording
from shaderbuild_gpu.vulkan.scope import Scope
from shaderbuild_gpu.vulkan.spirv import Module

_PACKING = dict(
    zip("bool i8 u8 i16 u16 i32 u32 i64 u64 f16 f32 f64".split(), "IbBhHiIqQefd", strict=True)
)
_STORE_FEATURES = {
    "vertex": "vertexPipelineStoresAndAtomics",
    "fragment": "fragmentStoresAndAtomics",
}
_parsed = lru_cache(32)(Module)


class Stages:
    """A pass's programs, as `modules`, which may be edited until `bind`."""

    def __init__(self, recording: Recording, step: Pass) -> None:
        self._recording, self._step = recording, step
        self.modules = [self._read(program) for program in step.programs]

    def bind(self, hidden: Mapping[str, bytes], state: Callable[[], dict[str, Any]] = dict) -> None:
        """Make and bind a pipeline, with its resources. `state` gives a draw's fixed functions."""
        recording, step = self._recording, self._step
        scope, commands = recording.scope, recording.commands
        kind = "Compute" if isinstance(step, ComputePass) else "Graphics"
        names = ["compute"] if kind == "Compute" else ["vertex", "fragment"]
        stages = list(zip(self.modules, step.programs, names, strict=False))
        descriptors = DescriptorSet(recording, step, {"immediates": step.immediates, **hidden})
        for module, program, stage in stages:
            descriptors.add(module, program, stage_bit(stage))
        set_layout, descriptor_set = descriptors.create()

        pushed, ranges = b"", None
        pushing = sum(stage_bit(stage) for module, _, stage in stages if module.has_push_constants)
        if pushing:
            pushed = step.immediates + bytes(-len(step.immediates) % REGISTER)
            if not pushed:
                raise Refused("the code has push constants, but the source has no immediate data")
            limit = recording.gpu.limits.maxPushConstantsSize
            check_limit("the size of the immediate data", len(pushed), limit)
            ranges = [scope.new("PushConstantRange", stageFlags=pushing, size=len(pushed))]

        def make() -> tuple[ExitStack, Any, Any]:
            with Scope(scope.device) as owner:
                layout = owner.create(
                    "PipelineLayout", pSetLayouts=[set_layout], pPushConstantRanges=ranges
                )
                infos = [self._stage(*each) for each in stages]
                code = {"stage": infos[0]} if kind == "Compute" else {"pStages": infos}
                info = scope.new(f"{kind}PipelineCreateInfo", layout=layout, **code, **state())
                create = getattr(vk, f"vkCreate{kind}Pipelines")
                made = create(scope.device, vk.VK_NULL_HANDLE, 1, [info], None)[0]
                owner.own("Pipeline", made)
                return owner.pop_all(), layout, made

        try:
            _, layout, pipeline = recording.gpu.pipelines.get(recording.job, step, make)
        except vk.VkError as error:
            raise Refused(f"the driver made no pipeline of it ({type(error).__name__})") from None
        point = constant("PIPELINE_BIND_POINT", kind)
        vk.vkCmdBindPipeline(commands, point, pipeline)
        vk.vkCmdBindDescriptorSets(commands, point, layout, 0, 1, [descriptor_set], 0, None)
        if pushed:
            data = vk.ffi.from_buffer(pushed)
            vk.vkCmdPushConstants(commands, layout, pushing, 0, len(pushed), data)

    def _read(self, program: Program) -> Module:
        if "framebuffer_fetch" in program.reflection.get("features", ()):
            raise Unsupported("the Vulkan runner has no framebuffer fetch")
        module = _parsed(d3d12.code_for(program, self._recording.gpu.features)).copy()
        if program.function not in module.entry_points:
            raise Refused(f"the SPIR-V has no entry point '{program.function}'")
        if module.version > (1, 5) and self._recording.gpu.adapter.version < (1, 3):
            raise Unsupported("SPIR-V 1.6 needs Vulkan 1.3, which the device lacks")
        return module

    def _stage(self, module: Module, program: Program, stage: str) -> Any:
        gpu, scope = self._recording.gpu, self._recording.scope
        needs = needs_of(module)
        if any(each.startswith("subgroup ") for each in needs):
            needs.append(f"subgroups in {stage} shaders")
        if "subgroup quad" in needs and stage == "vertex":
            needs.append("subgroupQuadOperationsInAllStages")
        for each in needs:
            gpu.require(each)
        if stage in _STORE_FEATURES and any(each.writable for each in module.descriptors):
            gpu.require(_STORE_FEATURES[stage])
        control = None
        if size := program.reflection.get("subgroup_size"):
            gpu.require("subgroupSizeControl")
            if size not in gpu.adapter.subgroup_sizes:
                raise Unsupported(f"the device has no subgroups of size {size}")
            subgroups = -(-prod(module.workgroup_size) // size)
            check_limit("the number of subgroups", subgroups, gpu.adapter.most_subgroups)
            kind = "PipelineShaderStageRequiredSubgroupSizeCreateInfo"
            control = scope.new(kind, requiredSubgroupSize=size)
        code = module.binary()
        return scope.new(
            "PipelineShaderStageCreateInfo",
            pNext=control,
            stage=stage_bit(stage),
            module=scope.create("ShaderModule", codeSize=len(code), pCode=code),
            pName=program.function.encode() + b"\0",
            pSpecializationInfo=self._specialization(program) if program.overrides else None,
        )

    def _specialization(self, program: Program) -> Any:
        """Only a compiler's own binary still has overrides to apply."""
        scope, data, entries = self._recording.scope, b"", []
        for each in {each["id"]: each for each in program.reflection["overrides"]}.values():
            if each["has_id"]:
                value = struct.pack("=" + _PACKING[each["type"]["scalar"]], each["value"])
                place = {"constantID": each["id"], "offset": len(data), "size": len(value)}
                entries.append(scope.new("SpecializationMapEntry", **place))
                data += value
        if not entries:
            return None
        return scope.new(
            "SpecializationInfo",
            pMapEntries=entries,
            dataSize=len(data),
            pData=vk.ffi.from_buffer(data),
        )
