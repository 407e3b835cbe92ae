"""Textures and typed buffers. Out of bounds, a load gives zeros and a store does nothing."""

from __future__ import annotations

from typing import Final

from shaderbuild import ir
from shaderbuild.lowering import component, joined
from shaderbuild_dxil.reader.bitcode.values import Value
from shaderbuild_dxil.reader.errors import malformed, unsupported
from shaderbuild_dxil.reader.functions.code import Code, Readers
from shaderbuild_dxil.reader.instructions.atomics import atomic_if, resource_atomic
from shaderbuild_dxil.reader.opcodes import arguments_of, operation_of
from shaderbuild_dxil.reader.scalars import as_signed, as_unsigned, or_zero

_AXES: Final = {"1d": 1, "buffer": 1, "2d": 2, "3d": 3, "cube": 3}
_STATUS: Final = 4
# What follows the offsets of each way to sample. A gradient has three operands.
_SAMPLE_OPERANDS: Final = {
    "Sample": "min_level",
    "SampleBias": "bias min_level",
    "SampleLevel": "level",
    "SampleGrad": "ddx - - ddy - - min_level",
    "SampleCmp": "depth_ref min_level",
    "SampleCmpLevelZero": "depth_ref",
    "SampleCmpLevel": "depth_ref level",
    "SampleCmpGrad": "depth_ref ddx - - ddy - - min_level",
    "SampleCmpBias": "depth_ref bias min_level",
}
# Direct3D's standard patterns in sixteenths of a pixel. That of n samples starts at index n.
_SAMPLE_POSITIONS: Final = """
0,0  0,0  4,4 -4,-4  -2,-6 6,-2 -6,2 2,6  1,-3 -1,3 5,1 -3,-5 -5,5 -7,-1 3,7 7,-7
1,1 -1,-3 -3,2 4,-1 -5,-2 2,5 5,3 3,-5 -2,6 0,-7 -4,-6 -6,4 -8,0 7,-4 6,7 -7,-8
"""


def _type_of(texture: ir.Expr) -> ir.Texture:
    if not isinstance(texture.type, ir.Texture):
        raise malformed("a texture operation is given what is no texture")
    return texture.type


def _has_levels(type: ir.Texture) -> bool:
    return type.kind != "storage" and not type.multisampled and type.dimension != "buffer"


def _offset(code: Code, type: ir.Texture, operands: list[Value], bits: int) -> ir.Expr | None:
    """Only the low `bits` of each offset count, with their sign."""
    given = operands[: _AXES[type.dimension]]
    if type.dimension == "cube" or all(each.op in ("undef", "zero") for each in given):
        return None
    half = 1 << (bits - 1)
    if all(each.op in ("undef", "zero", "number") for each in given):
        numbers = [(each.number + half) % (2 * half) - half for each in given]
        value = tuple(numbers) if len(numbers) > 1 else numbers[0]
        return ir.Constant(ir.shaped(ir.I32, len(numbers)), value)
    high = ir.binary("<<", joined(code.values(given)), 32 - bits)
    return code.keep(ir.binary(">>", as_signed(high), 32 - bits), "offset")


def _filtered(code: Code, arguments: list[Value], layered: bool = True) -> dict[str, ir.Expr]:
    """The texture, the sampler and the coordinates, with which each filtering operation starts."""
    texture = code.variable_of(arguments[0])
    type = _type_of(texture)
    count = _AXES[type.dimension] + (type.arrayed and layered)
    coords = joined(code.values(arguments[2 : 2 + count]))
    return {"texture": texture, "sampler": code.variable_of(arguments[1]), "coords": coords}


def _define_texel(
    code: Code, call: Value, name: str, operands: dict[str, ir.Expr], inside: ir.Expr | None
) -> None:
    scalar = _type_of(operands["texture"]).texel
    type = scalar if name == "Sample" and "depth_ref" in operands else ir.vector(scalar, 4)
    status: ir.Expr | None = None
    if code.is_used(call, _STATUS):
        result = ir.Struct("SparseResult", [ir.Member("code", ir.I32), ir.Member("texel", type)])
        both = code.keep(ir.image_operation("imageSparse" + name, result, operands), "sparse")
        texel, status = ir.part(both, 1), as_unsigned(ir.part(both, 0))
    else:
        texel = ir.image_operation("image" + name, type, operands)
    texel = code.keep(texel if inside is None else or_zero(texel, inside), "texel")
    wanted = code.scalar(call.type.part(0))
    parts: list[ir.Expr | None] = [
        ir.convert(component(texel, index), wanted) if code.is_used(call, index) else None
        for index in range(4)
    ]
    code.define_parts(call, [*parts, status])


