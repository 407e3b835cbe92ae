"""Open a device with every feature that shaders may ask for."""

from __future__ import annotations

from contextlib import suppress
from typing import Any

import vulkan as vk

from shaderbuild_gpu.drivers import no_device
from shaderbuild_gpu.failures import Unsupported
from shaderbuild_gpu.pipelines import Pipelines
from shaderbuild_gpu.vulkan.instance import Adapter
from shaderbuild_gpu.vulkan.memory_types import ranked_memory_types
from shaderbuild_gpu.vulkan.scope import Scope

_CORE = (
    "robustBufferAccess",
    "dualSrcBlend",
    "fragmentStoresAndAtomics",
    "geometryShader",
    "imageCubeArray",
    "independentBlend",
    "sampleRateShading",
    "shaderClipDistance",
    "shaderCullDistance",
    "shaderFloat64",
    "shaderImageGatherExtended",
    "shaderInt16",
    "shaderInt64",
    "shaderResourceMinLod",
    "shaderStorageImageExtendedFormats",
    "shaderStorageImageReadWithoutFormat",
    "shaderStorageImageWriteWithoutFormat",
    "vertexPipelineStoresAndAtomics",
)
_FURTHER = {
    "Vulkan11Features": (
        "shaderDrawParameters",
        "storageBuffer16BitAccess",
        "storageInputOutput16",
        "storagePushConstant16",
        "uniformAndStorageBuffer16BitAccess",
    ),
    "Vulkan12Features": (
        "scalarBlockLayout",
        "shaderBufferInt64Atomics",
        "shaderFloat16",
        "shaderInt8",
        "shaderSharedInt64Atomics",
        "shaderSubgroupExtendedTypes",
        "storageBuffer8BitAccess",
        "storagePushConstant8",
        "uniformAndStorageBuffer8BitAccess",
        "uniformBufferStandardLayout",
        "vulkanMemoryModel",
        "vulkanMemoryModelDeviceScope",
    ),
    "ShaderDemoteToHelperInvocationFeatures": ("shaderDemoteToHelperInvocation",),
    "ShaderIntegerDotProductFeatures": ("shaderIntegerDotProduct",),
    "ImageRobustnessFeatures": ("robustImageAccess",),
    # D3D12 reads zeros past the end of a buffer or an image and drops writes there, so HLSL may
    # rely on that. The older robustness lets either reach anywhere within the resource.
    "Robustness2FeaturesEXT": ("robustBufferAccess2", "robustImageAccess2"),
    "Maintenance4Features": ("maintenance4",),
    # With this, a point whose shader gives it no size is one pixel, as in D3D12 and WebGPU.
    "Maintenance5FeaturesKHR": ("maintenance5",),
    "SubgroupSizeControlFeatures": ("subgroupSizeControl",),
    "FragmentShaderInterlockFeaturesEXT": (
        "fragmentShaderPixelInterlock",
        "fragmentShaderSampleInterlock",
    ),
}
_EXTENSIONS = {
    "ShaderDemoteToHelperInvocationFeatures": "VK_EXT_shader_demote_to_helper_invocation",
    "ShaderIntegerDotProductFeatures": "VK_KHR_shader_integer_dot_product",
    "ImageRobustnessFeatures": "VK_EXT_image_robustness",
    "Robustness2FeaturesEXT": "VK_EXT_robustness2",
    "Maintenance4Features": "VK_KHR_maintenance4",
    "Maintenance5FeaturesKHR": "VK_KHR_maintenance5",
    "SubgroupSizeControlFeatures": "VK_EXT_subgroup_size_control",
    "FragmentShaderInterlockFeaturesEXT": "VK_EXT_fragment_shader_interlock",
}
"""The extension that brings a struct of features. Vulkan 1.3 has those that end in "Features"."""

SUBGROUP_FEATURES = tuple(
    f"subgroup {name}"
    for name in (
        *("basic", "vote", "arithmetic", "ballot"),
        *("shuffle", "relative shuffle", "clustered", "quad"),
    )
)
"""In the order of both VkSubgroupFeatureFlagBits and SPIR-V's capabilities."""


class Gpu:
    """An open device and its queue. `features` names what is enabled."""

    def __init__(self, adapter: Adapter) -> None:
        self.adapter, self.pipelines = adapter, Pipelines()
        self._properties = vk.vkGetPhysicalDeviceProperties(adapter.handle)
        self.limits = self._properties.limits
        memory = vk.vkGetPhysicalDeviceMemoryProperties(adapter.handle)
        self._memory = [memory.memoryTypes[n].propertyFlags for n in range(memory.memoryTypeCount)]
        self.features = {
            name
            for bit, name in enumerate(SUBGROUP_FEATURES)
            if adapter.subgroup_operations >> bit & 1
        }
        offered = {
            extension.extensionName
            for extension in vk.vkEnumerateDeviceExtensionProperties(adapter.handle, None)
        }
        if adapter.version < (1, 3):
            offered.discard("VK_KHR_maintenance5")
        structs = [
            name
            for name in _FURTHER
            if name not in _EXTENSIONS
            or _EXTENSIONS[name] in offered
            or (adapter.version >= (1, 3) and name.endswith("Features"))
        ]
        scope = Scope()
        queue = scope.new(
            "DeviceQueueCreateInfo",
            queueFamilyIndex=adapter.queue_family,
            queueCount=1,
            pQueuePriorities=[1.0],
        )
        extensions = offered & {*_EXTENSIONS.values(), "VK_KHR_portability_subset"}
        info = scope.new(
            "DeviceCreateInfo",
            pNext=self._enable_features(scope, structs),
            pQueueCreateInfos=[queue],
            ppEnabledExtensionNames=sorted(extensions) or None,
        )
        try:
            self.handle = vk.vkCreateDevice(adapter.handle, info, None)
        except vk.VkError as error:
            raise no_device(f"{adapter.device} did not open ({type(error).__name__})") from None
        self.queue = vk.vkGetDeviceQueue(self.handle, adapter.queue_family, 0)

    def require(self, feature: str) -> None:
        if feature not in self.features:
            raise Unsupported(f"the device lacks the feature '{feature}'")

    def allocate(self, scope: Scope, needs: Any, mapped: bool = False) -> Any:
        for index in ranked_memory_types(self._memory, needs.memoryTypeBits, mapped):
            info = scope.new("MemoryAllocateInfo", allocationSize=needs.size, memoryTypeIndex=index)
            with suppress(vk.VkErrorOutOfDeviceMemory):
                memory = vk.vkAllocateMemory(self.handle, info, None)
                scope.callback(vk.vkFreeMemory, self.handle, memory, None)
                return memory
        raise Unsupported(f"the device has no room for {needs.size:,} more bytes")

    def _enable_features(self, scope: Scope, names: list[str]) -> Any:
        """The chain of feature structs, with each wanted feature set that the device has."""

        def chain() -> tuple[Any, list[Any]]:
            structs: list[Any] = []
            for name in names:
                last = structs[-1] if structs else None
                structs.append(scope.new(f"PhysicalDevice{name}", pNext=last))
            head = scope.new("PhysicalDeviceFeatures2", pNext=structs[-1])
            return head, [head.features, *structs]

        query, offers = chain()
        vk.vkGetPhysicalDeviceFeatures2(self.adapter.handle, query)
        head, requests = chain()
        wanted = [_CORE, *(_FURTHER[name] for name in names)]
        for features, offer, request in zip(wanted, offers, requests, strict=True):
            for feature in features:
                if getattr(offer, feature):
                    setattr(request, feature, vk.VK_TRUE)
                    self.features.add(feature)
        return head
