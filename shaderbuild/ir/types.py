"""Types, with their memory layout.

Types never change, and are interned: compare them with `is`. Make them with `vector`, `matrix`,
`array`, `atomic`, `pointer` and `texture`. Each `Struct(...)` is a type of its own. A derived type
is kept by the type that it is made from, so it is freed with the shader that declared that one.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Final, final

from shaderbuild.ir import traits
from shaderbuild.ir.interface import Interface

if TYPE_CHECKING:
    from shaderbuild.ir.symbols import Override


def round_up(value: int, multiple: int) -> int:
    return (value + multiple - 1) // multiple * multiple


class Type:
    """`name` is spelled as in WGSL. `size` and `align` are in bytes, and 0 and 1 for a non-datum.

    `scalar` is the component type of a scalar, vector, matrix or atomic, and None for the rest.
    `width` is 1 for a scalar, the length of a vector, and 0 for the rest.
    """

    def __init__(self, name: str, size: int = 0, align: int = 1, bits: int = 0) -> None:
        self.name: Final = name
        self.size: Final = size
        self.align: Final = align
        self.traits: Final = bits
        self.scalar: Scalar | None = None
        self.width = 0
        self._arrays: Final[dict[tuple[int, int], Array]] = {}
        self._pointers: Final[list[Pointer]] = []

    def __repr__(self) -> str:
        return self.name


@final
class Opaque(Type):
    """A type with no parts: VOID, or a handle such as an acceleration structure."""


@final
class Scalar(Type):
    """`kind` is "bool", "int", "uint" or "float". `code` is its letter in Python's `struct`.

    The two abstract types give constant expressions their 64-bit precision while a front end
    evaluates them. They never appear in a finished module.
    """

    def __init__(self, name: str, kind: str, size: int, bits: int = 0, code: str = "") -> None:
        super().__init__(name, size, size, bits)
        self.scalar = self
        self.width = 1
        self.kind: Final = kind
        self.code: Final = code
        self.is_float: Final = kind == "float"
        self.is_integer: Final = kind in ("int", "uint")
        self.is_abstract: Final = name.startswith("abstract")
        self.lowest: Final = -(1 << (size * 8 - 1)) if kind == "int" else 0
        self.highest: Final = (1 << (size * 8 - (1 if kind == "int" else 0))) - 1
        """With `lowest`, the range of an integer type."""
        self._vectors: Final[list[Vector]] = []
        self._matrices: Final[list[Matrix]] = []
        self._atomic: Atomic | None = None


@final
class Vector(Type):
    def __init__(self, element: Scalar, count: int) -> None:
        align = element.size * (2 if count == 2 else 4)
        super().__init__(f"vec{count}<{element.name}>", element.size * count, align, element.traits)
        self.scalar = element
        self.width = count
        self.element: Final = element
        self.count: Final = count


@final
class Matrix(Type):
    """Indexing gives a `column`. A Member may set another stride or order in memory."""

    def __init__(self, element: Scalar, columns: int, rows: int) -> None:
        column = vector(element, rows)
        name = f"mat{columns}x{rows}<{element.name}>"
        super().__init__(name, column.align * columns, column.align, element.traits | traits.MATRIX)
        self.scalar = element
        self.element: Final = element
        self.column: Final = column
        self.columns: Final = columns
        self.rows: Final = rows
        self.stride: Final = column.align


@final
class Atomic(Type):
    def __init__(self, element: Scalar) -> None:
        super().__init__(f"atomic<{element.name}>", element.size, element.size, element.traits)
        self.scalar = element
        self.element: Final = element


@final
class Array(Type):
    """With `count` 0, the length is the override `length`, or without one is set at run time."""

    def __init__(self, element: Type, count: int, stride: int, length: Override | None) -> None:
        shown = f", {length.name}" if length is not None else f", {count}" if count else ""
        bits = element.traits & (traits.SCALARS | traits.HANDLE) | traits.AGGREGATE
        super().__init__(f"array<{element.name}{shown}>", count * stride, element.align, bits)
        self.element: Final = element
        self.count: Final = count
        self.stride: Final = stride
        self.length: Final = length
        self.runtime_sized: Final = count == 0 and length is None


@final
class Member:
    """`size` and `align` default to the type's. `offset` -1 places it after the member before.

    `matrix_stride` (0 for the natural one) and `row_major` describe the memory of a matrix, or of
    arrays of them. `pos` is its place in the source. `marks` become its `decorations`.
    """

    def __init__(
        self,
        name: str,
        type: Type,
        io: Interface | None = None,
        offset: int = -1,
        size: int = -1,
        align: int = -1,
        matrix_stride: int = 0,
        row_major: bool = False,
        pos: int = -1,
        marks: dict[str, int] | None = None,
    ) -> None:
        self.decorations: Final[dict[str, int]] = marks or {}
        self.name: Final = name
        self.type: Final = type
        self.io: Final = io
        self.offset = offset
        self.size: Final = type.size if size < 0 else size
        self.align: Final = type.align if align < 0 else align
        self.matrix_stride: Final = matrix_stride
        self.row_major: Final = row_major
        self.pos: Final = pos

    @property
    def marks(self) -> dict[str, int]:
        return self.decorations

    def remade(self, type: Type, size: int = -1, align: int = -1) -> Member:
        """A member of another type, at the same offset."""
        order = self.matrix_stride, self.row_major
        return Member(
            self.name, type, self.io, self.offset, size, align, *order, self.pos, self.decorations
        )


@final
class Struct(Type):
    """Takes over its `members`, and lays out those without an offset by WGSL's rules."""

    def __init__(self, name: str, members: list[Member], pos: int = -1) -> None:
        end, align, bits = 0, 1, traits.AGGREGATE
        for member in members:
            if member.offset < 0:
                member.offset = round_up(end, member.align)
            end = max(end, member.offset + member.size)
            align = max(align, member.align)
            bits |= member.type.traits & traits.SCALARS
        super().__init__(name, round_up(end, align), align, bits)
        self.members: Final = members
        self.pos: Final = pos
        self.indices: Final = {member.name: index for index, member in enumerate(members)}