def _sample(code: Code, call: Value) -> None:
    arguments, operation = arguments_of(call), operation_of(call)
    operands = _filtered(code, arguments)
    type = _type_of(operands["texture"])
    offset = _offset(code, type, arguments[6:9], 4)
    if offset is not None:
        operands["offset"] = offset
    for index, name in enumerate(_SAMPLE_OPERANDS[operation].split(), 9):
        if name == "ddx" or name == "ddy":
            operands[name] = joined(code.values(arguments[index : index + _AXES[type.dimension]]))
        elif name != "-" and (name != "min_level" or arguments[index].op not in ("undef", "zero")):
            operands[name] = code.value(arguments[index])
    if operation == "SampleCmpLevelZero":
        operands["level"] = ir.constant(ir.F32, 0)
    _define_texel(code, call, "Sample", operands, None)


def _gather(code: Code, call: Value) -> None:
    arguments = arguments_of(call)
    operands, channel = _filtered(code, arguments), arguments[8].integer()
    offset = _offset(code, _type_of(operands["texture"]), arguments[6:8], 6)
    if offset is not None:
        operands["offset"] = offset
    if operation_of(call) == "TextureGather":
        operands["component"] = ir.constant(ir.I32, channel)
    elif channel:
        raise unsupported("a gather that compares a channel other than red")
    else:
        operands["depth_ref"] = code.value(arguments[9])
    _define_texel(code, call, "Gather", operands, None)


def _level_of_detail(code: Code, call: Value) -> None:
    arguments = arguments_of(call)
    both = ir.image_operation(
        "imageQueryLod", ir.vector(ir.F32, 2), _filtered(code, arguments, False)
    )
    code.define(call, ir.part(both, 0 if arguments[5].integer() else 1))


def _count(texture: ir.Expr) -> ir.Expr:
    """Of a multisampled texture its samples, and of any other its levels."""
    name = "imageSamples" if _type_of(texture).multisampled else "imageLevels"
    return as_unsigned(ir.image_operation(name, ir.I32, {"texture": texture}))


def _size(code: Code, texture: ir.Expr, level: ir.Expr) -> ir.Expr:
    """With the number of layers last. It is zero at a level that the texture lacks."""
    type, operands = _type_of(texture), {"texture": texture}
    result = ir.shaped(
        ir.I32, (2 if type.dimension == "cube" else _AXES[type.dimension]) + type.arrayed
    )
    exists: ir.Expr | None = None
    if _has_levels(type):
        if not (isinstance(level, ir.Constant) and level.value == 0):
            exists = code.keep(ir.binary("<", level, _count(texture)), "exists")
            level = or_zero(level, exists)
        operands["level"] = as_signed(level)
    size = as_unsigned(ir.image_operation("imageSize", result, operands))
    return code.keep(size if exists is None else or_zero(size, exists), "size")


def _texel_address(
    code: Code, handle: Value, coordinates: list[Value], which: Value | None, offsets: list[Value]
) -> tuple[dict[str, ir.Expr], ir.Expr]:
    """Operands that are always in bounds, and whether they are the ones meant.

    `which` is the level or the sample.
    """
    texture = code.variable_of(handle)
    type = _type_of(texture)
    if type.dimension == "cube":
        raise malformed("a texel of a cube is addressed by integers")
    parts = code.values(coordinates[: _AXES[type.dimension] + type.arrayed])
    offset = _offset(code, type, offsets, 4)
    for axis in range(0 if offset is None else offset.type.width):
        assert offset is not None
        parts[axis] = ir.binary("+", parts[axis], as_unsigned(component(offset, axis)))
    coords, number = code.keep(joined(parts), "coords"), ir.u32(0)
    has_number = which is not None and (_has_levels(type) or type.multisampled)
    chosen = code.value(which) if which is not None and has_number else number
    inside = ir.binary("<", coords, _size(code, texture, chosen))
    inside = ir.builtin("all", inside) if len(parts) > 1 else inside
    if type.multisampled:
        inside = ir.binary("&&", inside, ir.binary("<", chosen, _count(texture)))
    inside = code.keep(inside, "inside")
    operands = {"texture": texture, "coords": as_signed(or_zero(coords, inside))}
    if has_number:
        operands["sample_index" if type.multisampled else "level"] = as_signed(
            or_zero(chosen, inside)
        )
    return operands, inside


