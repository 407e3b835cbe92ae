"""With `binding_preset = "sdl3"`, put resources where SDL3's GPU API binds them.

SDL gives each stage a space for what it reads, one for its uniform buffers, and for compute one
for what it writes. In a space, sampled textures come first, then storage textures, then storage
buffers, with no gaps. Each kind is in the order of group and binding, with hidden resources last.

SDL binds a texture and a sampler together. A sampler takes the slot of a texture that it samples,
or else another that is free. It can then sample any texture.

The reflection's `sdl3` holds the counts that SDL asks for. Each `target` gains its `slot`.
"""

from __future__ import annotations

from typing import Any, Final

from shaderbuild import ir
from shaderbuild.plugin import Context

_SPACES: Final = {"vertex": (0, -1, 1), "fragment": (2, -1, 3), "compute": (0, 1, 2)}
"""For what a stage reads, what it writes, and its uniform buffers."""
_UNIFORM_SLOTS: Final = 4
_PLACING_OPTIONS: Final = ("bindings", "immediates", "num_workgroups", "first_index")


def run(module: ir.Module, context: Context) -> None:
    if context.options["binding_preset"] != "sdl3":
        return
    for option in _PLACING_OPTIONS:
        if context.options[option]:
            raise module.error(f"'binding_preset' places every resource, so leave out '{option}'")
    stage = module.entry_points[0].stage
    kinds = _by_kind(module, stage)
    read, written, uniform = _SPACES[stage]
    pairs = _pairs(module, kinds["textures"], kinds["samplers"])
    for slot, (texture, sampler) in enumerate(pairs):
        for letter, variable in [("t", texture), ("s", sampler)]:
            if variable is not None:
                _place(variable, letter, read, slot, slot)

    counts: dict[str, Any] = {"num_samplers": len(pairs)}
    next_register = {read: len(pairs), written: 0, uniform: 0}
    for kind, letter, space in [
        ("readonly_storage_textures", "t", read),
        ("readonly_storage_buffers", "t", read),
        ("readwrite_storage_textures", "u", written),
        ("readwrite_storage_buffers", "u", written),
        ("uniform_buffers", "b", uniform),
    ]:
        for slot, variable in enumerate(kinds[kind]):
            _place(variable, letter, space, next_register[space], slot)
            next_register[space] += 1
        if space >= 0:
            field = kind if stage == "compute" else kind.removeprefix("readonly_")
            counts["num_" + field] = len(kinds[kind])
    context.reflection["sdl3"] = counts


def _by_kind(module: ir.Module, stage: str) -> dict[str, list[ir.Variable]]:
    storage = [f"read{a}_storage_{b}" for a in ("only", "write") for b in ("textures", "buffers")]
    kinds: dict[str, list[ir.Variable]] = {
        kind: [] for kind in ["textures", "samplers", "uniform_buffers", *storage]
    }
    resources = [variable for variable in module.variables if "entry" in variable.notes]
    for variable in sorted(resources, key=_order):
        kind = _kind(variable)
        problem = ""
        if isinstance(variable.store, ir.Array) and variable.space == "handle":
            problem = "has no arrays of resources"
        elif kind.startswith("readwrite") and stage != "compute":
            problem = f"lets no {stage} shader write to a buffer or a texture"
        elif kind == "uniform_buffers" and len(kinds[kind]) == _UNIFORM_SLOTS:
            problem = f"has {_UNIFORM_SLOTS} uniform buffers for each stage"
        if problem:
            message = f"SDL3's GPU API {problem}, so '{variable.name}' cannot be bound"
            raise module.error(message, variable.pos)
        kinds[kind].append(variable)
    return kinds


def _order(variable: ir.Variable) -> tuple[bool, int, int]:
    target: Any = variable.notes["target"]
    return variable.binding < 0, target["space"], target["register"]


def _kind(variable: ir.Variable) -> str:
    entry: Any = variable.notes["entry"]
    kind: str = entry["kind"]
    if kind == "uniform_buffer":
        return "uniform_buffers"
    if kind.startswith("storage"):
        return ("readonly_" if entry["access"] == "read" else "readwrite_") + kind + "s"
    if isinstance(variable.store, ir.Texture) and variable.store.multisampled:
        return "readonly_storage_textures"  # SDL cannot pair one with a sampler.
    return "samplers" if kind.endswith("sampler") else "textures"


def _pairs(
    module: ir.Module, textures: list[ir.Variable], samplers: list[ir.Variable]
) -> list[tuple[ir.Variable | None, ir.Variable | None]]:
    together = {
        (node.arguments[0], node.arguments[1])
        for function in module.functions
        for node in ir.nodes_in(function.body, ir.traits.HANDLE)
        if isinstance(node, ir.Intrinsic) and node.method and len(node.arguments) > 1
    }
    waiting = samplers.copy()
    chosen: list[ir.Variable | None] = []
    for texture in textures:
        used = [sampler for sampler in waiting if (texture, sampler) in together]
        chosen.append(waiting.pop(waiting.index(used[0])) if used else None)
    pairs: list[tuple[ir.Variable | None, ir.Variable | None]] = []
    for slot, texture in enumerate(textures):
        pairs.append((texture, waiting.pop(0) if waiting and not chosen[slot] else chosen[slot]))
    for sampler in waiting:
        pairs.append((None, sampler))
    return pairs


def _place(variable: ir.Variable, letter: str, space: int, register: int, slot: int) -> None:
    entry: Any = variable.notes["entry"]
    target = {"class": letter, "register": register, "space": space, "slot": slot}
    entry["target"] = variable.notes["target"] = target
