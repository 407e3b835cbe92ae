"""Record a render pass."""

from __future__ import annotations

import struct
from typing import Any

import vulkan as vk

from shaderbuild.plugin import VERTEX_FORMATS, Program, RenderPass
from shaderbuild_gpu.failures import Refused, Unsupported, check_limit
from shaderbuild_gpu.vulkan import d3d12
from shaderbuild_gpu.vulkan.binding import input_attachments
from shaderbuild_gpu.vulkan.enums import constant, format_of
from shaderbuild_gpu.vulkan.recording import Recording
from shaderbuild_gpu.vulkan.scope import Scope
from shaderbuild_gpu.vulkan.spirv import Module, Varying
from shaderbuild_gpu.vulkan.stages import Stages
from shaderbuild_gpu.vulkan.targets import Targets


def record_render(recording: Recording, step: RenderPass) -> None:
    stages = Stages(recording, step)
    vertex = stages.modules[0]
    if step.fragment and not step.links_unread_inputs:
        stages.modules[1].drop_inputs(_unread_inputs(stages.modules[1], step.fragment))
    if d3d12.follows_d3d12(step.vertex):
        d3d12.place_vertex_inputs(vertex, step.vertex)
    if step.fragment and any(map(d3d12.follows_d3d12, step.programs)):
        d3d12.link(vertex, stages.modules[1], step.programs)
    for varying in (each for each in vertex.inputs if each.id in vertex.used):
        if all(each.location != vertex.location(varying) for each in step.attributes):
            place = f"'{varying.name}' at location {vertex.location(varying)}"
            raise Refused(f"the code reads the vertex input {place}, which the source lacks")
    limit = recording.gpu.limits.maxVertexInputBindings
    check_limit("the number of vertex inputs", len(step.attributes), limit)
    if step.vertex.options.get("remap_depth"):
        raise Unsupported("the option 'remap_depth' gives a range of depth that Vulkan lacks")
    if step.topology == "point-list":
        recording.gpu.require("maintenance5")
    inputs = input_attachments(stages.modules[1], step.fragment, step) if step.fragment else {}
    targets = Targets(recording, step, inputs)

    first_index = struct.pack("<2I", step.first, step.first_instance)
    hidden = {"first_index": first_index, "draw_index": bytes(4)}
    stages.bind(hidden, lambda: _fixed_functions(recording.scope, step, targets))
    targets.begin()
    _draw(recording, step)
    vk.vkCmdEndRenderPass(recording.commands)


def _draw(recording: Recording, step: RenderPass) -> None:
    commands, first, first_instance = recording.commands, step.first, step.first_instance
    # D3D12's SV_VertexID and SV_InstanceID leave the bases out, and Vulkan's indices include them.
    # So for D3D12 the bases move into the buffers' offsets.
    moved = d3d12.follows_d3d12(step.vertex)
    for index, attribute in enumerate(step.attributes):
        base = first_instance if attribute.per_instance else first
        offset = attribute.offset + base * attribute.stride * moved
        buffer = recording.buffers[attribute.buffer].handle
        vk.vkCmdBindVertexBuffers(commands, index, 1, [buffer], [offset])
    if moved:
        first = first_instance = 0
    if step.indices:
        indices = recording.buffers[step.indices].handle
        vk.vkCmdBindIndexBuffer(commands, indices, 0, vk.VK_INDEX_TYPE_UINT32)
        vk.vkCmdDrawIndexed(commands, step.count, step.instances, 0, first, first_instance)
    else:
        vk.vkCmdDraw(commands, step.count, step.instances, first, first_instance)


def _unread_inputs(module: Module, program: Program) -> set[Varying]:
    if d3d12.follows_d3d12(program):
        return {each for each in module.inputs if each.id not in module.used}
    read = {each.get("location") for each in program.reflection["inputs"]}
    return {each for each in module.inputs if module.location(each) not in read}


def _vertex_state(scope: Scope, step: RenderPass) -> Any:
    bindings, attributes = [], []
    for index, each in enumerate(step.attributes):
        rate = constant("VERTEX_INPUT_RATE", "instance" if each.per_instance else "vertex")
        bindings.append(
            scope.new(
                "VertexInputBindingDescription", binding=index, stride=each.stride, inputRate=rate
            )
        )
        attributes.append(
            scope.new(
                "VertexInputAttributeDescription",
                location=each.location,
                binding=index,
                format=format_of(VERTEX_FORMATS[each.format]),
            )
        )
    return scope.new(
        "PipelineVertexInputStateCreateInfo",
        pVertexBindingDescriptions=bindings or None,
        pVertexAttributeDescriptions=attributes or None,
    )


def _fixed_functions(scope: Scope, step: RenderPass, targets: Targets) -> dict[str, Any]:
    # A negative height turns y up, as it is in WebGPU and D3D12, unless the code does that.
    y, height = (
        (0, targets.height)
        if step.vertex.options.get("flip_y")
        else (targets.height, -targets.height)
    )
    viewport = scope.new("Viewport", y=y, width=targets.width, height=height, maxDepth=1.0)
    return {
        "renderPass": targets.render_pass,
        "pVertexInputState": _vertex_state(scope, step),
        "pColorBlendState": targets.blend_state(),
        "pDepthStencilState": targets.depth_state(),
        "pInputAssemblyState": scope.new(
            "PipelineInputAssemblyStateCreateInfo",
            topology=constant("PRIMITIVE_TOPOLOGY", step.topology),
            primitiveRestartEnable=step.topology.endswith("strip"),
        ),
        "pViewportState": scope.new(
            "PipelineViewportStateCreateInfo", pViewports=[viewport], pScissors=[targets.area]
        ),
        "pRasterizationState": scope.new(
            "PipelineRasterizationStateCreateInfo",
            cullMode=constant("CULL_MODE", step.cull),
            frontFace=constant("FRONT_FACE", step.front_face),
            lineWidth=1.0,
        ),
        "pMultisampleState": scope.new(
            "PipelineMultisampleStateCreateInfo", rasterizationSamples=targets.samples
        ),
    }
