"""Sampling, reading, writing and querying images, as `ir.image_operation`."""

from __future__ import annotations

from typing import Final

from shaderbuild import ir
from shaderbuild.lowering import recast
from shaderbuild_spirv.reader import grammar
from shaderbuild_spirv.reader.binary import Fault, Instruction, Names
from shaderbuild_spirv.reader.functions.code import Code, Readers
from shaderbuild_spirv.reader.instructions.composites import leading, padded
from shaderbuild_spirv.reader.instructions.memory import note_access

_OPERANDS: Final = Names("image operand", grammar.IMAGE_OPERANDS)
_AXES: Final = {"1d": 1, "buffer": 1, "2d": 2, "rect": 2, "3d": 3, "cube": 3}
_SAMPLES: Final = [
    f"Image{sparse}Sample{kind}{level}Lod"
    for sparse in ("", "Sparse")
    for kind in ("", "Dref", "Proj", "ProjDref")
    for level in ("Implicit", "Explicit")
    if not (sparse and "Proj" in kind)
]


def texture_of(value: ir.Expr) -> ir.Texture:
    if not isinstance(value.type, ir.Texture):
        raise Fault(f"{value.type.name} is not an image")
    return value.type


def _sampled_image(code: Code, instruction: Instruction) -> None:
    texture, sampler = code.take(instruction.operands[0]), code.take(instruction.operands[1])
    if not isinstance(sampler.type, ir.Sampler) or texture_of(texture).combined:
        raise Fault(f"{texture.type.name} cannot be combined with {sampler.type.name}")
    code.bundles[instruction.result] = [code.keep(texture), code.keep(sampler)]


def _image(code: Code, instruction: Instruction) -> None:
    id = instruction.operands[0]
    texture = code.bundles[id][0] if id in code.bundles else code.take(id)
    texture_of(texture)
    code.settle(instruction.result, texture)


def _handles(code: Code, id: int, filters: bool) -> dict[str, ir.Expr]:
    bundle = code.bundles.get(id)
    if bundle is not None and filters and isinstance(bundle[1].type, ir.Sampler):
        return {"texture": bundle[0], "sampler": bundle[1]}
    texture = code.take(id)
    if filters and not texture_of(texture).combined:
        raise Fault(f"{texture.type.name} has no sampler")
    return {"texture": texture}


def _floats(code: Code, id: int, count: int) -> ir.Expr:
    return ir.convert(leading(code, code.number(id, "float"), count), ir.F32)


def _integers(code: Code, id: int, count: int) -> ir.Expr:
    return recast(leading(code, code.number(id, "integer"), count), ir.I32)


def texel_coordinates(code: Code, id: int, type: ir.Texture) -> ir.Expr:
    """A cube's third coordinate counts faces and layers together."""
    return _integers(code, id, min(_AXES[type.dimension] + type.arrayed, 3))


def _optional(code: Code, words: list[int], arguments: dict[str, ir.Expr], filters: bool) -> None:
    mask, ids = (words[0], words[1:]) if words else (0, words)
    texture = arguments["texture"]
    axes, bit = _AXES[texture_of(texture).dimension], 1
    while bit <= mask:
        name = _OPERANDS.of(bit) if mask & bit else ""
        bit <<= 1
        if name == "Bias" or name == "MinLod":
            arguments["bias" if name == "Bias" else "min_level"] = _floats(code, ids.pop(0), 1)
        elif name == "Lod":
            id = ids.pop(0)
            arguments["level"] = _floats(code, id, 1) if filters else _integers(code, id, 1)
        elif name == "Grad":
            arguments["ddx"] = _floats(code, ids.pop(0), axes)
            arguments["ddy"] = _floats(code, ids.pop(0), axes)
        elif name == "ConstOffset" or name == "Offset":
            arguments["offset"] = _integers(code, ids.pop(0), axes)
        elif name == "ConstOffsets" or name == "Offsets":
            arguments["offsets"] = code.take_as(ids.pop(0), ir.array(ir.vector(ir.I32, 2), 4))
        elif name == "Sample":
            arguments["sample_index"] = _integers(code, ids.pop(0), 1)
        elif name == "MakeTexelAvailable" or name == "MakeTexelVisible":
            ids.pop(0)
            note_access(code, texture, False, True)
        elif name == "VolatileTexel":
            note_access(code, texture, True, False)
    if texture_of(texture).multisampled != ("sample_index" in arguments):
        raise Fault("a multisampled image needs a Sample operand, and no other takes one")


def _define_texel(
    code: Code, instruction: Instruction, operation: str, arguments: dict[str, ir.Expr]
) -> None:
    wanted, type = code.unit.value_type(instruction.type), texture_of(arguments["texture"])
    texel: ir.Type = ir.vector(type.texel, 4)
    if "depth_ref" in arguments:
        if type.kind != "depth":
            raise Fault(f"{type.name} cannot be compared")
        texel = texel if operation == "Gather" else type.texel
    if "Sparse" not in instruction.name:
        value = ir.image_operation("image" + operation, texel, arguments, code.pos)
        if code.unit.volatile and ir.root_of(arguments["texture"]) in code.unit.volatile:
            code.define_let(instruction, _fitted(code, value, wanted))
        else:
            code.define(instruction, _fitted(code, value, wanted))
        return
    if not isinstance(wanted, ir.Struct) or len(wanted.members) != 2:
        raise Fault("its result must be a struct of two members")
    if texel not in code.unit.sparse_results:
        members = [ir.Member("code", ir.I32), ir.Member("texel", texel)]
        code.unit.sparse_results[texel] = ir.Struct("SparseResult", members)
    result = code.unit.sparse_results[texel]
    both = code.out.let("sparse", ir.image_operation("imageSparse" + operation, result, arguments))
    parts = [_fitted(code, ir.Field(both, index), wanted.members[index].type) for index in range(2)]
    code.define(instruction, ir.Construct(wanted, parts, code.pos))


