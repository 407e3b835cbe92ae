"""The lifetime of Vulkan objects, and of the structs that describe them."""

from __future__ import annotations

from contextlib import ExitStack
from typing import Any

import vulkan as vk


class Scope(ExitStack):
    """Destroys what it created, last first.

    The `vulkan` package frees a struct's arrays and strings once no Python name holds the struct,
    even while another struct points at them. So every struct is made by `new`, and held here.
    """

    def __init__(self, device: Any = None) -> None:
        super().__init__()
        self.device = device
        self._structs: list[Any] = []

    def new(self, struct: str, /, **members: Any) -> Any:
        return self.hold(getattr(vk, f"Vk{struct}")(**members))

    def hold(self, struct: Any) -> Any:
        self._structs.append(struct)
        return struct

    def create(self, kind: str, /, **members: Any) -> Any:
        """Call `vkCreateKIND` with a `VkKINDCreateInfo` of these members."""
        info = self.new(f"{kind}CreateInfo", **members)
        return self.own(kind, getattr(vk, f"vkCreate{kind}")(self.device, info, None))

    def own(self, kind: str, handle: Any) -> Any:
        self.callback(getattr(vk, f"vkDestroy{kind}"), self.device, handle, None)
        return handle
