"""What a module's source language promises or allows, beyond the meaning of its nodes."""

from typing import Final, final


@final
class Rules:
    """A front end sets them, and a transform asks for the one that it depends on."""

    def __init__(
        self,
        *,
        checked: bool,
        explicit_layout: bool,
        portable: bool,
        register_bindings: bool,
        shared_bindings: bool,
        typed_links: bool,
    ) -> None:
        self.checked: Final = checked
        """WebGPU's static rules hold: of uniformity, access modes, constants and control flow."""
        self.explicit_layout: Final = explicit_layout
        """Offsets and strides are the source's own, and may break the rules of any target."""
        self.portable: Final = portable
        """It must mean the same on a device with no optional feature that it does not name."""
        self.register_bindings: Final = register_bindings
        """A binding's hundreds may be a class of HLSL's registers, as 103 is `t3`."""
        self.shared_bindings: Final = shared_bindings
        """Several variables may have one binding, and several overrides one id."""
        self.typed_links: Final = typed_links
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
