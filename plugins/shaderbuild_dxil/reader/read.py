"""A DXIL container to IR. The DXIL is not validated, but the IR that it gives always is valid."""

from __future__ import annotations

import struct
from typing import Final

from shaderbuild import ir
from shaderbuild.plugin import ReadRequest
from shaderbuild_dxil.reader.bitcode.module import Module
from shaderbuild_dxil.reader.container import bitcode_of, container_parts
from shaderbuild_dxil.reader.errors import ReadError, malformed
from shaderbuild_dxil.reader.functions.code import Code
from shaderbuild_dxil.reader.functions.loops import Graph
from shaderbuild_dxil.reader.functions.structure import structured_body
from shaderbuild_dxil.reader.instructions.stages import groupshared_barrier
from shaderbuild_dxil.reader.properties import Properties
from shaderbuild_dxil.reader.resources import Resources
from shaderbuild_dxil.reader.signatures import declare_signatures

_DAMAGE: Final = (LookupError, TypeError, ValueError, OverflowError, AttributeError, struct.error)
"""What a number that is out of place leads to, in the bitcode or in the IR's constructors."""


def read(request: ReadRequest) -> ir.Module:
    module = ir.Module([request.source])
    module.rules, module.guarded = ir.VULKAN_RULES, False
    try:
        warnings = _read(module, request.source.data)
        ir.validate(module)
    except ReadError as error:
        raise module.error(str(error)) from error
    except (*_DAMAGE, ir.ValidationError) as damage:
        cause = str(damage).partition("\n")[0]
        raise module.error(str(malformed(f"its parts do not fit together ({cause})"))) from damage
    for message in warnings:
        request.warnings.append(ir.diagnostic_at(module.sources, "warning", message, -1))
    return module


def _read(module: ir.Module, container: bytes) -> list[str]:
    parts = container_parts(container)
    bitcode = Module(bitcode_of(parts[b"DXIL"]))
    properties = Properties(bitcode)
    graph = Graph(bitcode.body(properties.function)[0])
    instructions = [each for block in graph.blocks for each in block.instructions]
    names = Module(bitcode_of(parts[b"STAT"])) if b"STAT" in parts else bitcode
    resources = Resources(bitcode, names)
    warnings = resources.declare(module, instructions)
    function = ir.Function(properties.name, [], effects=True)
    entry = ir.EntryPoint(properties.name, properties.stage, function)
    module.functions.append(function)
    module.entry_points.append(entry)
    code = Code(module, entry, properties, resources, instructions)
    declare_signatures(code, graph.blocks)
    body = structured_body(code, graph)
    if body and isinstance(body[-1], ir.Return):
        body.pop()
    if any(variable.space == "workgroup" for variable in module.variables):
        code.prologue.evaluate(groupshared_barrier())
    function.body = code.prologue.body + body
    _set_modes(code)
    if any(resource.is_ordered for resource in resources.all):
        _interlock(code)
    return warnings


def _set_modes(code: Code) -> None:
    entry, properties = code.entry, code.properties
    entry.workgroup_size = [ir.u32(each) for each in properties.threads]
    if properties.wave_size:
        entry.subgroup_size = ir.u32(properties.wave_size)
    if properties.early_depth:
        entry.modes["early_fragment_tests"] = True
    if entry.stage != "compute":
        return
    # From shader model 6.6, a quad is two by two threads, or four in a row where there is one row.
    is_row = properties.threads[1:] == [1, 1]
    has_quads = properties.model >= (6, 6) and any(n.startswith("Quad") for n in code.operations)
    has_quads = has_quads and properties.threads[0] % 2 == 0 and properties.threads[1] % 2 == 0
    if has_quads or ir.holds(entry.function.body, ir.traits.DERIVATIVE):
        entry.modes["derivative_group"] = "linear" if is_row else "quads"


def _interlock(code: Code) -> None:
    """Rasterizer-ordered views are kept in order by making the whole shader a critical section."""
    entry = code.entry
    is_per_sample = any(
        v.io is not None and v.io.builtin == "sample_index" for v in code.module.variables
    )
    entry.modes["interlock"] = ("sample" if is_per_sample else "pixel") + "_interlock_ordered"
    wrapper = ir.Function(entry.name, [], effects=True)
    entry.function.name += "_body"
    out = ir.Writer(wrapper.body)
    out.evaluate(ir.builtin("beginInvocationInterlock"))
    out.evaluate(ir.Call(entry.function, []))
    out.evaluate(ir.builtin("endInvocationInterlock"))
    entry.function = wrapper
    code.module.functions.append(wrapper)
