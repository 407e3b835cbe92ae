"""Give each resource a name and one of OpenGL's flat slots, the same in every stage and variant.

    @group(g) @binding(n)   ->   layout(binding = slots_per_group * g + n)

Each kind of slot counts apart, and a number past the kind's limit wraps. Each pair of a texture and
a sampler needs a texture unit: the first has the texture's number, and the second counts back from
the limit. A texture that is read with no sampler is a pair too, and comes last.

A resource whose slot is taken gets a free one, and a warning. So that stages still link, such
clashes are settled over the whole file, except for a compute shader, which links with nothing.

The option `bindings` moves a resource. A texture's pairs then count on from its slot.
"""

from __future__ import annotations

from typing import Final

from shaderbuild import ir
from shaderbuild.lowering import count_descriptors
from shaderbuild_glsl.writer.declaration import declaration_of
from shaderbuild_glsl.writer.resources import NO_SAMPLER, Key, key_of, kind_of, moved_to, pair_name
from shaderbuild_glsl.writer.slots import Claim
from shaderbuild_glsl.writer.target import Target

_Use = tuple[ir.Expr, ir.Expr | None, bool]
"""A texture, its sampler, and whether they compare."""
_Ranked = tuple[tuple[bool, bool, bool, int], Key, Claim]

_TAKES_PAIRS: Final = ("sampled", "depth", "external")
_MOST_PAIRS: Final = 64


def run(module: ir.Module, target: Target) -> None:
    if target.vulkan:
        return
    whole = module if target.stage == "compute" else target.context.whole or module
    claims: list[_Ranked] = []
    has_textures = False
    for variable in whole.variables:
        kind = kind_of(variable)
        if kind == "texture":
            has_textures = True
        elif kind and kind != "sampler":
            target.name(key_of(variable), variable.name)
            claims.append(_ranked(target, variable, _claim(target, variable), 0))
        if _is_external(variable):
            params = _part(variable, "_params", "uniform")
            claims.append(_ranked(target, params, _claim(target, params), 0))
    turns: dict[tuple[int, int], int] = {}
    for texture, sampler, compares in _pairs(whole) if has_textures else []:
        place = texture.group, texture.binding
        turn = turns[place] = turns.get(place, -1) + 1
        planes = [_part(texture, "_plane1", "handle")] if _is_external(texture) else []
        for plane in [texture, *planes]:
            claim = _pair_claim(target, plane, sampler, compares)
            claims.append(_ranked(target, plane, claim, turn))
            target.name((key_of(plane), sampler, compares), claim.name)
    for _, _, claim in sorted(claims, key=lambda each: each[:2]):
        target.slots.settle(claim)


def _ranked(target: Target, variable: ir.Variable, claim: Claim, turn: int) -> _Ranked:
    """Those that have a right to their slot go first."""
    is_moved = moved_to(target, variable) is not None
    rank = (not is_moved, not claim.own, variable.binding < 0, turn + int(claim.count > 1))
    return rank, key_of(variable), claim


def slot_of(target: Target, variable: ir.Variable) -> int:
    """The slot of a block or a storage texture."""
    return _granted(target, variable, _claim(target, variable))


def unit_of(target: Target, texture: ir.Variable, sampler: Key, compares: bool) -> int:
    """The texture unit of a pair."""
    return _granted(target, texture, _pair_claim(target, texture, sampler, compares))


def _claim(target: Target, variable: ir.Variable) -> Claim:
    slots, kind, count = target.slots, kind_of(variable), count_descriptors(variable)
    source, move = variable.part_of or variable, moved_to(target, variable)
    if move is not None:
        preferred, own = [move["slot"]], True
    elif source.binding >= 0:
        preferred = [slots.wrapped(kind, slots.number(source), count)]
        own = slots.is_own(kind, source, count)
    else:
        index = max(declaration_of(variable).member_index, 0)
        # Any other stands in for a parameter in a library, and can go anywhere.
        is_known = variable.space == "immediate" or declaration_of(variable).member_index >= 0
        preferred, own = [slots.wrapped(kind, -1 - index, count)] if is_known else [], True
    return Claim(variable.name, kind, (_place(variable), None), count, preferred, own)


def _pair_claim(target: Target, texture: ir.Variable, sampler: Key, compares: bool) -> Claim:
    slots, count = target.slots, count_descriptors(texture)
    source, move = texture.part_of or texture, moved_to(target, texture)
    preferred: list[int] = []
    own = True
    if move is not None:
        preferred = [move["slot"] + turn * count for turn in range(_MOST_PAIRS)]
    elif source.binding >= 0:
        number = slots.number(source)
        numbers = [number, -number - count] if source is texture else [-number - count]
        preferred = [slots.wrapped("texture", each, count) for each in numbers]
        own = slots.is_own("texture", source, count)
    key = (_place(texture), (sampler[:2] if sampler[1] >= 0 else sampler, compares))
    return Claim(pair_name(key_of(texture), sampler), "texture", key, count, preferred, own)


