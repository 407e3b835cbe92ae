"""Make, take apart, copy and choose between values."""

from __future__ import annotations

from typing import Final

from shaderbuild import ir
from shaderbuild_spirv.reader.binary import Fault, Instruction
from shaderbuild_spirv.reader.functions.code import Code, Readers, is_reference
from shaderbuild_spirv.reader.unit import undefined

_UNDEFINED: Final = 0xFFFFFFFF
_MAX_REPEATS: Final = 1 << 12


def _construct(code: Code, instruction: Instruction) -> None:
    type, ids = code.unit.value_type(instruction.type), instruction.operands
    count = ir.count_of(type)
    parts = [code.take(id) for id in ids]
    if instruction.name != "CompositeConstruct":
        parts = [code.keep(parts[0])] * min(count, _MAX_REPEATS)
    if isinstance(type, ir.Vector):
        parts = [code.coerce(each, ir.shaped(type.element, each.type.width or 1)) for each in parts]
        if sum([each.type.width for each in parts]) != count:
            raise Fault(f"its operands do not add up to {type.name}")
        code.define(instruction, vector_of(type, parts, code.pos))
    elif not parts and isinstance(type, ir.Struct):
        code.define(instruction, ir.Zero(type))
    elif not count or len(parts) != count:
        raise Fault(f"{type.name} cannot be made of {len(parts)} parts")
    else:
        parts = [code.coerce(each, ir.part_of(type, index)) for index, each in enumerate(parts)]
        code.define(instruction, ir.Construct(type, parts, code.pos))


def vector_of(type: ir.Type, parts: list[ir.Expr], pos: int) -> ir.Expr:
    """Neighbours from one vector join into a swizzle, and a repeated scalar is written once."""
    if all(each is parts[0] for each in parts) and parts[0].type.width == 1:
        return ir.splat(parts[0], type.width)
    joined: list[ir.Expr] = []
    for part in parts:
        merged = _merged(joined[-1], part) if joined else None
        if merged is None:
            joined.append(part)
        else:
            joined[-1] = merged
    return joined[0] if len(joined) == 1 else ir.Construct(type, joined, pos)


def _merged(first: ir.Expr, second: ir.Expr) -> ir.Expr | None:
    one, other = _as_swizzle(first), _as_swizzle(second)
    if one is None or other is None:
        return None
    base, other_base = one.base, other.base
    if isinstance(base, ir.Load) and isinstance(other_base, ir.Load):
        if base.place is not other_base.place:
            return None
    elif base is not other_base:
        return None
    return _swizzled(base, one.letters + other.letters)


def _as_swizzle(value: ir.Expr) -> ir.Swizzle | None:
    """Shared memory is left out: a wider read could race with another invocation's write."""
    if isinstance(value, ir.Load):
        place = value.place
        is_own = not value.traits & ir.traits.READS or place.type.traits & _OWN_MEMORY
        if isinstance(place, ir.Swizzle) and is_own:
            return ir.Swizzle(ir.Load(place.base, value.pos), place.letters, value.pos)
    return value if isinstance(value, ir.Swizzle) else None


_OWN_MEMORY: Final = ir.traits.FUNCTION | ir.traits.PRIVATE


def _swizzled(vector: ir.Expr, letters: str) -> ir.Expr:
    if isinstance(vector, ir.Swizzle):
        inner = vector.letters
        vector, letters = vector.base, "".join([inner["xyzw".index(each)] for each in letters])
    if letters == "xyzw"[: vector.type.width]:
        return vector
    swizzle = ir.Swizzle(vector, letters, vector.pos)
    return ir.fold(swizzle) if isinstance(vector, ir.Constant) else swizzle


def leading(code: Code, vector: ir.Expr, count: int) -> ir.Expr:
    """The first components of a vector or a scalar."""
    if vector.type.width < count:
        raise Fault(f"{vector.type.name} has fewer than {count} components")
    if vector.type.width == count:
        return vector
    return code.part(vector, 0) if count == 1 else _swizzled(vector, "xyzw"[:count])


def padded(value: ir.Expr) -> ir.Expr:
    """Four components, of which the first stands for any that the value lacks."""
    width = value.type.width
    if width == 1:
        return ir.splat(value, 4)
    return value if width == 4 else _swizzled(value, "xyzw"[:width].ljust(4, "x"))


def _shuffle(code: Code, instruction: Instruction) -> None:
    operands, type = instruction.operands, code.unit.type(instruction.type)
    first = code.take(operands[0])
    second = first if operands[1] == operands[0] else code.take(operands[1])
    split, picks = first.type.width, operands[2:]
    if split < 2 or second.type.width < 2 or first.type.scalar is not second.type.scalar:
        raise Fault(f"it cannot shuffle {first.type.name} and {second.type.name}")
    if len(picks) != type.width or type.width < 2:
        raise Fault(f"{type.name} does not have {len(picks)} components")
    sources: list[ir.Expr] = []
    runs: list[str] = []
    for pick in picks:
        if pick == _UNDEFINED:
            pick = split if sources and sources[-1] is not first else 0
        source, index = (first, pick) if pick < split else (second, pick - split)
        if index >= source.type.width:
            raise Fault(f"there is no component {pick}")
        if sources and sources[-1] is source:
            runs[-1] += "xyzw"[index]
        else:
            sources.append(source)
            runs.append("xyzw"[index])
    if len(runs) > 2:
        kept = [code.repeatable(sources[0]), code.repeatable(sources[1])]
        sources = [kept[index % 2] for index in range(len(runs))]
    parts = [_swizzled(sources[index], letters) for index, letters in enumerate(runs)]
    made = ir.shaped(ir.scalar_of(first.type), type.width)
    code.define(instruction, parts[0] if len(parts) == 1 else ir.Construct(made, parts, code.pos))


