"""Inputs, outputs, system values, barriers and `discard`."""

from __future__ import annotations

from typing import Final

from shaderbuild import ir
from shaderbuild.lowering import DEVICE_MEMORY, WORKGROUP_MEMORY, WORKGROUP_SCOPE, component, joined
from shaderbuild_dxil.reader.bitcode.values import Value
from shaderbuild_dxil.reader.errors import unsupported
from shaderbuild_dxil.reader.functions.code import Code, Readers
from shaderbuild_dxil.reader.opcodes import arguments_of, operation_of
from shaderbuild_dxil.reader.scalars import as_signed, as_unsigned, select

_THREAD_IDS: Final = {
    "ThreadId": "global_invocation_id",
    "GroupId": "workgroup_id",
    "ThreadIdInGroup": "local_invocation_id",
}
_SYSTEM_VALUES: Final = {
    "FlattenedThreadIdInGroup": "local_invocation_index",
    "SampleIndex": "sample_index",
    "PrimitiveID": "primitive_index",
    "ViewID": "view_index",
    "StartVertexLocation": "base_vertex",
    "StartInstanceLocation": "base_instance",
}
# DXIL's BarrierMode.
_SYNC: Final = 1
_DEVICE_FENCE: Final = 2
_GROUP_FENCE: Final = 4
_GROUPSHARED_FENCE: Final = 8
# The IR's scopes and memory semantics, which are SPIR-V's.
_DEVICE_SCOPE: Final = 1
_ACQUIRE_RELEASE: Final = 0x8


def _converted(value: ir.Expr, scalar: ir.Scalar) -> ir.Expr:
    """Between a signature's type and the code's. As a word, true has every bit set."""
    held = ir.scalar_of(value.type)
    if held is ir.BOOL and scalar is not ir.BOOL:
        return ir.convert(as_signed(value), scalar)
    return ir.convert(as_signed(value) if scalar.kind == "int" else value, scalar)


def _by_row(code: Code, values: list[ir.Expr], row: Value) -> ir.Expr:
    index = code.value(row)
    if isinstance(index, ir.Constant) and index.value < len(values):
        return values[index.value]
    result = code.undefined(ir.scalar_of(values[0].type))
    for number, value in enumerate(values):
        result = select(result, value, ir.binary("==", index, number))
    return result


def _load_input(code: Code, call: Value) -> None:
    id, row, column = arguments_of(call)[:3]
    element = code.inputs[id.integer()]
    value = _by_row(code, [ir.Load(places[column.integer()]) for places in element.places], row)
    if element.builtin == "position" and column.integer() == 3:
        # Direct3D's is the clip w, and the IR's its reciprocal.
        value = ir.binary("/", 1.0, value)
    code.define(call, _converted(value, code.scalar(call.type)))


def _store_output(code: Code, call: Value) -> None:
    id, row, column, given = arguments_of(call)
    places = [each[column.integer()] for each in code.outputs[id.integer()].places]
    value = _converted(code.value(given), ir.scalar_of(ir.store_of(places[0].type)))
    index = code.value(row)
    for number, place in enumerate(places):
        if not isinstance(index, ir.Constant):
            code.out.if_(ir.binary("==", index, number)).store(place, value)
        elif index.value == number:
            code.out.store(place, value)


def _evaluate_input(code: Code, call: Value) -> None:
    operation, arguments = operation_of(call), arguments_of(call)
    element = code.inputs[arguments[0].integer()]
    if element.builtin:
        raise unsupported(f"'{operation}' of the system value '{element.semantic}'")
    values: list[ir.Expr] = []
    for variable in element.rows:
        if operation == "AttributeAtVertex":
            value: ir.Expr = ir.Load(ir.part(variable, arguments[3].integer()))
        elif operation == "EvalCentroid":
            value = ir.builtin("interpolateAtCentroid", variable)
        elif operation == "EvalSampleIndex":
            value = ir.builtin("interpolateAtSample", variable, as_signed(code.value(arguments[3])))
        else:
            # The low four bits of each offset count sixteenths of a pixel, with a sign.
            high = as_signed(ir.binary("<<", joined(code.values(arguments[3:5])), 28))
            offset = ir.binary("/", ir.convert(ir.binary(">>", high, 28), ir.F32), 16.0)
            value = ir.builtin("interpolateAtOffset", variable, offset)
        values.append(component(value, arguments[2].integer()))
    code.define(call, _converted(_by_row(code, values, arguments[1]), code.scalar(call.type)))


def _system_value(code: Code, call: Value) -> None:
    operation = operation_of(call)
    place: ir.Expr
    if operation in _THREAD_IDS:
        place = code.builtin_input(_THREAD_IDS[operation], ir.vector(ir.U32, 3))
        place = ir.part(place, arguments_of(call)[0].integer())
    elif operation == "Coverage":
        place = ir.part(code.builtin_input("sample_mask", ir.array(ir.U32, 1)), 0)
    elif operation == "InnerCoverage":
        place = code.builtin_input("fully_covered", ir.BOOL)
    else:
        place = code.builtin_input(_SYSTEM_VALUES[operation], ir.U32)
    code.define(call, as_unsigned(ir.Load(place)))


def _is_helper(code: Code, call: Value) -> None:
    code.define(call, code.is_helper())


def _discard(code: Code, call: Value) -> None:
    condition = code.value(arguments_of(call)[0])
    if not isinstance(condition, ir.Constant):
        code.out.if_(condition).add(ir.Discard())
    elif condition.value:
        code.out.add(ir.Discard())


def barrier(mode: int) -> ir.Expr:
    scope = _DEVICE_SCOPE if mode & _DEVICE_FENCE else WORKGROUP_SCOPE
    semantics = _ACQUIRE_RELEASE | (WORKGROUP_MEMORY if mode & _GROUPSHARED_FENCE else 0)
    semantics |= DEVICE_MEMORY if mode & (_DEVICE_FENCE | _GROUP_FENCE) else 0
    if mode & _SYNC:
        return ir.builtin("controlBarrier", WORKGROUP_SCOPE, scope, semantics)
    return ir.builtin("memoryBarrier", scope, semantics)


def groupshared_barrier() -> ir.Expr:
    return barrier(_SYNC | _GROUPSHARED_FENCE)


def _barrier(code: Code, call: Value) -> None:
    code.out.evaluate(barrier(arguments_of(call)[0].integer()))


READERS: Final[Readers] = {
    "LoadInput": _load_input,
    "StoreOutput": _store_output,
    "EvalCentroid EvalSampleIndex EvalSnapped AttributeAtVertex": _evaluate_input,
    " ".join([*_THREAD_IDS, *_SYSTEM_VALUES, "Coverage", "InnerCoverage"]): _system_value,
    "IsHelperLane": _is_helper,
    "Discard": _discard,
    "Barrier": _barrier,
}