_SPACES: Final = {
    "function": traits.FUNCTION,
    "private": traits.PRIVATE,
    "workgroup": traits.WORKGROUP,
    "uniform": traits.UNIFORM,
    "storage": traits.STORAGE,
    "immediate": traits.IMMEDIATE,
    "pixel_local": traits.OTHER_SPACE,
    "input": traits.OTHER_SPACE,
    "output": traits.OTHER_SPACE,
    "task_payload": traits.OTHER_SPACE,
    "ray_payload": traits.OTHER_SPACE,
    "incoming_ray_payload": traits.OTHER_SPACE,
    "callable_data": traits.OTHER_SPACE,
    "incoming_callable_data": traits.OTHER_SPACE,
    "hit_attribute": traits.OTHER_SPACE,
    "shader_record": traits.OTHER_SPACE,
    "physical_storage": traits.OTHER_SPACE,
}


@final
class Pointer(Type):
    """A place in memory. `access` is "read", "write" or "read_write"."""

    def __init__(self, space: str, store: Type, access: str) -> None:
        bits = _SPACES[space] | store.traits & traits.SCALARS
        super().__init__(f"ptr<{space}, {store.name}, {access}>", 0, 1, bits)
        self.space: Final = space
        self.store: Final = store
        self.access: Final = access
        self.writable: Final = access != "read"


@final
class Sampler(Type):
    def __init__(self, comparison: bool) -> None:
        super().__init__("sampler_comparison" if comparison else "sampler", 0, 1, traits.HANDLE)
        self.comparison: Final = comparison


@final
class Texture(Type):
    """`kind` is "sampled", "depth", "storage", "external" or "subpass".

    `dimension` is "1d", "2d", "3d", "cube", "rect" or "buffer". `texel` is what a read gives.
    `format` is a storage texture's. A `combined` texture carries its own sampler. `shape` is the
    name without `texture_` and its parameters, such as "depth_2d_array".
    """

    def __init__(
        self,
        kind: str,
        dimension: str,
        texel: Scalar,
        arrayed: bool,
        multisampled: bool,
        format: str,
        access: str,
        combined: bool,
    ) -> None:
        shape = "external"
        if kind != "external":
            shape = ("" if kind == "sampled" else kind + "_") + ("multisampled_" * multisampled)
            shape += dimension + ("_array" if arrayed else "")
        name = ("combined_texture_" if combined else "texture_") + shape
        if kind == "storage":
            name += f"<{format or texel.name}, {access}>"
        elif kind not in ("depth", "external"):
            name += f"<{texel.name}>"
        super().__init__(name, 0, 1, traits.HANDLE)
        self.kind: Final = kind
        self.dimension: Final = dimension
        self.texel: Final = texel
        self.arrayed: Final = arrayed
        self.multisampled: Final = multisampled
        self.format: Final = format
        self.access: Final = access
        self.combined: Final = combined
        self.shape: Final = shape


def vector(element: Scalar, count: int) -> Vector:
    return element._vectors[count - 2]


def shaped(element: Scalar, width: int) -> Type:
    """The scalar itself for a `width` of 1, else a vector of it."""
    return element if width == 1 else element._vectors[width - 2]


def matrix(element: Scalar, columns: int, rows: int) -> Matrix:
    return element._matrices[(columns - 2) * 3 + rows - 2]


def atomic(element: Scalar) -> Atomic:
    if element._atomic is None:
        element._atomic = Atomic(element)
    return element._atomic


def array(element: Type, count: int = 0, stride: int = 0) -> Array:
    """With no `count` it is runtime-sized. With no `stride` it has the natural one."""
    stride = stride or round_up(element.size, element.align)
    found = element._arrays.get((count, stride))
    if found is None:
        found = element._arrays.setdefault((count, stride), Array(element, count, stride, None))
    return found


