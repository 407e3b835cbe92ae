"""Find the Vulkan devices, and open one with every feature that shaders may ask for."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import vulkan as vk

from shaderbuild.plugin import Device
from shaderbuild_gpu.drivers import no_device
from shaderbuild_gpu.vulkan.scope import Scope

_KINDS = {
    vk.VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU: "discrete",
    vk.VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU: "integrated",
    vk.VK_PHYSICAL_DEVICE_TYPE_VIRTUAL_GPU: "virtual",
    vk.VK_PHYSICAL_DEVICE_TYPE_OTHER: "other",
    vk.VK_PHYSICAL_DEVICE_TYPE_CPU: "software",
}
"""In order of preference."""

_FEATURES = {
    # D3D12 defines an access past a buffer's end, so HLSL may rely on it.
    "Features": ("robustBufferAccess", "shaderInt16", "shaderInt64", "shaderFloat64"),
    "Vulkan11Features": (
        "storageBuffer16BitAccess",
        "uniformAndStorageBuffer16BitAccess",
        "storagePushConstant16",
    ),
    "Vulkan12Features": (
        "shaderFloat16",
        "shaderInt8",
        "shaderBufferInt64Atomics",
        "shaderSharedInt64Atomics",
        "shaderSubgroupExtendedTypes",
        "scalarBlockLayout",
        "uniformBufferStandardLayout",
        "vulkanMemoryModel",
        "vulkanMemoryModelDeviceScope",
    ),
    "Vulkan13Features": ("shaderIntegerDotProduct", "maintenance4"),
}

SUBGROUP_FEATURES = tuple(
    f"subgroup {name}"
    for name in (
        *("basic", "vote", "arithmetic", "ballot"),
        *("shuffle", "relative shuffle", "clustered", "quad"),
    )
)
"""In the order of both VkSubgroupFeatureFlagBits and SPIR-V's capabilities."""

_PORTABILITY_ENUMERATION = "VK_KHR_portability_enumeration"
_PORTABILITY_SUBSET = "VK_KHR_portability_subset"


@dataclass(frozen=True)
class Adapter:
    """A physical device. `version` is Vulkan's, as far as this runner uses it."""

    handle: Any
    device: Device
    version: tuple[int, int]
    queue_family: int
    subgroup_operations: int


def find_adapters() -> list[Adapter]:
    """The devices with Vulkan 1.2 and a compute queue, best first. Raises ToolError for none."""
    try:
        handles = list(vk.vkEnumeratePhysicalDevices(_create_instance()))
    except vk.VkError as error:
        raise no_device(f"the loader found no working driver ({type(error).__name__})") from None
    adapters = [adapter for handle in handles if (adapter := _describe(handle))]
    if not adapters:
        raise no_device("none has Vulkan 1.2" if handles else "the drivers found none")
    ranks = list(_KINDS.values())
    return sorted(adapters, key=lambda adapter: ranks.index(adapter.device.kind))


def _create_instance() -> Any:
    new = Scope().new
    # MoltenVK is listed only for those who ask for it.
    portable = any(
        extension.extensionName == _PORTABILITY_ENUMERATION
        for extension in vk.vkEnumerateInstanceExtensionProperties(None)
    )
    application = new(
        "ApplicationInfo", pApplicationName="shaderbuild", apiVersion=vk.VK_MAKE_VERSION(1, 3, 0)
    )
    info = new(
        "InstanceCreateInfo",
        flags=vk.VK_INSTANCE_CREATE_ENUMERATE_PORTABILITY_BIT_KHR if portable else 0,
        pApplicationInfo=application,
        ppEnabledExtensionNames=[_PORTABILITY_ENUMERATION] if portable else None,
    )
    return vk.vkCreateInstance(info, None)


def _describe(handle: Any) -> Adapter | None:
    basic = vk.vkGetPhysicalDeviceProperties(handle)
    version = (vk.VK_VERSION_MAJOR(basic.apiVersion), vk.VK_VERSION_MINOR(basic.apiVersion))
    families = [
        index
        for index, family in enumerate(vk.vkGetPhysicalDeviceQueueFamilyProperties(handle))
        if family.queueFlags & vk.VK_QUEUE_COMPUTE_BIT
    ]
    if version < (1, 2) or not families:
        return None
    new = Scope().new
    subgroups = new("PhysicalDeviceSubgroupProperties")
    driver = new("PhysicalDeviceDriverProperties", pNext=subgroups)
    vk.vkGetPhysicalDeviceProperties2(handle, new("PhysicalDeviceProperties2", pNext=driver))
    device = Device(
        name=basic.deviceName,
        driver=vk.ffi.string(driver.driverInfo).decode(errors="replace"),
        kind=_KINDS.get(basic.deviceType, "other"),
        vendor_id=basic.vendorID,
        device_id=basic.deviceID,
    )
    return Adapter(handle, device, min(version, (1, 3)), families[0], subgroups.supportedOperations)


class Gpu:
    """An open device and its queue. `features` names what is enabled."""

    def __init__(self, adapter: Adapter) -> None:
        self.adapter = adapter
        self._properties = vk.vkGetPhysicalDeviceProperties(adapter.handle)
        self.limits = self._properties.limits
        self.memory = vk.vkGetPhysicalDeviceMemoryProperties(adapter.handle)
        self.features = {
            name
            for bit, name in enumerate(SUBGROUP_FEATURES)
            if adapter.subgroup_operations >> bit & 1
        }
        scope = Scope()
        queue = scope.new(
            "DeviceQueueCreateInfo",
            queueFamilyIndex=adapter.queue_family,
            queueCount=1,
            pQueuePriorities=[1.0],
        )
        extensions = [
            extension.extensionName
            for extension in vk.vkEnumerateDeviceExtensionProperties(adapter.handle, None)
            if extension.extensionName == _PORTABILITY_SUBSET
        ]
        info = scope.new(
            "DeviceCreateInfo",
            pNext=self._enable_features(scope),
            pQueueCreateInfos=[queue],
            ppEnabledExtensionNames=extensions or None,
        )
        try:
            self.handle = vk.vkCreateDevice(adapter.handle, info, None)
        except vk.VkError as error:
            raise no_device(f"{adapter.device} did not open ({type(error).__name__})") from None
        self.queue = vk.vkGetDeviceQueue(self.handle, adapter.queue_family, 0)

    def _enable_features(self, scope: Scope) -> Any:
        """The chain of feature structs, with those of `_FEATURES` set that the device has."""

        def chain() -> tuple[Any, dict[str, Any]]:
            structs, last = {}, None
            for name in list(_FEATURES)[1:]:
                if name != "Vulkan13Features" or self.adapter.version >= (1, 3):
                    last = structs[name] = scope.new(f"PhysicalDevice{name}", pNext=last)
            head = scope.new("PhysicalDeviceFeatures2", pNext=last)
            return head, structs | {"Features": head.features}

        query, offered = chain()
        vk.vkGetPhysicalDeviceFeatures2(self.adapter.handle, query)
        head, enabled = chain()
        for name, struct in enabled.items():
            for feature in _FEATURES[name]:
                if getattr(offered[name], feature):
                    setattr(struct, feature, vk.VK_TRUE)
                    self.features.add(feature)
        return head
