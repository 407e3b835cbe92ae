"""Make each member of an input or output block, or struct, a variable of its own.

    out Surface { vec2 uv; vec3 normal; } surface;   ->   out vec2 surface_uv;  out vec3 ...

It is done with `flatten_io_blocks`, where the version has no such blocks, to a block of which
`mask_outputs` names a member, and to the nested structs that ES forbids.
"""

from __future__ import annotations

from typing import final

from shaderbuild import ir
from shaderbuild.lowering import rerooted, with_element
from shaderbuild_glsl.writer.rewriting import PartwiseCopies
from shaderbuild_glsl.writer.target import Target
from shaderbuild_glsl.writer.transforms.block_copies import is_decorated
from shaderbuild_glsl.writer.transforms.mask_outputs import is_masked


def run(module: ir.Module, target: Target) -> None:
    wanted = target.options["flatten_io_blocks"] or not target.can("io_blocks")
    rewriter: _Members | None = None
    for variable in module.variables.copy():
        if variable.space != "input" and variable.space != "output":
            continue
        struct = ir.innermost(variable.store)
        if not isinstance(struct, ir.Struct):
            continue
        members = _members(variable, struct)
        masks = target.options["mask_outputs"] if variable.space == "output" else []
        is_forbidden = target.es and _is_nested(variable, struct)
        if wanted or is_forbidden or any(is_masked(each.io, masks) for each in members):
            if len(members) > 1 and _has_own_array(target, variable):
                message = f"'{variable.name}' is an array, so its members' locations alternate"
                raise target.error(f"{message}, and it cannot be flattened", variable)
            at = module.variables.index(variable)
            module.variables[at : at + 1] = members
            rewriter = rewriter or _Members(target)
            rewriter.members[variable] = members
    if rewriter is not None:
        rewriter.run()
        if wanted or target.es:
            run(module, target)  # A member may be a struct itself.


def _is_nested(variable: ir.Variable, struct: ir.Struct) -> bool:
    is_deep = any(each.type.traits & ir.traits.AGGREGATE for each in struct.members)
    return is_deep and "block" not in variable.decorations


def _has_own_array(target: Target, variable: ir.Variable) -> bool:
    """Whether it has a dimension that takes locations, in a version that states them."""
    store, stage = variable.store, target.stage
    arrayed = ("tess_control", "tess_evaluation", "geometry")
    is_arrayed = stage in (arrayed if variable.space == "input" else ("tess_control", "mesh"))
    if (is_arrayed and not is_decorated(variable, "patch")) or is_decorated(variable, "per_vertex"):
        store = store.element if isinstance(store, ir.Array) else store
    is_located = target.vulkan or target.options["separate_shader_objects"]
    return isinstance(store, ir.Array) and (is_located or target.has("varying_locations"))


def _locations(type: ir.Type) -> int:
    """How many locations a type fills."""
    if type.width:
        return 2 if type.size > 16 else 1
    return sum([_locations(ir.part_of(type, index)) for index in range(ir.count_of(type))])


def _members(variable: ir.Variable, struct: ir.Struct) -> list[ir.Variable]:
    outer = variable.io or ir.Interface()
    location = outer.location
    members: list[ir.Variable] = []
    for member in struct.members:
        io = member.io or ir.Interface()
        location = io.location if io.location >= 0 else location
        type = with_element(variable.store, member.type)
        made = variable.remade(variable.space, type, variable.access)
        made.name = f"{variable.name}_{member.name}"
        made.decorations = {
            k: v for k, v in {**variable.decorations, **member.decorations}.items() if k != "block"
        }
        made.io = ir.Interface(
            builtin=io.builtin,
            location=-1 if io.builtin else location,
            component=io.component,
            interpolation=io.interpolation or outer.interpolation,
            sampling=io.sampling or outer.sampling,
            invariant=io.invariant or outer.invariant,
        )
        members.append(made)
        location += _locations(member.type)
    return members


@final
class _Members(PartwiseCopies):
    def __init__(self, target: Target) -> None:
        super().__init__(target, ir.traits.OTHER_SPACE)
        self.members: dict[ir.Expr, list[ir.Variable]] = {}

    def is_whole(self, place: ir.Expr) -> bool:
        """Whether a place is a flattened block, or an array of them."""
        while isinstance(place, ir.Index):
            place = place.base
        return place in self.members

    def _member(self, block: ir.Expr, index: int) -> ir.Expr:
        return rerooted(block, self.members[ir.root_of(block)][index])

    def part(self, whole: ir.Expr, index: int) -> ir.Expr:
        is_block = isinstance(ir.store_of(whole.type), ir.Struct)
        return self._member(whole, index) if is_block else ir.part(whole, index)

    def leave(self, node: ir.Expr) -> ir.Expr:
        if isinstance(node, ir.Field) and self.is_whole(node.base):
            return self._member(node.base, node.index)
        return super().leave(node)
