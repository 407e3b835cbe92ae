"""Open Vulkan, with the validation layer on request, and find the devices."""

from __future__ import annotations

import os
from dataclasses import dataclass
from typing import Any

import vulkan as vk

from shaderbuild import ToolError
from shaderbuild.plugin import Device
from shaderbuild_gpu.drivers import no_device, offer_validation_layer
from shaderbuild_gpu.vulkan.scope import Scope

_KINDS = {
    vk.VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU: "discrete",
    vk.VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU: "integrated",
    vk.VK_PHYSICAL_DEVICE_TYPE_VIRTUAL_GPU: "virtual",
    vk.VK_PHYSICAL_DEVICE_TYPE_OTHER: "other",
    vk.VK_PHYSICAL_DEVICE_TYPE_CPU: "software",
}
"""In order of preference."""

_LAYER = "VK_LAYER_KHRONOS_validation"
_PORTABILITY_ENUMERATION = "VK_KHR_portability_enumeration"
_QUEUE = vk.VK_QUEUE_COMPUTE_BIT | vk.VK_QUEUE_GRAPHICS_BIT


@dataclass(frozen=True)
class Adapter:
    """A physical device. `version` is Vulkan's, as far as this runner uses it.

    A compute shader may ask for one of `subgroup_sizes`, and then have `most_subgroups` of them.
    """

    handle: Any
    device: Device
    version: tuple[int, int]
    queue_family: int
    subgroup_sizes: range
    most_subgroups: int


def validation_layer_version() -> str:
    offer_validation_layer()
    for layer in vk.vkEnumerateInstanceLayerProperties():
        if layer.layerName == _LAYER:
            parts = (vk.VK_VERSION_MAJOR, vk.VK_VERSION_MINOR, vk.VK_VERSION_PATCH)
            return ".".join(str(part(layer.specVersion)) for part in parts)
    return ""


class Instance:
    """`objections` collects the validation layer's errors."""

    def __init__(self, validate: bool = False) -> None:
        self.objections: list[str] = []
        if validate and not validation_layer_version():
            raise ToolError("there is no validation layer; run: shaderbuild setup validation")
        self._scope = Scope()
        new = self._scope.new
        # MoltenVK is listed only for those who ask for it.
        extensions = [
            extension.extensionName
            for extension in vk.vkEnumerateInstanceExtensionProperties(None)
            if extension.extensionName == _PORTABILITY_ENUMERATION
        ]
        flags = vk.VK_INSTANCE_CREATE_ENUMERATE_PORTABILITY_BIT_KHR if extensions else 0
        checks = None
        if validate:
            # The layer would fall silent on a rule after ten objections, and later tests pass.
            os.environ["VK_KHRONOS_VALIDATION_DUPLICATE_MESSAGE_LIMIT"] = "0"
            extensions += ["VK_EXT_debug_utils", "VK_EXT_validation_features"]
            hazards = vk.VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT
            checks = new("ValidationFeaturesEXT", pEnabledValidationFeatures=[hazards])
        version = vk.VK_MAKE_VERSION(1, 3, 0)
        info = new(
            "InstanceCreateInfo",
            pNext=checks,
            flags=flags,
            pApplicationInfo=new(
                "ApplicationInfo", pApplicationName="shaderbuild", apiVersion=version
            ),
            ppEnabledLayerNames=[_LAYER] if validate else None,
            ppEnabledExtensionNames=extensions or None,
        )
        try:
            self._handle = vk.vkCreateInstance(info, None)
            self._physical = list(vk.vkEnumeratePhysicalDevices(self._handle))
        except vk.VkError as error:
            cause = f"the loader found no working driver ({type(error).__name__})"
            raise no_device(cause) from None
        if validate:
            self._listen()

    def adapters(self) -> list[Adapter]:
        """The devices with Vulkan 1.2, best first. Raises ToolError for none."""
        adapters = [adapter for handle in self._physical if (adapter := _describe(handle))]
        if not adapters:
            raise no_device("none has Vulkan 1.2" if self._physical else "the drivers found none")
        ranks = list(_KINDS.values())
        return sorted(adapters, key=lambda adapter: ranks.index(adapter.device.kind))

    def _listen(self) -> None:
        def hear(severity: int, kind: int, data: Any, context: Any) -> int:
            self.objections.append(vk.ffi.string(data.pMessage).decode(errors="replace"))
            return 0

        info = self._scope.new(
            "DebugUtilsMessengerCreateInfoEXT",
            messageSeverity=vk.VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
            messageType=vk.VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT,
            pfnUserCallback=hear,
        )
        create = vk.vkGetInstanceProcAddr(self._handle, "vkCreateDebugUtilsMessengerEXT")
        create(self._handle, info, None)


def _describe(handle: Any) -> Adapter | None:
    basic = vk.vkGetPhysicalDeviceProperties(handle)
    version = (vk.VK_VERSION_MAJOR(basic.apiVersion), vk.VK_VERSION_MINOR(basic.apiVersion))
    families = [
        index
        for index, family in enumerate(vk.vkGetPhysicalDeviceQueueFamilyProperties(handle))
        if family.queueFlags & _QUEUE == _QUEUE
    ]
    if version < (1, 2) or not families:
        return None
    new = Scope().new
    sizes = new("PhysicalDeviceSubgroupSizeControlProperties")
    driver = new("PhysicalDeviceDriverProperties", pNext=sizes if version >= (1, 3) else None)
    vk.vkGetPhysicalDeviceProperties2(handle, new("PhysicalDeviceProperties2", pNext=driver))
    device = Device(
        name=basic.deviceName,
        driver=vk.ffi.string(driver.driverInfo).decode(errors="replace"),
        kind=_KINDS.get(basic.deviceType, "other"),
        vendor_id=basic.vendorID,
        device_id=basic.deviceID,
    )
    selectable = sizes.requiredSubgroupSizeStages & vk.VK_SHADER_STAGE_COMPUTE_BIT
    return Adapter(
        handle,
        device,
        min(version, (1, 3)),
        families[0],
        range(sizes.minSubgroupSize, sizes.maxSubgroupSize + 1) if selectable else range(0),
        sizes.maxComputeWorkgroupSubgroups,
    )
