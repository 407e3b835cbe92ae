"""What only some stages do: end or demote, emit primitives, and trace rays."""

from __future__ import annotations

from typing import Final

from shaderbuild import ir
from shaderbuild.lowering import SUBGROUP_SCOPE
from shaderbuild_spirv.reader.binary import Fault, Instruction
from shaderbuild_spirv.reader.functions.code import Code, Readers
from shaderbuild_spirv.reader.instructions.conversions import bitcast

_DIRECT: Final = {
    "Kill": "terminateInvocation",
    "TerminateInvocation": "terminateInvocation",
    "IsHelperInvocationEXT": "helperInvocation",
    "BeginInvocationInterlockEXT": "beginInvocationInterlock",
    "EndInvocationInterlockEXT": "endInvocationInterlock",
    "EmitVertex": "emitVertex",
    "EmitStreamVertex": "emitVertex",
    "EndPrimitive": "endPrimitive",
    "EndStreamPrimitive": "endPrimitive",
    "SetMeshOutputsEXT": "setMeshOutputs",
    "WritePackedPrimitiveIndices4x8NV": "writePackedPrimitiveIndices",
    "TraceRayKHR": "traceRay",
    "ExecuteCallableKHR": "executeCallable",
    "ReportIntersectionKHR": "reportIntersection",
    "IgnoreIntersectionKHR": "ignoreIntersection",
    "IgnoreIntersectionNV": "ignoreIntersection",
    "TerminateRayKHR": "terminateRay",
    "TerminateRayNV": "terminateRay",
    **{
        f"R{name[1:]}KHR": name
        for name in ir.EXTENDED
        if name.startswith("rayQuery") and not name.endswith("Positions")
    },
}


def _call(code: Code, name: str, ids: list[int], last: list[ir.Expr]) -> ir.Expr:
    """Each operand is cast to the type that the built-in's row gives it."""
    patterns = ir.EXTENDED[name][-1].patterns
    arguments: list[ir.Expr] = []
    for index, id in enumerate(ids):
        pattern = patterns[index]
        if pattern == "bool":
            arguments.append(ir.Constant(ir.BOOL, code.unit.number(id) != 0))
        elif pattern == "u32" or pattern == "i32":
            arguments.append(code.word(id, ir.SCALARS[pattern]))
        else:
            arguments.append(code.take(id))
    return code.builtin(name, arguments + last)


def _direct(code: Code, instruction: Instruction) -> None:
    name = _DIRECT[instruction.name]
    code.define_effect(instruction, _call(code, name, instruction.operands, []))


def _by_location(code: Code, instruction: Instruction) -> None:
    """The NV instructions name their payload by its location."""
    traces, operands = instruction.name == "TraceNV", instruction.operands
    space = "ray_payload" if traces else "callable_data"
    location = code.unit.number(operands[-1])
    for variable in code.unit.module.variables:
        io = variable.io
        if variable.space.endswith(space) and io is not None and io.location == location:
            name = "traceRay" if traces else "executeCallable"
            code.perform(_call(code, name, operands[:-1], [variable]))
            return
    raise Fault(f"no {space.replace('_', ' ')} has the location {location}")


def _emit_mesh_tasks(code: Code, instruction: Instruction) -> None:
    call = _call(code, "emitMeshTasks", instruction.operands[:3], [])
    for id in instruction.operands[3:]:
        code.out.evaluate(code.take(id))
    code.perform(call)


def _triangle_positions(code: Code, instruction: Instruction) -> None:
    positions = code.temporary("positions", ir.array(ir.vector(ir.F32, 3), 3))
    name = "rayQueryGetIntersectionTriangleVertexPositions"
    code.perform(_call(code, name, instruction.operands, [positions]))
    code.define(instruction, ir.Load(positions))


def _demote(code: Code, instruction: Instruction) -> None:
    code.before_effect(0)
    code.out.add(ir.Discard(code.pos))


def read_clock(code: Code, instruction: Instruction, name: str) -> None:
    time = code.perform(code.builtin(name, []), "time")
    code.define(instruction, bitcast(time, code.unit.type(instruction.type)))


def _clock(code: Code, instruction: Instruction) -> None:
    is_local = code.unit.number(instruction.operands[0]) == SUBGROUP_SCOPE
    read_clock(code, instruction, "subgroupClock" if is_local else "deviceClock")


READERS: Final[Readers] = {
    " ".join(_DIRECT): _direct,
    "TraceNV ExecuteCallableNV": _by_location,
    "EmitMeshTasksEXT": _emit_mesh_tasks,
    "RayQueryGetIntersectionTriangleVertexPositionsKHR": _triangle_positions,
    "DemoteToHelperInvocation": _demote,
    "ReadClockKHR": _clock,
}