def _fitted(code: Code, value: ir.Expr, type: ir.Type) -> ir.Expr:
    scalar = type.scalar
    if scalar is None or not type.width or scalar.is_float != ir.scalar_of(value.type).is_float:
        raise Fault(f"{value.type.name} cannot be given as {type.name}")
    return ir.convert(leading(code, value, type.width), scalar)


def _sample(code: Code, instruction: Instruction) -> None:
    name, operands = instruction.name, instruction.operands
    arguments = _handles(code, operands[0], True)
    type, projects, rest = texture_of(arguments["texture"]), "Proj" in name, operands[2:]
    count = _AXES[type.dimension] + (1 if projects else type.arrayed)
    arguments["coords"] = _floats(code, operands[1], count)
    if "Dref" in name:
        arguments["depth_ref"] = _floats(code, rest.pop(0), 1)
    elif "Gather" in name:
        arguments["component"] = _integers(code, rest.pop(0), 1)
    _optional(code, rest, arguments, True)
    if "Explicit" in name and "level" not in arguments and "ddx" not in arguments:
        raise Fault("it needs a Lod or a Grad operand")
    operation = "Gather" if "Gather" in name else "SampleProj" if projects else "Sample"
    _define_texel(code, instruction, operation, arguments)


def _read(code: Code, instruction: Instruction) -> None:
    operands, fetches = instruction.operands, instruction.name.endswith("Fetch")
    arguments = _handles(code, operands[0], False)
    type = texture_of(arguments["texture"])
    if fetches != (type.kind == "sampled" or type.kind == "depth") or type.access == "write":
        raise Fault(f"it cannot read {type.name}")
    coords = texel_coordinates(code, operands[1], type)
    if type.kind != "subpass":
        arguments["coords"] = coords
    _optional(code, operands[2:], arguments, False)
    _define_texel(code, instruction, "Fetch" if fetches else "Read", arguments)


def _write(code: Code, instruction: Instruction) -> None:
    operands = instruction.operands
    arguments = _handles(code, operands[0], False)
    type = texture_of(arguments["texture"])
    if type.kind != "storage" or type.access == "read":
        raise Fault(f"{type.name} cannot be written")
    arguments["coords"] = texel_coordinates(code, operands[1], type)
    # Vulkan leaves open a channel that the texel lacks. DXIL repeats the first there, and so do we.
    arguments["value"] = padded(ir.convert(code.number(operands[2], type.texel.kind), type.texel))
    _optional(code, operands[3:], arguments, False)
    code.perform(ir.image_operation("imageWrite", ir.VOID, arguments, code.pos))


def _query(code: Code, instruction: Instruction) -> None:
    name, operands = instruction.name.removeprefix("ImageQuery"), instruction.operands
    arguments = _handles(code, operands[0], name == "Lod")
    type = texture_of(arguments["texture"])
    axes = _AXES[type.dimension]
    result: ir.Type = ir.I32
    if name == "Lod":
        name, result = "QueryLod", ir.vector(ir.F32, 2)
        arguments["coords"] = _floats(code, operands[1], axes)
    elif name.startswith("Size"):
        if name == "SizeLod":
            arguments["level"] = _integers(code, operands[1], 1)
        name, axes = "Size", 2 if type.dimension == "cube" else axes
        result = ir.shaped(ir.I32, axes + type.arrayed)
    value = ir.image_operation("image" + name, result, arguments, code.pos)
    code.define(instruction, _fitted(code, value, code.unit.type(instruction.type)))


def _fragment_fetch(code: Code, instruction: Instruction) -> None:
    operands = instruction.operands
    arguments = _handles(code, operands[0], False)
    type = texture_of(arguments["texture"])
    coords = texel_coordinates(code, operands[1], type)
    if type.kind != "subpass":
        arguments["coords"] = coords
    if instruction.name == "FragmentMaskFetchAMD":
        value = ir.image_operation("fragmentMaskFetch", ir.U32, arguments, code.pos)
    else:
        arguments["sample_index"] = code.word(operands[2], ir.U32)
        value = ir.image_operation("fragmentFetch", ir.vector(type.texel, 4), arguments, code.pos)
    code.define(instruction, value)


def _texel_pointer(code: Code, instruction: Instruction) -> None:
    operands = instruction.operands
    texture = code.keep(code.take(operands[0]))
    type = texture_of(texture)
    if type.kind != "storage":
        raise Fault(f"{type.name} has no atomics")
    parts = [texture, code.keep(texel_coordinates(code, operands[1], type))]
    sample = _integers(code, operands[2], 1)
    code.bundles[instruction.result] = [*parts, code.keep(sample)] if type.multisampled else parts


def _texels_resident(code: Code, instruction: Instruction) -> None:
    status = code.word(instruction.operands[0], ir.I32)
    code.define(instruction, code.builtin("sparseTexelsResident", [status]))


READERS: Final[Readers] = {
    "SampledImage": _sampled_image,
    "Image": _image,
    " ".join(_SAMPLES): _sample,
    "ImageGather ImageDrefGather ImageSparseGather ImageSparseDrefGather": _sample,
    "ImageFetch ImageRead ImageSparseFetch ImageSparseRead": _read,
    "ImageWrite": _write,
    "ImageQuerySize ImageQuerySizeLod ImageQueryLod ImageQueryLevels ImageQuerySamples": _query,
    "FragmentMaskFetchAMD FragmentFetchAMD": _fragment_fetch,
    "ImageTexelPointer": _texel_pointer,
    "ImageSparseTexelsResident": _texels_resident,
}
