"""Textures and samplers. Every image stays in the general layout."""

from __future__ import annotations

from collections.abc import Set
from typing import Any

import vulkan as vk

from shaderbuild.plugin import TEXTURE_FORMATS, Sampler, Texture
from shaderbuild_gpu.failures import Unsupported, check_limit
from shaderbuild_gpu.vulkan.buffers import MappedBuffer
from shaderbuild_gpu.vulkan.device import Gpu
from shaderbuild_gpu.vulkan.enums import constant, format_of
from shaderbuild_gpu.vulkan.scope import Scope

GENERAL = vk.VK_IMAGE_LAYOUT_GENERAL
_ALL_COMMANDS = vk.VK_PIPELINE_STAGE_ALL_COMMANDS_BIT


class Image:
    """A texture. Its first content is recorded into `commands`."""

    def __init__(
        self, gpu: Gpu, scope: Scope, commands: Any, texture: Texture, uses: Set[str]
    ) -> None:
        self.texture = texture
        self._gpu, self._scope, self._commands = gpu, scope, commands
        self._texel = TEXTURE_FORMATS[texture.format]
        self.format = format_of(self._texel)
        self._is_depth = self._texel.channels == "d"
        self._aspect = constant("IMAGE_ASPECT", "depth-bit" if self._is_depth else "color-bit")
        self.layers = 1 if texture.dimension == "3d" else texture.size[2]
        self._views: dict[tuple[str, int, int], Any] = {}
        self.handle = self._create(uses)
        needs = vk.vkGetImageMemoryRequirements(gpu.handle, self.handle)
        vk.vkBindImageMemory(gpu.handle, self.handle, gpu.allocate(scope, needs), 0)
        levels = texture.levels if texture.samples == 1 else ()
        self._staging = [MappedBuffer(gpu, scope, data) for data in levels]
        self._fill()

    def view(self, shape: str, levels: int = 0, format: int = 0) -> Any:
        """`shape` is a view dimension, such as "2d-array". With no `levels`, it sees them all."""
        layers = self.layers if shape.endswith("array") else 6 if shape == "cube" else 1
        if (shape, levels, format) not in self._views:
            self._views[shape, levels, format] = self._scope.create(
                "ImageView",
                image=self.handle,
                viewType=constant("IMAGE_VIEW_TYPE", shape),
                format=format or self.format,
                subresourceRange=self._range(levels or len(self.texture.levels), layers),
            )
        return self._views[shape, levels, format]

    def copy_out(self) -> MappedBuffer:
        """A buffer that holds the first level once the commands have run."""
        buffer, region = self._staging[0], [self._region(0)]
        vk.vkCmdCopyImageToBuffer(self._commands, self.handle, GENERAL, buffer.handle, 1, region)
        return buffer

    def _create(self, uses: Set[str]) -> Any:
        texture = self.texture
        width, height, _ = texture.size
        target = "depth-stencil-attachment" if self._is_depth else "color-attachment"
        words = ["transfer-src", "transfer-dst", *(target if u == "target" else u for u in uses)]
        usage = sum(constant("IMAGE_USAGE", f"{word}-bit") for word in words)
        flags = 0
        if texture.dimension == "2d" and width == height and self.layers % 6 == 0:
            flags |= vk.VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT
        if "storage" in uses and self._texel.bits == (32,):
            # Pixel-local storage may be viewed in another format than its member's.
            flags |= vk.VK_IMAGE_CREATE_MUTABLE_FORMAT_BIT
        kind = constant("IMAGE_TYPE", texture.dimension)
        what = f"a {texture.dimension} {texture.format} texture"
        try:
            most = vk.vkGetPhysicalDeviceImageFormatProperties(
                self._gpu.adapter.handle, self.format, kind, 0, usage, flags
            )
        except vk.VkErrorFormatNotSupported:
            raise Unsupported(
                f"the device cannot use {what} as {', '.join(sorted(uses))}"
            ) from None
        if not most.sampleCounts & texture.samples:
            raise Unsupported(f"the device cannot give {what} {texture.samples} samples")
        extent = self._extent(0)
        for axis in ("width", "height", "depth"):
            limit = getattr(most.maxExtent, axis)
            check_limit(f"the {axis} of {what}", getattr(extent, axis), limit)
        check_limit(f"the number of layers of {what}", self.layers, most.maxArrayLayers)
        return self._scope.create(
            "Image",
            flags=flags,
            imageType=kind,
            format=self.format,
            extent=extent,
            mipLevels=len(texture.levels),
            arrayLayers=self.layers,
            samples=texture.samples,
            usage=usage,
        )

    def _fill(self) -> None:
        commands, new = self._commands, self._scope.new
        whole = self._range(len(self.texture.levels), self.layers)
        barrier = new(
            "ImageMemoryBarrier",
            dstAccessMask=vk.VK_ACCESS_MEMORY_WRITE_BIT,
            newLayout=GENERAL,
            image=self.handle,
            subresourceRange=whole,
        )
        vk.vkCmdPipelineBarrier(
            commands, _ALL_COMMANDS, _ALL_COMMANDS, 0, 0, None, 0, None, 1, [barrier]
        )
        if self.texture.samples == 1:
            for level, buffer in enumerate(self._staging):
                source, region = buffer.handle, [self._region(level)]
                vk.vkCmdCopyBufferToImage(commands, source, self.handle, GENERAL, 1, region)
        elif self._is_depth:
            zero = new("ClearDepthStencilValue")
            vk.vkCmdClearDepthStencilImage(commands, self.handle, GENERAL, zero, 1, [whole])
        else:
            zero = new("ClearColorValue")
            vk.vkCmdClearColorImage(commands, self.handle, GENERAL, zero, 1, [whole])

    def _range(self, levels: int, layers: int) -> Any:
        return self._scope.new(
            "ImageSubresourceRange", aspectMask=self._aspect, levelCount=levels, layerCount=layers
        )

    def _extent(self, level: int) -> Any:
        width, height, depth = self.texture.level_size(level)
        depth = depth if self.texture.dimension == "3d" else 1
        return self._scope.new("Extent3D", width=width, height=height, depth=depth)

    def _region(self, level: int) -> Any:
        new = self._scope.new
        layers = new(
            "ImageSubresourceLayers",
            aspectMask=self._aspect,
            mipLevel=level,
            layerCount=self.layers,
        )
        return new("BufferImageCopy", imageSubresource=layers, imageExtent=self._extent(level))


def create_sampler(scope: Scope, sampler: Sampler) -> Any:
    u, v, w = (constant("SAMPLER_ADDRESS_MODE", mode) for mode in sampler.address)
    return scope.create(
        "Sampler",
        magFilter=constant("FILTER", sampler.mag_filter),
        minFilter=constant("FILTER", sampler.min_filter),
        mipmapMode=constant("SAMPLER_MIPMAP_MODE", sampler.mipmap_filter),
        addressModeU=u,
        addressModeV=v,
        addressModeW=w,
        compareEnable=bool(sampler.compare),
        compareOp=constant("COMPARE_OP", sampler.compare or "never"),
        minLod=sampler.lod[0],
        maxLod=sampler.lod[1],
    )
