"""Local arrays, static variables and `groupshared` memory, each as one flat array of cells.

A pointer is then an index, whatever casts it has been through. Memory that starts with no value is
filled with the undefined one, so that reading it too early shows in the results.
"""

from __future__ import annotations

import math
from typing import Final, final

from shaderbuild import ir
from shaderbuild_dxil.reader.bitcode.values import Value
from shaderbuild_dxil.reader.errors import malformed, unsupported
from shaderbuild_dxil.reader.functions.code import Code
from shaderbuild_dxil.reader.scalars import float_bits, float_of, from_words, reinterpret, to_words

_GROUPSHARED: Final = 3
_MAX_CELLS: Final = 1 << 20
_MAX_UNROLLED: Final = 64


@final
class Memory:
    def __init__(self, variable: ir.Variable, cell: ir.Scalar, count: int) -> None:
        self.variable: Final = variable
        self.cell: Final = cell
        self.count: Final = count

    def place(self, index: ir.Expr) -> ir.Expr:
        return ir.Index(self.variable, index) if self.count > 1 else self.variable


def memory_of(code: Code, pointer: Value) -> Memory:
    root = _root_of(pointer)
    if root not in code.memories:
        code.memories[root] = _declare(code, root)
    return code.memories[root]


def recast(value: ir.Expr, scalar: ir.Scalar) -> ir.Expr:
    """Between a cell and what it holds, which has the cell's low bits."""
    held = ir.scalar_of(value.type)
    if held is scalar or (held.size == scalar.size and ir.BOOL not in (held, scalar)):
        return reinterpret(value, scalar)
    return from_words([*to_words(value), ir.u32(0)], scalar)


def scalars_of(constant: Value) -> list[Value]:
    """A constant's numbers in order, each of which may be `undef`."""
    found: list[Value] = []
    waiting = [constant]
    while waiting:
        value = waiting.pop()
        type = value.type
        if type.kind != "array" and type.kind != "struct":
            found.append(value)
            continue
        if type.scalars > _MAX_CELLS or type.count > _MAX_CELLS:
            raise unsupported(f"a constant of more than {_MAX_CELLS} numbers")
        types = type.parts * type.count if type.kind == "array" else type.parts
        parts = value.operands or [Value().define(value.op, each, []) for each in types]
        if value.op not in ("aggregate", "zero", "undef") or [p.type for p in parts] != types:
            raise unsupported("an array or a struct that is copied as a whole")
        waiting += reversed(parts)
    return found


def _root_of(pointer: Value) -> Value:
    roots: list[Value] = []
    seen, waiting = {pointer}, [pointer]
    while waiting:
        value = waiting.pop()
        if value.op == "variable" or value.op == "alloca":
            roots.append(value)
            continue
        for operand in value.operands:
            if operand.type.kind == "pointer" and operand not in seen:
                seen.add(operand)
                waiting.append(operand)
    if len(roots) != 1:
        raise unsupported("a pointer that does not lead into exactly one variable")
    return roots[0]


def _declare(code: Code, root: Value) -> Memory:
    type, is_shared = root.type.part(0), root.op == "variable" and root.number == _GROUPSHARED
    if not 0 < type.scalars <= _MAX_CELLS:
        raise unsupported(f"a variable of {type.scalars} numbers")
    first = scalars_of(root.operands[0]) if root.operands and not is_shared else []
    if first and len(first) != type.scalars:
        raise malformed("a variable's initializer has another type")
    if all(each.op == "undef" for each in first):
        first = []
    scalars = [code.scalar(leaf) for leaf in type.leaves]
    cell = scalars[0]
    if len(scalars) > 1 or _has_atomics(code, root) or not all(map(_is_finite, first)):
        cell = ir.scalar_type("uint", max([4, *[each.size for each in scalars]]))
    store = ir.array(cell, type.scalars) if type.scalars > 1 else cell
    # A C++ name is mangled, as in `\x01?tile@@3PAMA.1dim`.
    name = root.name.removeprefix("\x01?").partition("@")[0] or "local"
    variable = ir.Variable(name, "workgroup" if is_shared else "private", store)
    code.module.variables.append(variable)
    memory = Memory(variable, cell, type.scalars)
    if first:
        cells = [_cell_value(code, each, cell) for each in first]
        variable.initializer = ir.Constant(store, tuple(cells) if len(cells) > 1 else cells[0])
    else:
        _fill_undefined(code, memory)
    return memory


def _has_atomics(code: Code, root: Value) -> bool:
    atomics = [each for each in code.instructions if each.op in ("atomicrmw", "cmpxchg")]
    return any(_root_of(each.operands[0]) is root for each in atomics)


def _is_finite(number: Value) -> bool:
    return number.type.kind != "float" or math.isfinite(float_of(number.number, number.type.count))


def _cell_value(code: Code, number: Value, cell: ir.Scalar) -> ir.Value:
    if number.type.kind != "float":
        return ir.filled(cell, number.number)
    value, scalar = float_of(number.number, number.type.count), code.scalar(number.type)
    if cell.is_float:
        return value
    return number.number if scalar.size * 8 == number.type.count else float_bits(value, scalar)


def _fill_undefined(code: Code, memory: Memory) -> None:
    out, undefined = code.prologue, code.undefined(memory.cell)
    if memory.variable.space == "workgroup":
        thread = ir.Load(code.builtin_input("local_invocation_index", ir.U32))
        index, body = out.for_range(thread, memory.count, math.prod(code.properties.threads))
        body.store(memory.place(index), undefined)
    elif memory.count > _MAX_UNROLLED:
        index, body = out.for_range(0, memory.count)
        body.store(memory.place(index), undefined)
    else:
        undefined = out.keep(undefined, "unset")
        for number in range(memory.count):
            out.store(memory.place(ir.u32(number)), undefined)
