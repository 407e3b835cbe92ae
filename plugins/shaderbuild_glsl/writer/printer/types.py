"""Types and constants as text."""

from __future__ import annotations

from collections.abc import Callable
from struct import pack
from typing import Any, Final, final

from shaderbuild import ir
from shaderbuild_glsl.writer.target import Target

# For each scalar: its name, and the prefix of its vectors and matrices.
_SCALARS: Final = {
    "bool": ("bool", "b"),
    "i32": ("int", "i"),
    "u32": ("uint", "u"),
    "f32": ("float", ""),
    "f16": ("float16_t", "f16"),
    "f64": ("double", "d"),
    "i8": ("int8_t", "i8"),
    "u8": ("uint8_t", "u8"),
    "i16": ("int16_t", "i16"),
    "u16": ("uint16_t", "u16"),
    "i64": ("int64_t", "i64"),
    "u64": ("uint64_t", "u64"),
}
_DIMENSIONS: Final = {
    "1d": "1D",
    "2d": "2D",
    "3d": "3D",
    "cube": "Cube",
    "buffer": "Buffer",
    "rect": "2DRect",
}
_OPAQUE: Final = {
    "void": "void",
    "acceleration_structure": "accelerationStructureEXT",
    "ray_query": "rayQueryEXT",
}


@final
class TypePrinter:
    """`structs` holds the text of each one met so far."""

    def __init__(self, target: Target, formatter: Callable[[float], Any] | None) -> None:
        self.target = target
        self.structs: list[list[str]] = []
        self._formatter = formatter
        self._format: str = target.options["float_format"]
        self._plain_floats = formatter is None and self._format == "shortest"
        self._types: dict[ir.Type, str] = {}

    def type(self, type: ir.Type) -> str:
        text = self._types.get(type)
        if text is None:
            text = self._types[type] = self._spell(type)
        return text

    def declarator(self, type: ir.Type, name: str) -> str:
        if isinstance(type, ir.Array):
            return f"{self.type(ir.innermost(type))} {name}{self.dimensions(type)}"
        return f"{self.type(type)} {name}"

    def dimensions(self, type: ir.Type) -> str:
        text = ""
        while isinstance(type, ir.Array):
            length = type.length
            count = str(type.count or "") if length is None else self.target.names[length]
            text += f"[{count}]"
            type = type.element
        return text

    def _spell(self, type: ir.Type) -> str:
        target = self.target
        if isinstance(type, ir.Array):
            return self.type(ir.innermost(type)) + self.dimensions(type)
        if isinstance(type, ir.Struct):
            return self._struct(type)
        if isinstance(type, ir.Texture):
            return self._texture(type)
        if isinstance(type, ir.Sampler):
            return "samplerShadow" if type.comparison else "sampler"
        scalar = type.scalar
        if scalar is None:
            return self._opaque(type)
        # The unsigned values in a legacy shader are those that transforms made: all are indices.
        name, prefix = _SCALARS["i32" if target.legacy and scalar is ir.U32 else scalar.name]
        if isinstance(type, ir.Matrix):
            if type.columns == type.rows:
                return f"{prefix}mat{type.columns}"
            return f"{prefix}mat{type.columns}x{type.rows}"
        return f"{prefix}vec{type.width}" if type.width > 1 else name

    def _opaque(self, type: ir.Type) -> str:
        if "nv" in self.target.module.entry_points[0].modes:
            return _OPAQUE[type.name].replace("StructureEXT", "StructureNV")
        return _OPAQUE[type.name]

    def members(self, struct: ir.Struct) -> list[str]:
        names = self.target.member_names(struct)
        return [self.declarator(each.type, names[i]) for i, each in enumerate(struct.members)]

    def _struct(self, struct: ir.Struct) -> str:
        name = self.target.name(struct, struct.name)
        members = [f"    {each};" for each in self.members(struct)]
        self.structs.append([f"struct {name} {{", *(members or ["    int unused;"]), "};"])
        return name

    def _texture(self, type: ir.Texture) -> str:
        target, dimension = self.target, type.dimension
        prefix = _SCALARS[type.texel.name][1]
        if type.kind == "subpass":
            return prefix + ("subpassInputMS" if type.multisampled else "subpassInput")
        shadow = type.kind == "depth" and type.combined
        kind = "image" if type.kind == "storage" else "sampler" if type.combined else "texture"
        shape = "2D" if target.es and dimension == "1d" else _DIMENSIONS[dimension]
        shape += ("MS" if type.multisampled else "") + ("Array" if type.arrayed else "")
        return prefix + kind + shape + ("Shadow" if shadow else "")

    def constant(self, type: ir.Type, value: Any) -> str:
        """It starts with `-` exactly when it binds as a unary operation does."""
        if isinstance(type, ir.Scalar):
            return self._scalar(type, value)
        if isinstance(type, ir.Vector):
            parts = [self._scalar(type.element, each) for each in value]
            if parts.count(parts[0]) == len(parts):
                return f"{self.type(type)}({parts[0]})"
        else:
            parts = [self.constant(ir.part_of(type, i), each) for i, each in enumerate(value)]
        return f"{self.type(type)}({', '.join(parts) or '0'})"

    def zero(self, type: ir.Type) -> str:
        scalar = type.scalar
        if scalar is not None:
            text = self._scalar(scalar, 0.0 if scalar.is_float else 0)
            return f"{self.type(type)}({text})" if type.size > scalar.size else text
        parts = [self.zero(ir.part_of(type, index)) for index in range(ir.count_of(type))]
        return f"{self.type(type)}({', '.join(parts) or '0'})"

    def _scalar(self, type: ir.Scalar, value: Any) -> str:
        if type is ir.F32:
            return shortest(value) if self._plain_floats else self._formatted(value)
        if type is ir.I32:
            return "(-2147483647 - 1)" if value == type.lowest else str(value)
        if type is ir.U32:
            return str(value) if self.target.legacy else f"{value}u"
        if type is ir.BOOL:
            return "true" if value else "false"
        name = self.type(type)
        if type is ir.F64:
            return _with_point(repr(value)) + "lf"
        if type is ir.F16:
            return f"{name}({self._scalar(ir.F32, value)})"
        if type is ir.I64:
            return f"({value + 1}l - 1l)" if value == type.lowest else f"{value}l"
        return f"{value}ul" if type is ir.U64 else f"{name}({value})"

    def _formatted(self, value: float) -> str:
        if self._formatter is not None:
            return str(self._formatter(value))
        if self._format != "bits":
            return _with_point(format(value, self._format[1:]))
        return f"uintBitsToFloat(0x{int.from_bytes(pack('<f', value), 'little'):08x}u)"


def shortest(value: float) -> str:
    """The fewest digits that round to the 32-bit float `value`."""
    return _with_point(ir.shortest_digits(value, ir.F32))


def _with_point(text: str) -> str:
    """A decimal number as a float literal."""
    if "." in text:
        return text
    return text.replace("e", ".0e") if "e" in text else text + ".0"
