"""How a value crosses a stage's boundary."""

from __future__ import annotations

from typing import Final, final


@final
class Interface:
    """The attributes of a stage input or output. Absent numbers are -1, and absent words empty.

    `builtin` and the words are WGSL's. `interpolation` is "perspective", "linear" or "flat", and
    `sampling` is "center", "centroid", "sample", "first" or "either". `depth_mode` is "less" or
    "greater". `color` is the attachment that a framebuffer fetch reads.
    """

    def __init__(
        self,
        *,
        builtin: str = "",
        location: int = -1,
        interpolation: str = "",
        sampling: str = "",
        invariant: bool = False,
        blend_src: int = -1,
        color: int = -1,
        depth_mode: str = "",
        component: int = -1,
    ) -> None:
        self.builtin: Final = builtin
        self.location: Final = location
        self.interpolation: Final = interpolation
        self.sampling: Final = sampling
        self.invariant: Final = invariant
        self.blend_src: Final = blend_src
        self.color: Final = color
        self.depth_mode: Final = depth_mode
        self.component: Final = component

    def given(self) -> dict[str, object]:
        """The attributes that are present, by name."""
        values: dict[str, object] = {
            "builtin": self.builtin,
            "location": self.location,
            "component": self.component,
            "color": self.color,
            "blend_src": self.blend_src,
            "interpolation": self.interpolation,
            "sampling": self.sampling,
            "depth_mode": self.depth_mode,
            "invariant": self.invariant,
        }
        return {k: v for k, v in values.items() if v is not False and v != -1 and v != ""}
