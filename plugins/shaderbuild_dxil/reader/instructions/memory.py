"""Pointers, and the loads, stores and atomics that go through them.

Out of bounds of `groupshared` memory, a load gives zero and a store is dropped, unless the pointer
was promised to be in bounds. Any other access out of bounds is undefined: a load gives the
undefined value, and a store puts that in the first cell.
"""

from __future__ import annotations

from typing import Final

from shaderbuild import ir
from shaderbuild_dxil.reader.bitcode.values import Value
from shaderbuild_dxil.reader.errors import unsupported
from shaderbuild_dxil.reader.functions.code import Code, Readers
from shaderbuild_dxil.reader.instructions.atomics import atomic_if, memory_atomic
from shaderbuild_dxil.reader.memory import Memory, memory_of, recast, scalars_of
from shaderbuild_dxil.reader.scalars import as_signed, or_zero, plus, select

_ATOMICS: Final = "Exchange Add Sub And Nand Or Xor IMax IMin Max Min".split()
_MAX_CASTS: Final = 64


def operand_value(code: Code, value: Value, depth: int = 0) -> ir.Expr:
    """A number, or for a pointer the index of its cell."""
    if value.type.kind != "pointer" or value.op == "phi" or value.op == "select":
        return code.value(value)
    if value.op in ("variable", "alloca", "undef"):
        return ir.u32(0)
    if depth > _MAX_CASTS or value.op not in ("getelementptr", "bitcast", "addrspacecast"):
        raise unsupported(f"a pointer that comes from '{value.op}'")
    base = value.operands[0]
    index, type = operand_value(code, base, depth + 1), base.type
    if value.op != "getelementptr":
        if {each.count for each in [*type.part(0).leaves, *value.type.part(0).leaves]} != {
            each.count for each in type.part(0).leaves
        }:
            raise unsupported("a pointer that is cast to a number of another size")
        return index
    for step in value.operands[1:]:
        if type.kind == "struct":
            index = plus(index, sum([each.scalars for each in type.parts[: step.integer()]]))
        else:
            index = _advanced(index, code.extended(step), type.part(0).scalars)
        type = type.part(step.number)
    return index


def _advanced(index: ir.Expr, steps: ir.Expr, size: int) -> ir.Expr:
    if steps.type is not ir.U32:
        steps = ir.convert(as_signed(steps), ir.U32)
    if isinstance(steps, ir.Constant):
        return plus(index, steps.value * size)
    steps = steps if size == 1 else ir.binary("*", steps, size)
    return (
        plus(steps, index.value) if isinstance(index, ir.Constant) else ir.binary("+", index, steps)
    )


def _cell(code: Code, memory: Memory, index: ir.Expr) -> tuple[ir.Expr, ir.Expr | None]:
    """A place that is safe to read, and whether it is the one meant, or None if it surely is."""
    if isinstance(index, ir.Constant):
        if index.value < memory.count:
            return memory.place(index), None
        return memory.place(ir.u32(0)), ir.constant(ir.BOOL, False)
    index = code.keep(index, "index")
    inside = code.keep(ir.binary("<", index, memory.count), "inside")
    return memory.place(or_zero(index, inside)), inside


def _is_checked(memory: Memory, pointer: Value) -> bool:
    is_promised = pointer.op == "getelementptr" and pointer.number != 0
    return memory.variable.space == "workgroup" and not is_promised


def _load(code: Code, load: Value) -> None:
    pointer, scalar = load.operands[0], code.scalar(load.type)
    memory = memory_of(code, pointer)
    place, inside = _cell(code, memory, operand_value(code, pointer))
    value = recast(ir.Load(place), scalar)
    if inside is not None:
        if _is_checked(memory, pointer):
            value = or_zero(value, inside)
        else:
            value = select(code.undefined(scalar), value, inside)
    code.define(load, value)


def _store(code: Code, store: Value) -> None:
    pointer, value = store.operands
    memory, first = memory_of(code, pointer), operand_value(code, pointer)
    for offset, scalar in enumerate(scalars_of(value)):
        place, inside = _cell(code, memory, plus(first, offset))
        cell = recast(code.value(scalar), memory.cell)
        if inside is None:
            code.out.store(place, cell)
        elif _is_checked(memory, pointer):
            code.out.if_(inside).store(place, cell)
        else:
            code.out.store(place, select(code.undefined(memory.cell), cell, inside))


def _atomic(code: Code, atomic: Value) -> None:
    pointer, operands = atomic.operands[0], code.values(atomic.operands[1:])
    memory = memory_of(code, pointer)
    if memory.cell is not operands[0].type:
        raise unsupported("an atomic on a variable that holds numbers of several sizes")
    place, inside = _cell(code, memory, operand_value(code, pointer))
    name = "CompSwap" if atomic.op == "cmpxchg" else _ATOMICS[atomic.number]
    body = ir.Writer([])
    old = atomic_if(code, atomic, inside, body, memory_atomic(body, name, place, operands))
    if atomic.op == "cmpxchg":
        code.define_parts(atomic, [old, ir.binary("==", old, operands[0])])
    else:
        code.define(atomic, old)


def _pointer(code: Code, instruction: Value) -> None:
    """It is worked out where it is used."""


READERS: Final[Readers] = {
    "alloca getelementptr addrspacecast": _pointer,
    "load": _load,
    "store": _store,
    "atomicrmw cmpxchg": _atomic,
}
