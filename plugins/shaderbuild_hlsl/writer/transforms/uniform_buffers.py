"""Turn uniform buffers into arrays of raw registers, read at WGSL's offsets.

HLSL packs a cbuffer by rules of its own. A raw array has no layout to disagree about.

    camera.position   ->   bitcast<vec3f>(camera[4].xyz)
    lights[i].range   ->   bitcast<f32>(lights[1u + i * 2u].w)

A buffer of which only f32 values are read is an array of `float4`, and needs no bitcasts. Any other
is one of `uint4`, since an integer's bits need not survive as a float.

A read that would be long, or would repeat an index, goes through a function. That takes the number
of a register where the place in the register is known, and else an offset in bytes.

In an array of buffers, which is a `ConstantBuffer`, each element is a struct of its registers.
"""

from __future__ import annotations

from functools import partial
from typing import Final, final

from shaderbuild import ir
from shaderbuild.lowering import (
    REGISTER,
    Address,
    Lowering,
    address_of,
    find_nodes,
    is_in,
    read_words,
    registers_for,
    scalars_in,
    short_name,
)
from shaderbuild.plugin import Context
from shaderbuild_hlsl.writer.lowering.buffers import Buffer, arrayed_like, buffer_of, load_by_parts
from shaderbuild_hlsl.writer.state import declaration_of

_MAX_BYTES: Final = 65536
_FLOATS: Final = frozenset([ir.F32])


def run(module: ir.Module, context: Context) -> None:
    buffers: dict[ir.Expr, ir.Variable] = {}
    as_words = _read_as_words(module)
    for index, variable in enumerate(module.variables):
        if variable.space != "uniform":
            continue
        is_array = "descriptors" in variable.decorations
        block = ir.innermost(variable.store) if is_array else variable.store
        if block.size > _MAX_BYTES and not context.options["vulkan"]:
            size = f"'{variable.name}' has {block.size} bytes"
            message = f"{size}, and a cbuffer holds {_MAX_BYTES}; make it a storage buffer"
            raise module.error(message, variable.pos)
        if not declaration_of(variable).packed:
            raw: ir.Type = registers_for(block.size, ir.U32 if variable in as_words else ir.F32)
            if is_array:
                raw = ir.Struct(block.name + "_raw", [ir.Member("registers", raw)])
            made = variable.remade("uniform", arrayed_like(variable, raw), "read")
            module.variables[index] = buffers[variable] = made
    if buffers:
        _Reads(module, buffers).run()


def _read_as_words(module: ir.Module) -> set[ir.Expr]:
    """The variables of which something is read that is not made of f32 values alone."""
    uniforms = [each for each in module.variables if each.space == "uniform"]
    if all(scalars_in(each.store) <= _FLOATS for each in uniforms):
        return set()
    loads = find_nodes(module, ir.Load, ir.traits.UNIFORM)
    others = {type for type in {each.type for each in loads} if not scalars_in(type) <= _FLOATS}
    return {ir.root_of(each.place) for each in loads if each.type in others}


def _registers(buffer: Buffer) -> ir.Expr:
    return ir.Field(buffer.whole(), 0) if buffer.indices else buffer.variable


@final
class _Reads(Lowering):
    def __init__(self, module: ir.Module, buffers: dict[ir.Expr, ir.Variable]) -> None:
        super().__init__(module, ir.traits.UNIFORM)
        self.buffers = buffers

    def enter(self, node: ir.Expr) -> ir.Expr | None:
        if isinstance(node, ir.Load) and is_in("uniform", node.place):
            variable = self.buffers.get(ir.root_of(node.place))
            if variable is not None:
                buffer = buffer_of(node.place, variable, self)
                return self._load(buffer, address_of(node.place, self), node.type)
        return None

    def _load(self, buffer: Buffer, address: Address, type: ir.Type) -> ir.Expr:
        is_whole_steps = address.steps_by(REGISTER)
        is_one_read = is_whole_steps and type.size <= REGISTER and not address.spread
        if type.width and (is_one_read or not address.terms):
            return read_words(_registers(buffer), type, address)
        unit, start = (REGISTER, address.offset % REGISTER) if is_whole_steps else (1, 0)

        def load_parts(out: ir.Writer, buffer: Buffer, first: ir.Expr) -> ir.Expr:
            at = address.moved(start, [(first, unit)])
            if type.width:
                return read_words(_registers(buffer), type, at)
            return load_by_parts(out, type, at, partial(self._load, buffer))

        name = f"load_{buffer.variable.name}_{short_name(type)}"
        arguments = {"index" if is_whole_steps else "offset": address.counted_in(unit)}
        return buffer.call(self, name, arguments, load_parts, (type, unit, start, address.order()))