def load(code: Code, call: Value) -> None:
    arguments = arguments_of(call)
    if operation_of(call) == "BufferLoad":
        operands, inside = _texel_address(code, arguments[0], arguments[1:2], None, [])
    else:
        operands, inside = _texel_address(
            code, arguments[0], arguments[2:5], arguments[1], arguments[5:8]
        )
    is_storage = _type_of(operands["texture"]).kind == "storage"
    _define_texel(code, call, "Read" if is_storage else "Fetch", operands, inside)


def store(code: Code, call: Value) -> None:
    arguments, operation = arguments_of(call), operation_of(call)
    first = 3 if operation == "BufferStore" else 4
    sample = arguments[9] if operation == "TextureStoreSample" else None
    operands, inside = _texel_address(code, arguments[0], arguments[1:first], sample, [])
    texel = _type_of(operands["texture"]).texel
    value = joined(code.values(arguments[first : first + 4]))
    operands["value"] = ir.convert(as_signed(value) if texel is ir.I32 else value, texel)
    code.out.if_(inside).evaluate(ir.image_operation("imageWrite", ir.VOID, operands))


def atomic(code: Code, call: Value) -> None:
    name, coordinates, values = resource_atomic(code, call)
    operands, inside = _texel_address(code, arguments_of(call)[0], coordinates, None, [])
    texel = _type_of(operands["texture"]).texel
    if texel.is_float:
        raise unsupported("atomics on a texture of floats")
    if name.endswith(("Min", "Max")) and name.startswith("I") != (texel is ir.I32):
        raise unsupported("an atomic minimum or maximum with another sign than its texture's")
    operands["value"] = ir.convert(values[-1], texel)
    if name == "CompSwap":
        operands["compare"] = ir.convert(values[0], texel)
    body = ir.Writer([])
    old = body.let(
        "old", ir.image_operation("imageAtomic" + name.removeprefix("I"), texel, operands)
    )
    code.define(call, atomic_if(code, call, inside, body, as_unsigned(old)))


def dimensions(code: Code, call: Value) -> None:
    handle, level = arguments_of(call)
    texture = code.variable_of(handle)
    type = _type_of(texture)
    size = _size(code, texture, ir.u32(0) if level.op == "undef" else code.value(level))
    parts: list[ir.Expr | None] = [None, None, None, None]
    for index in range(size.type.width):
        parts[index] = component(size, index)
    if code.is_used(call, 3):
        parts[3] = _count(texture) if _has_levels(type) or type.multisampled else ir.u32(1)
    code.define_parts(call, parts)


def _sample_position(code: Code, call: Value) -> None:
    handle, sample = arguments_of(call)
    pairs = [each.split(",") for each in _SAMPLE_POSITIONS.split()]
    values = tuple([(int(x) / 16, int(y) / 16) for x, y in pairs])
    type = ir.array(ir.vector(ir.F32, 2), len(values))
    table = code.out.var("positions", type, ir.Constant(type, values))
    count, index = code.keep(_count(code.variable_of(handle))), code.value(sample)
    exists = ir.binary("&&", ir.binary("<", index, count), ir.binary("<=", count, 16))
    position = code.keep(ir.Load(ir.Index(table, or_zero(ir.binary("+", count, index), exists))))
    code.define_parts(call, [ir.part(position, 0), ir.part(position, 1)])


def _is_resident(code: Code, call: Value) -> None:
    status = as_signed(code.value(arguments_of(call)[0]))
    code.define(call, ir.builtin("sparseTexelsResident", status))


READERS: Final[Readers] = {
    " ".join(_SAMPLE_OPERANDS): _sample,
    "TextureGather TextureGatherCmp": _gather,
    "CalculateLOD": _level_of_detail,
    "TextureLoad": load,
    "TextureStore TextureStoreSample": store,
    "Texture2DMSGetSamplePosition": _sample_position,
    "CheckAccessFullyMapped": _is_resident,
}
