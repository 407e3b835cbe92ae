"""Find how textures and samplers are used, which their types in the IR depend on.

An image type's `Depth` operand means nothing in Vulkan, and a sampler has no kind at all. So a
variable is for comparison if a comparison can be traced back to it. A parameter and the variables
that are passed to it must have one type, and are settled together.
"""

from __future__ import annotations

from typing import Final

from shaderbuild import ir
from shaderbuild.lowering import with_element
from shaderbuild_spirv.reader.binary import Instruction
from shaderbuild_spirv.reader.functions.blocks import FunctionSource
from shaderbuild_spirv.reader.unit import Unit

_DERIVING: Final = frozenset(["Load", "AccessChain", "InBoundsAccessChain", "CopyObject", "Image"])
_UNIFORM_CONSTANT: Final = 0
_BUFFER_CLASSES: Final = (2, 12)


def _group_of(id: int, parents: dict[int, int]) -> int:
    """The root of a union-find forest."""
    while parents[id] != id:
        parents[id] = parents[parents[id]]
        id = parents[id]
    return id


def trace_handles(
    unit: Unit, declarations: list[Instruction], sources: dict[int, FunctionSource]
) -> None:
    parents: dict[int, int] = {}
    handle_types: set[int] = set()
    buffer_pointers: set[int] = set()
    variables: list[int] = []
    for each in declarations:
        name = each.name
        if name == "TypePointer":
            if each.operands[0] == _UNIFORM_CONSTANT:
                handle_types.add(each.result)
            elif each.operands[0] in _BUFFER_CLASSES:
                buffer_pointers.add(each.result)
        elif name == "TypeImage" or name == "TypeSampler" or name == "TypeSampledImage":
            handle_types.add(each.result)
        elif name == "Variable" and each.type in handle_types:
            parents[each.result] = each.result
            variables.append(each.result)
    for source in sources.values():
        for parameter in source.parameters:
            if parameter.type in handle_types:
                parents[parameter.result] = parameter.result
            elif parameter.type in buffer_pointers:
                unit.passes_buffers = True
    if unit.non_uniform:
        _spread_non_uniform(unit, sources)
    if parents:
        compared = {_group_of(id, parents) for id in _follow_uses(parents, sources)}
        access: dict[int, str] = {}
        for id in variables:
            about, group = unit.about(id), _group_of(id, parents)
            own = "read_write"
            if about.has("NonWritable") or about.has("NonReadable"):
                own = "read" if about.has("NonWritable") else "write"
            access[group] = own if access.get(group, own) == own else "read_write"
        for id in parents:
            unit.image_access[id] = access.get(_group_of(id, parents), "read_write")
            if _group_of(id, parents) in compared:
                unit.compared.add(id)


def _follow_uses(parents: dict[int, int], sources: dict[int, FunctionSource]) -> list[int]:
    """Join each argument with its parameter. Returns what comparisons use."""
    origins = {id: [id] for id in parents}
    compared: list[int] = []
    for source in sources.values():
        for block in source.blocks.values():
            for each in block.instructions:
                if not each.operands:
                    continue
                name, origin = each.name, origins.get(each.operands[0])
                if name == "FunctionCall" and each.operands[0] in sources:
                    parameters = sources[each.operands[0]].parameters
                    for index, argument in enumerate(each.operands[1 : len(parameters) + 1]):
                        if argument in origins and parameters[index].result in parents:
                            group = _group_of(origins[argument][0], parents)
                            parents[group] = _group_of(parameters[index].result, parents)
                elif origin is None:
                    continue
                elif name in _DERIVING:
                    origins[each.result] = origin
                elif name == "SampledImage":
                    origins[each.result] = origin[:1] + origins.get(each.operands[1], [])[:1]
                elif "Dref" in name:
                    compared.extend(origin)
    return compared


def _spread_non_uniform(unit: Unit, sources: dict[int, FunctionSource]) -> None:
    """The mark may be on any step from an index to the use. Carry it back to the access chain."""
    marked = unit.non_uniform
    for source in sources.values():
        for block in reversed(list(source.blocks.values())):
            for each in reversed(block.instructions):
                if each.result in marked:
                    if each.name == "SampledImage":
                        marked.update(each.operands)
                    elif each.name in _DERIVING or each.name == "ImageTexelPointer":
                        marked.add(each.operands[0])


def handle_type(unit: Unit, id: int, type: ir.Type) -> ir.Type:
    """The type of a variable or a parameter, from the one that it was declared with."""
    if isinstance(type, ir.Array):
        return with_element(type, handle_type(unit, id, ir.innermost(type)))
    if isinstance(type, ir.Sampler):
        return ir.COMPARISON_SAMPLER if id in unit.compared else ir.SAMPLER
    if not isinstance(type, ir.Texture):
        return type
    kind, access = type.kind, type.access
    if kind == "storage":
        access = unit.image_access.get(id, access)
    elif kind == "sampled" and id in unit.compared and type.texel is ir.F32:
        kind = "depth"
    arrayed, multisampled = type.arrayed, type.multisampled
    return ir.texture(
        kind, type.dimension, type.texel, arrayed, multisampled, type.format, access, type.combined
    )