def _granted(target: Target, variable: ir.Variable, wanted: Claim) -> int:
    claim, slots = target.slots.settle(wanted), target.slots
    kind, rival = claim.kind.replace("_", " "), claim.rival
    start = f"on OpenGL '{claim.name}' has {kind} slot {claim.slot}"
    if rival is not None and kind != "texture" and moved_to(target, variable) is not None:
        message = f"option 'bindings' gives two {kind}s the slot {rival.slot}"
        raise target.error(message, variable)
    if rival is not None:
        message = f"{start}, since '{rival.name}' has {rival.slot}, so it may move"
    elif not claim.own and target.stage != "compute":
        message = f"{start}, which a stage from another file may give to another resource"
    else:
        return claim.slot
    remedy = (
        f"; pin it with the option 'bindings', or change 'slots_per_group' "
        f"({target.options['slots_per_group']}) or 'slot_counts.{claim.kind}' "
        f"({slots.counts[claim.kind]})"
    )
    if not target.module.library:
        sources = target.module.sources
        target.warnings.append(ir.diagnostic_at(sources, "warning", message + remedy, variable.pos))
    return claim.slot


def _place(variable: ir.Variable) -> object:
    """Variables of different entry points may be one resource."""
    return key_of(variable)[:2] if variable.binding >= 0 else key_of(variable)


def _part(texture: ir.Variable, suffix: str, space: str) -> ir.Variable:
    """Stands for one that `external_textures` will add."""
    made = ir.Variable(texture.name + suffix, space, texture.store, "read")
    made.group, made.part_of = texture.group, texture
    return made


def _is_external(variable: ir.Variable) -> bool:
    return isinstance(variable.store, ir.Texture) and variable.store.kind == "external"


def _pairs(module: ir.Module) -> list[tuple[ir.Variable, Key, bool]]:
    pairs = [
        (texture, key_of(sampler) if isinstance(sampler, ir.Variable) else NO_SAMPLER, compares)
        for texture, sampler, compares in _file_uses(module)
        if isinstance(texture, ir.Variable) and isinstance(sampler, ir.Variable | None)
    ]
    return sorted(pairs, key=lambda pair: (pair[1] == NO_SAMPLER, key_of(pair[0]), *pair[1:]))


def _file_uses(module: ir.Module) -> set[_Use]:
    uses: dict[ir.Function, set[_Use]] = {}
    for function in module.functions:
        uses[function] = _uses(function, uses)
    roots = [entry.function for entry in module.entry_points] or module.functions
    return {use for function in roots for use in uses[function]}


def _uses(function: ir.Function, known: dict[ir.Function, set[_Use]]) -> set[_Use]:
    """In terms of the module's variables and the function's own parameters."""
    found: set[_Use] = set()
    interest = ir.traits.TEXTURE | ir.traits.CALL
    lets: dict[ir.Expr, ir.Expr] = {}
    if ir.holds(function.body, ir.traits.HANDLE_SYMBOL):
        for statement in ir.statements_in(function.body):
            if isinstance(statement, ir.Bind) and statement.let.traits & ir.traits.HANDLE:
                lets[statement.let] = _root(statement.value, lets)
    for node in ir.nodes_in(function.body, interest):
        if isinstance(node, ir.Call) and known[node.function]:
            given: dict[ir.Expr | None, ir.Expr] = {
                parameter: _root(node.arguments[index], lets)
                for index, parameter in enumerate(node.function.parameters)
            }
            for texture, sampler, compares in known[node.function]:
                found.add((given.get(texture, texture), given.get(sampler, sampler), compares))
        elif isinstance(node, ir.Builtin) and node.overload.traits & ir.traits.TEXTURE:
            handle, sampler = node.argument("texture"), node.argument("sampler")
            type = None if handle is None else ir.innermost(handle.type)
            if handle is not None and isinstance(type, ir.Texture) and type.kind in _TAKES_PAIRS:
                root = None if sampler is None else _root(sampler, lets)
                found.add((_root(handle, lets), root, "depth_ref" in node.overload.parameters))
    return found


def _root(handle: ir.Expr, lets: dict[ir.Expr, ir.Expr]) -> ir.Expr:
    root = ir.root_of(handle)
    return lets.get(root, root)
