"""Turn uniform buffers into arrays of raw registers, read at WGSL's offsets.

HLSL packs a cbuffer by rules of its own. A raw array has no layout to disagree about.

    camera.position   ->   bitcast<vec3f>(camera[4].xyz)
    lights[i].range   ->   bitcast<f32>(lights[1u + i * 2u].w)

A buffer of which only f32 values are read is an array of `float4`, and needs no bitcasts. Any other
is one of `uint4`, since an integer's bits need not survive as a float.

A read that would be long, or would repeat an index, goes through a function. That takes the number
of a register where the place in the register is known, and else an offset in bytes.
"""

from __future__ import annotations

from typing import Final, final

from shaderbuild import ir
from shaderbuild.plugin import Context
from shaderbuild_hlsl.lowering.addresses import Address, address_of, is_in
from shaderbuild_hlsl.lowering.registers import REGISTER, read, registers_for
from shaderbuild_hlsl.lowering.walk import Lowering, short_name

_MAX_BYTES: Final = 65536


def run(module: ir.Module, context: Context) -> None:
    buffers: dict[ir.Expr, ir.Variable] = {}
    as_words = _read_as_words(module)
    for index, variable in enumerate(module.variables):
        if variable.space != "uniform":
            continue
        if variable.store.size > _MAX_BYTES and not context.options["vulkan"]:
            size = f"'{variable.name}' has {variable.store.size} bytes"
            message = f"{size}, and a cbuffer holds {_MAX_BYTES}; make it a storage buffer"
            raise module.error(message, variable.pos)
        if "packed" not in variable.notes:
            word = ir.U32 if variable in as_words else ir.F32
            made = variable.remade("uniform", registers_for(variable.store, word), "read")
            module.variables[index] = buffers[variable] = made
    if buffers:
        _Reads(module, buffers).run()


def _read_as_words(module: ir.Module) -> set[ir.Expr]:
    """The variables of which something is read that is not made of f32 values alone."""
    found: set[ir.Expr] = set()
    if any(each.space == "uniform" and not _is_all_f32(each.store) for each in module.variables):
        for function in module.functions:
            for node in ir.nodes_in(function.body, ir.traits.UNIFORM):
                if isinstance(node, ir.Load) and not _is_all_f32(node.type):
                    found.add(ir.root_of(node.place))
    return found


def _is_all_f32(type: ir.Type) -> bool:
    if isinstance(type, ir.Struct):
        return all(_is_all_f32(member.type) for member in type.members)
    return _is_all_f32(type.element) if isinstance(type, ir.Array) else type.scalar is ir.F32


@final
class _Reads(Lowering):
    def __init__(self, module: ir.Module, buffers: dict[ir.Expr, ir.Variable]) -> None:
        super().__init__(module, ir.traits.UNIFORM)
        self.buffers = buffers

    def enter(self, node: ir.Expr) -> ir.Expr | None:
        if isinstance(node, ir.Load) and is_in("uniform", node.place):
            buffer = self.buffers.get(ir.root_of(node.place))
            if buffer is not None:
                return self._load(buffer, address_of(node.place, self), node.type)
        return None

    def _load(self, buffer: ir.Variable, address: Address, type: ir.Type) -> ir.Expr:
        is_whole_steps = address.steps_by(REGISTER)
        if type.width:
            if not address.terms or (
                is_whole_steps and type.size <= REGISTER and not address.spread
            ):
                return read(buffer, type, address)
        unit, start = (REGISTER, address.offset % REGISTER) if is_whole_steps else (1, 0)
        return self.call(
            f"load_{buffer.name}_{short_name(type)}",
            {"index" if is_whole_steps else "offset": address.counted_in(unit)},
            lambda out, given: self._parts(
                out, buffer, address.moved(start, [(given[0], unit)]), type
            ),
            -1,
            (buffer, type, unit, start, address.order()),
        )

    def _parts(
        self, out: ir.Writer, buffer: ir.Variable, address: Address, type: ir.Type
    ) -> ir.Expr:
        if type.width:
            return read(buffer, type, address)
        value = out.var("value", type)
        if isinstance(type, ir.Array):
            index, body = out.for_range(0, type.count)
            element = self._load(buffer, address.element(type, index), type.element)
            body.store(ir.Index(value, index), element)
        else:
            for number in range(ir.count_of(type)):
                part = self._load(buffer, address.part(type, number), ir.part_of(type, number))
                out.store(ir.part(value, number), part)
        return ir.Load(value)