def _extract(code: Code, instruction: Instruction) -> None:
    value = code.take(instruction.operands[0])
    for index in instruction.operands[1:]:
        value = code.part(value, index)
    code.define(instruction, value)


def _extract_dynamic(code: Code, instruction: Instruction) -> None:
    vector = code.take(instruction.operands[0])
    if vector.type.width < 2:
        raise Fault(f"{vector.type.name} is not a vector")
    code.define(instruction, ir.Index(vector, code.index(instruction.operands[1]), code.pos))


def _insert(code: Code, instruction: Instruction) -> None:
    operands, type = instruction.operands, code.unit.value_type(instruction.type)
    part, whole = code.take(operands[0]), code.take_as(operands[1], type)
    is_spelled = isinstance(whole, ir.Construct) and len(whole.arguments) == type.width
    if code.is_constant or (type.width and (is_spelled or isinstance(whole, ir.Constant))):
        code.define(instruction, _rebuilt(code, whole, operands[2:], part))
        return
    place: ir.Expr = _variable_for(code, instruction, operands[1], whole)
    for index in operands[2:]:
        store = ir.store_of(place.type)
        if index >= ir.count_of(store) and not (isinstance(store, ir.Array) and store.length):
            raise Fault(f"{store.name} has no part {index}")
        place = ir.part(place, index)
    code.store(place, code.coerce(part, ir.store_of(place.type)))


def _variable_for(code: Code, instruction: Instruction, id: int, whole: ir.Expr) -> ir.Variable:
    """The variable that will hold an insertion's result. A chain of them shares one."""
    unit, result = code.unit, instruction.result
    variable = code.insertions.pop(id, None) if code.uses.get(id) == 1 else None
    if variable is None or variable.store is not whole.type:
        variable = code.temporary(unit.name(result), whole.type)
        variable.relaxed = result in unit.relaxed
        code.out.store(variable, whole)
    code.insertions[result] = variable
    code.fix(result, ir.Load(variable))
    return variable


def _rebuilt(code: Code, whole: ir.Expr, path: list[int], part: ir.Expr) -> ir.Expr:
    if not path:
        return code.coerce(part, whole.type)
    count = ir.count_of(whole.type)
    if not path[0] < count <= _MAX_REPEATS:
        raise Fault(f"part {path[0]} of {whole.type.name} cannot be replaced here")
    parts = [code.part(whole, index) for index in range(count)]
    parts[path[0]] = _rebuilt(code, parts[path[0]], path[1:], part)
    return ir.Construct(whole.type, parts, code.pos)


def _insert_dynamic(code: Code, instruction: Instruction) -> None:
    operands, type = instruction.operands, code.unit.type(instruction.type)
    if not isinstance(type, ir.Vector):
        raise Fault(f"{type.name} is not a vector")
    whole, part = code.take_as(operands[0], type), code.take_as(operands[1], type.element)
    index = code.index(operands[2])
    code.store(ir.Index(_variable_for(code, instruction, operands[0], whole), index), part)


def _select(code: Code, instruction: Instruction) -> None:
    operands, type = instruction.operands, code.unit.value_type(instruction.type)
    condition = code.number(operands[0], "bool")
    chosen, other = code.take_as(operands[1], type), code.take_as(operands[2], type)
    # A target may evaluate only one side, and a derivative needs every invocation.
    sides = [
        code.keep(each) if each.traits & (ir.traits.DERIVATIVE | ir.traits.CALL) else each
        for each in [other, chosen]
    ]
    if not type.width:
        result = code.temporary(code.unit.name(instruction.result), type)
        then, otherwise = code.out.if_else(code.coerce(condition, ir.BOOL))
        then.store(result, sides[1])
        otherwise.store(result, sides[0])
        code.fix(instruction.result, ir.Load(result))
    elif _is_all(chosen, 1) and _is_all(other, 0) and condition.type.width == type.width:
        code.define(instruction, ir.convert(condition, ir.scalar_of(type)))
    else:
        code.define(instruction, code.builtin("select", [sides[0], sides[1], condition]))


def _is_all(value: ir.Expr, number: int) -> bool:
    """As text, since -0.0 equals 0.0."""
    return isinstance(value, ir.Constant) and str(value.value) == str(ir.filled(value.type, number))


def _copy(code: Code, instruction: Instruction) -> None:
    id, result = instruction.operands[0], instruction.result
    block = code.blocks.get(id) or code.unit.blocks.get(id)
    if block is not None:
        code.blocks[result] = block
    elif id in code.bundles:
        code.bundles[result] = code.bundles[id]
    else:
        value = code.take(id)
        if is_reference(value.type):
            code.unit.note_pointer(instruction)
            code.settle(result, value)
        else:
            code.define(instruction, value)


def _undefined(code: Code, instruction: Instruction) -> None:
    code.define(instruction, undefined(code.unit, code.unit.value_type(instruction.type)))


def _assume(code: Code, instruction: Instruction) -> None:
    code.take(instruction.operands[0])


READERS: Final[Readers] = {
    "CompositeConstruct CompositeConstructReplicateEXT": _construct,
    "CompositeExtract": _extract,
    "CompositeInsert": _insert,
    "VectorShuffle": _shuffle,
    "VectorExtractDynamic": _extract_dynamic,
    "VectorInsertDynamic": _insert_dynamic,
    "Select": _select,
    "CopyObject CopyLogical ExpectKHR FreezeKHR": _copy,
    "Undef PoisonKHR": _undefined,
    "AssumeTrueKHR": _assume,
}