def override_array(element: Type, length: Override, stride: int = 0) -> Array:
    stride = stride or round_up(element.size, element.align)
    for found in length._arrays:
        if found.element is element and found.stride == stride:
            return found
    length._arrays.append(Array(element, 0, stride, length))
    return length._arrays[-1]


def pointer(space: str, store: Type, access: str = "read_write") -> Pointer:
    for found in store._pointers:
        if found.space == space and found.access == access:
            return found
    store._pointers.append(Pointer(space, store, access))
    return pointer(space, store, access)


_TEXTURES: Final[dict[str, Texture]] = {}


def texture(
    kind: str,
    dimension: str,
    texel: Scalar,
    arrayed: bool = False,
    multisampled: bool = False,
    format: str = "",
    access: str = "read",
    combined: bool = False,
) -> Texture:
    made = Texture(kind, dimension, texel, arrayed, multisampled, format, access, combined)
    return _TEXTURES.setdefault(made.name, made)


def scalar_of(type: Type) -> Scalar:
    """`type.scalar`, for a type that is known to have one."""
    scalar = type.scalar
    if scalar is None:
        raise TypeError(f"{type.name} has no scalar type")
    return scalar


def with_scalar(type: Type, element: Scalar) -> Type:
    """The scalar, vector or matrix of the same shape as `type`."""
    if isinstance(type, Matrix):
        return matrix(element, type.columns, type.rows)
    return shaped(element, type.width)


def element_of(type: Type) -> Type:
    """What indexing an array, a matrix or a vector gives."""
    if isinstance(type, (Vector, Array)):
        return type.element
    if isinstance(type, Matrix):
        return type.column
    raise TypeError(f"{type.name} cannot be indexed")


def innermost(type: Type) -> Type:
    """The element of arrays of any depth, or a type that is no array itself."""
    while isinstance(type, Array):
        type = type.element
    return type


def count_of(type: Type) -> int:
    """How many parts a composite has. It is 0 for a scalar and for an array of unknown length."""
    if isinstance(type, (Vector, Array)):
        return type.count
    if isinstance(type, Matrix):
        return type.columns
    return len(type.members) if isinstance(type, Struct) else 0


def part_of(type: Type, index: int) -> Type:
    """The type of a composite's member, element, column or component."""
    return type.members[index].type if isinstance(type, Struct) else element_of(type)


def store_of(type: Type) -> Type:
    """What a pointer points at. Any other type is returned as it is."""
    return type.store if isinstance(type, Pointer) else type


def _scalar(name: str, kind: str, size: int, code: str, bits: int = 0) -> Scalar:
    scalar = Scalar(name, kind, size, bits, code)
    scalar._vectors.extend([Vector(scalar, count) for count in (2, 3, 4)])
    scalar._matrices.extend([Matrix(scalar, c, r) for c in (2, 3, 4) for r in (2, 3, 4)])
    return scalar


# mypyc checks all modules as one cycle, in which it may not have inferred these types in time.
VOID: Final[Opaque] = Opaque("void")
ACCELERATION_STRUCTURE: Final[Opaque] = Opaque("acceleration_structure", 0, 1, traits.HANDLE)
RAY_QUERY: Final[Opaque] = Opaque("ray_query")
BOOL: Final[Scalar] = _scalar("bool", "bool", 4, "I")
I8: Final[Scalar] = _scalar("i8", "int", 1, "b", traits.INT8)
U8: Final[Scalar] = _scalar("u8", "uint", 1, "B", traits.INT8)
I16: Final[Scalar] = _scalar("i16", "int", 2, "h", traits.INT16)
U16: Final[Scalar] = _scalar("u16", "uint", 2, "H", traits.INT16)
I32: Final[Scalar] = _scalar("i32", "int", 4, "i")
U32: Final[Scalar] = _scalar("u32", "uint", 4, "I")
I64: Final[Scalar] = _scalar("i64", "int", 8, "q", traits.INT64)
U64: Final[Scalar] = _scalar("u64", "uint", 8, "Q", traits.INT64)
F16: Final[Scalar] = _scalar("f16", "float", 2, "e", traits.F16)
F32: Final[Scalar] = _scalar("f32", "float", 4, "f")
F64: Final[Scalar] = _scalar("f64", "float", 8, "d", traits.F64)
ABSTRACT_INT: Final[Scalar] = _scalar("abstract-int", "int", 8, "q")
ABSTRACT_FLOAT: Final[Scalar] = _scalar("abstract-float", "float", 8, "d")
SAMPLER: Final[Sampler] = Sampler(False)
COMPARISON_SAMPLER: Final[Sampler] = Sampler(True)

SCALARS: Final[dict[str, Scalar]] = {
    each.name: each for each in (BOOL, I8, U8, I16, U16, I32, U32, I64, U64, F16, F32, F64)
}
"""The concrete scalar types, by name."""


def scalar_type(kind: str, size: int) -> Scalar:
    """The concrete number type of a kind and a size in bytes."""
    return SCALARS[f"{kind[0]}{size * 8}"]
