"""What a module's source language promises or allows, beyond the meaning of its nodes."""

from dataclasses import dataclass
from typing import Final, final


@final
@dataclass(frozen=True, kw_only=True, eq=False)
class Rules:
    """A front end sets them, and a transform asks for the one that it depends on."""

    checked: bool
    """WebGPU's static rules hold: of uniformity, access modes, constants and control flow."""
    explicit_layout: bool
    """Offsets and strides are the source's own, and may break the rules of any target."""
    portable: bool
    """It must mean the same on a device with no optional feature that it does not name."""
    register_bindings: bool
    """A binding's hundreds may be a class of HLSL's registers, as 103 is `t3`."""
    shared_bindings: bool
    """Several variables may have one binding, and several overrides one id."""
    typed_links: bool
    """Stages that are drawn together have the same type at each location."""


WEBGPU_RULES: Final = Rules(
    checked=True,
    explicit_layout=False,
    portable=True,
    register_bindings=False,
    shared_bindings=False,
    typed_links=True,
)
VULKAN_RULES: Final = Rules(
    checked=False,
    explicit_layout=True,
    portable=False,
    register_bindings=True,
    shared_bindings=True,
    typed_links=False,
)
