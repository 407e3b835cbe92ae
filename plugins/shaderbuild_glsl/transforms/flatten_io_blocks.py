"""Make each member of an input or output block, or struct, a variable of its own.

    out Surface { vec2 uv; vec3 normal; } surface;   ->   out vec2 surface_uv;  out vec3 ...

It is done with `flatten_io_blocks`, where the version has no such blocks, and to a block of which
`mask_outputs` names a member.
"""

from __future__ import annotations

from typing import final

from shaderbuild import ir
from shaderbuild.plugin import Context
from shaderbuild_glsl.rewriting import Pass, value_at, with_element
from shaderbuild_glsl.target import Target, target_of
from shaderbuild_glsl.transforms.mask_outputs import is_masked


def run(module: ir.Module, context: Context) -> None:
    target = target_of(module, context)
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
        if wanted or any(is_masked(each.io, masks) for each in members):
            at = module.variables.index(variable)
            module.variables[at : at + 1] = members
            rewriter = rewriter or _Members(target)
            rewriter.members[variable] = members
    if rewriter is not None:
        rewriter.run()
        if wanted:
            run(module, context)  # A member may be a struct itself.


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
        made.marks = {k: v for k, v in {**variable.marks, **member.marks}.items() if k != "block"}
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
class _Members(Pass):
    def __init__(self, target: Target) -> None:
        super().__init__(target, ir.traits.OTHER_SPACE)
        self.members: dict[ir.Expr, list[ir.Variable]] = {}

    def _is_whole(self, place: ir.Expr) -> bool:
        """Whether a place is a flattened block, or an array of them."""
        while isinstance(place, ir.Index):
            place = place.base
        return place in self.members

    def _member(self, block: ir.Expr, index: int) -> ir.Expr:
        if isinstance(block, ir.Index):
            return ir.Index(self._member(block.base, index), block.index, block.pos)
        return self.members[block][index]

    def _part(self, whole: ir.Expr, index: int) -> ir.Expr:
        is_block = isinstance(ir.store_of(whole.type), ir.Struct)
        return self._member(whole, index) if is_block else ir.part(whole, index)

    def _load(self, place: ir.Expr) -> ir.Expr:
        if not self._is_whole(place):
            return value_at(place)
        type = ir.store_of(place.type)
        return ir.Construct(
            type, [self._load(self._part(place, i)) for i in range(ir.count_of(type))]
        )

    def _store(self, place: ir.Expr, value: ir.Expr) -> None:
        if not self._is_whole(place):
            self.out.store(place, value)
            return
        for index in range(ir.count_of(value.type)):
            self._store(self._part(place, index), ir.part(value, index))

    def leave(self, node: ir.Expr) -> ir.Expr:
        if isinstance(node, ir.Field) and self._is_whole(node.base):
            return self._member(node.base, node.index)
        if isinstance(node, ir.Load) and self._is_whole(node.place):
            return self._load(node.place)
        return node

    def statement(self, statement: ir.Stmt) -> None:
        self.descend(statement)
        if isinstance(statement, ir.Store) and self._is_whole(statement.place):
            self.out.body.pop()
            self._store(self.out.keep(statement.place), self.out.keep(statement.value, "block"))
