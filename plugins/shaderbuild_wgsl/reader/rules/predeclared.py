"""The types, type generators and enumerants that every source has."""

from __future__ import annotations

from typing import Final

from shaderbuild import ir
from shaderbuild_wgsl.reader.rules.properties import ADDRESS_SPACES

ACCESS_MODES: Final = ["read", "write", "read_write"]

_FORMATS: Final = """
r8unorm r8snorm r8uint r8sint rg8unorm rg8snorm rg8uint rg8sint
rgba8unorm rgba8snorm rgba8uint rgba8sint bgra8unorm
r16unorm r16snorm r16uint r16sint r16float rg16unorm rg16snorm rg16uint rg16sint rg16float
rgba16unorm rgba16snorm rgba16uint rgba16sint rgba16float
r32uint r32sint r32float rg32uint rg32sint rg32float rgba32uint rgba32sint rgba32float
rgb10a2unorm rgb10a2uint rg11b10ufloat
"""
TEXEL_FORMATS: Final = {
    name: ir.U32 if name.endswith("uint") else ir.I32 if name.endswith("sint") else ir.F32
    for name in _FORMATS.split()
}
"""Each storage texture format's channel type."""

VECTORS: Final = {f"vec{count}": count for count in (2, 3, 4)}
MATRICES: Final = {f"mat{c}x{r}": (c, r) for c in (2, 3, 4) for r in (2, 3, 4)}
SAMPLED_TEXTURES: Final = [
    f"texture_{shape}" for shape in "1d 2d 2d_array 3d cube cube_array multisampled_2d".split()
]
STORAGE_TEXTURES: Final = [f"texture_storage_{shape}" for shape in "1d 2d 2d_array 3d".split()]
GENERATORS: Final = {
    "array",
    "atomic",
    "ptr",
    *VECTORS,
    *MATRICES,
    *SAMPLED_TEXTURES,
    *STORAGE_TEXTURES,
}
ENUMERANTS: Final = {*ACCESS_MODES, *ADDRESS_SPACES, *TEXEL_FORMATS}
EXTRA_SCALARS: Final = {each.name: each for each in (ir.I16, ir.U16, ir.I64, ir.U64, ir.F64)}


def texture_named(name: str, texel: ir.Scalar, format: str = "", access: str = "read") -> ir.Type:
    parts = name.split("_")
    kind = parts[1] if parts[1] in ("depth", "storage") else "sampled"
    arrayed = parts[-1] == "array"
    dimension = parts[-2] if arrayed else parts[-1]
    return ir.texture(kind, dimension, texel, arrayed, "multisampled" in parts, format, access)


def _types() -> dict[str, ir.Type]:
    found: dict[str, ir.Type] = {"bool": ir.BOOL}
    for suffix, scalar in (("i", ir.I32), ("u", ir.U32), ("f", ir.F32), ("h", ir.F16)):
        found[scalar.name] = scalar
        for name, count in VECTORS.items():
            found[name + suffix] = ir.vector(scalar, count)
        if scalar.is_float:
            for name, (columns, rows) in MATRICES.items():
                found[name + suffix] = ir.matrix(scalar, columns, rows)
    for shape in "2d 2d_array cube cube_array multisampled_2d".split():
        found[f"texture_depth_{shape}"] = texture_named(f"texture_depth_{shape}", ir.F32)
    found["texture_external"] = ir.texture("external", "2d", ir.F32)
    found["sampler"] = ir.SAMPLER
    found["sampler_comparison"] = ir.COMPARISON_SAMPLER
    return found


TYPES: Final = _types()
