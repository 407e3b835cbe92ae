"""A render pass's attachments: what is cleared, blended and resolved."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import vulkan as vk

from shaderbuild.plugin import TEXTURE_FORMATS, Blend, ColorTarget, RenderPass
from shaderbuild_gpu.failures import Unsupported, check_limit
from shaderbuild_gpu.usage import written_locations
from shaderbuild_gpu.vulkan.enums import constant
from shaderbuild_gpu.vulkan.images import GENERAL, Image
from shaderbuild_gpu.vulkan.recording import Recording

_UNUSED = 0xFFFFFFFF
_CLEAR_MEMBERS = {"f32": ("float32", float), "i32": ("int32", int), "u32": ("uint32", int)}


class Targets:
    """`inputs` has the texture of each input attachment, by its index."""

    def __init__(self, recording: Recording, step: RenderPass, inputs: Mapping[int, str]) -> None:
        self._recording, self._step, self._new = recording, step, recording.scope.new
        by_location = {color.location: color for color in step.colors}
        self._colors = [by_location.get(n) for n in range(max(by_location, default=-1) + 1)]
        limit = recording.gpu.limits.maxColorAttachments
        check_limit("the number of colour targets", len(self._colors), limit)
        self._inputs = [inputs.get(n, "") for n in range(max(inputs, default=-1) + 1)]
        limit = recording.gpu.limits.maxPerStageDescriptorInputAttachments
        check_limit("the number of input attachments", len(self._inputs), limit)
        self._attachments: list[tuple[Image, Any]] = []
        self.render_pass = self._create_render_pass()
        first = self._attachments[0][0].texture
        self.width, self.height, self.samples = *first.size[:2], first.samples
        self.area = self._new(
            "Rect2D", extent=self._new("Extent2D", width=self.width, height=self.height)
        )

    def begin(self) -> None:
        framebuffer = self._recording.scope.create(
            "Framebuffer",
            renderPass=self.render_pass,
            pAttachments=[image.view("2d", levels=1) for image, _ in self._attachments],
            width=self.width,
            height=self.height,
            layers=1,
        )
        info = self._new(
            "RenderPassBeginInfo",
            renderPass=self.render_pass,
            framebuffer=framebuffer,
            renderArea=self.area,
            pClearValues=[clear or self._new("ClearValue") for _, clear in self._attachments],
        )
        vk.vkCmdBeginRenderPass(self._recording.commands, info, vk.VK_SUBPASS_CONTENTS_INLINE)

    def blend_state(self) -> Any:
        states = [self._blend(color) for color in self._colors]
        if len(set(map(repr, states))) > 1:
            self._recording.gpu.require("independentBlend")
        return self._new(
            "PipelineColorBlendStateCreateInfo",
            pAttachments=[self._new("PipelineColorBlendAttachmentState", **s) for s in states]
            or None,
            blendConstants=list(self._step.blend_constant),
        )

    def depth_state(self) -> Any:
        depth = self._step.depth
        return self._new(
            "PipelineDepthStencilStateCreateInfo",
            depthTestEnable=depth is not None,
            depthWriteEnable=depth is not None and depth.write,
            depthCompareOp=constant("COMPARE_OP", depth.compare if depth else "always"),
        )

    def _create_render_pass(self) -> Any:
        new, depth = self._new, self._step.depth
        colors = [
            self._attach(color.texture, self._clear_color(color)) if color else self._attach("")
            for color in self._colors
        ]
        depth_reference = None
        if depth:
            clear = new("ClearValue", depthStencil=new("ClearDepthStencilValue", depth=depth.clear))
            depth_reference = self._attach(depth.texture, None if depth.clear is None else clear)
        resolves = [self._attach(color.resolve if color else "") for color in self._colors]
        inputs = {name: self._attach(name) for name in dict.fromkeys(self._inputs)}
        subpass = new(
            "SubpassDescription",
            pInputAttachments=[inputs[name] for name in self._inputs] or None,
            colorAttachmentCount=len(colors),
            pColorAttachments=colors or None,
            pResolveAttachments=resolves or None,
            pDepthStencilAttachment=depth_reference,
        )
        descriptions = [
            new(
                "AttachmentDescription",
                format=image.format,
                samples=image.texture.samples,
                loadOp=constant("ATTACHMENT_LOAD_OP", "load" if clear is None else "clear"),
                initialLayout=GENERAL,
                finalLayout=GENERAL,
            )
            for image, clear in self._attachments
        ]
        scope = self._recording.scope
        return scope.create("RenderPass", pAttachments=descriptions, pSubpasses=[subpass])

    def _attach(self, name: str, clear: Any = None) -> Any:
        if not name:
            return self._new("AttachmentReference", attachment=_UNUSED)
        self._attachments.append((self._recording.images[name], clear))
        index = len(self._attachments) - 1
        return self._new("AttachmentReference", attachment=index, layout=GENERAL)

    def _clear_color(self, color: ColorTarget) -> Any:
        if color.clear is None:
            return None
        format = TEXTURE_FORMATS[self._recording.images[color.texture].texture.format]
        member, convert = _CLEAR_MEMBERS[format.scalar]
        value = self._new("ClearColorValue", **{member: list(map(convert, color.clear))})
        return self._new("ClearValue", color=value)

    def _blend(self, color: ColorTarget | None) -> dict[str, int]:
        if color is None or color.location not in written_locations(self._step):
            return {}
        if color.blend is None:
            return {"colorWriteMask": 0xF}
        gpu, image = self._recording.gpu, self._recording.images[color.texture]
        offered = vk.vkGetPhysicalDeviceFormatProperties(gpu.adapter.handle, image.format)
        if not offered.optimalTilingFeatures & vk.VK_FORMAT_FEATURE_COLOR_ATTACHMENT_BLEND_BIT:
            raise Unsupported(f"the device cannot blend {image.texture.format}")
        if any("src1" in each.src_factor + each.dst_factor for each in color.blend):
            gpu.require("dualSrcBlend")
        equations = _equation("Color", color.blend[0]) | _equation("Alpha", color.blend[1])
        return {"colorWriteMask": 0xF, "blendEnable": True, **equations}


def _equation(part: str, blend: Blend) -> dict[str, int]:
    return {
        f"src{part}BlendFactor": constant("BLEND_FACTOR", blend.src_factor),
        f"dst{part}BlendFactor": constant("BLEND_FACTOR", blend.dst_factor),
        f"{part.lower()}BlendOp": constant("BLEND_OP", blend.operation),
    }
