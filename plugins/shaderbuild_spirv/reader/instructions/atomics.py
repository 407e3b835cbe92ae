"""Atomics, on memory and on texels, and barriers."""

from __future__ import annotations

from typing import Final, final

from shaderbuild import ir
from shaderbuild.lowering import BARRIERS, DEVICE_MEMORY, WORKGROUP_MEMORY, WORKGROUP_SCOPE, recast
from shaderbuild_spirv.reader.binary import Fault, Instruction
from shaderbuild_spirv.reader.functions.code import Code, Readers
from shaderbuild_spirv.reader.instructions.images import texture_of

_OPERATIONS: Final = {
    "AtomicLoad": "Load",
    "AtomicStore": "Store",
    "AtomicExchange": "Exchange",
    "AtomicCompareExchange": "CompSwap",
    "AtomicCompareExchangeWeak": "CompSwap",
    "AtomicIIncrement": "Add",
    "AtomicIDecrement": "Sub",
    "AtomicIAdd": "Add",
    "AtomicISub": "Sub",
    "AtomicSMin": "Min",
    "AtomicUMin": "Min",
    "AtomicSMax": "Max",
    "AtomicUMax": "Max",
    "AtomicAnd": "And",
    "AtomicOr": "Or",
    "AtomicXor": "Xor",
    "AtomicFAddEXT": "Add",
    "AtomicFMinEXT": "Min",
    "AtomicFMaxEXT": "Max",
}
_ACQUIRE: Final = 0x2 | 0x8 | 0x10
_RELEASE: Final = 0x4 | 0x8 | 0x10
_ACQUIRE_RELEASE: Final = 0x8
_MEMORY: Final = DEVICE_MEMORY | WORKGROUP_MEMORY | 0x1000  # The last is OutputMemory.
_WGSL_BARRIERS: Final = {memory: name for name, memory in BARRIERS.items()}


@final
class _Cell:
    """The scalar in memory, or the texel, that an atomic works on."""

    def __init__(self, code: Code, id: int) -> None:
        self.code = code
        self.is_texel = id in code.bundles
        self.parts = code.bundles[id] if self.is_texel else [code.place(id)]
        first = self.parts[0].type
        type = texture_of(self.parts[0]).texel if self.is_texel else ir.store_of(first)
        if not isinstance(type, ir.Scalar) or isinstance(self.parts[-1].type, ir.Sampler):
            raise Fault(f"there are no atomics on {type.name}")
        if first.traits & (ir.traits.FUNCTION | ir.traits.PRIVATE | ir.traits.UNIFORM):
            raise Fault(f"there are no atomics in {first.name}")
        self.scalar: ir.Scalar = type

    def is_fixed(self) -> bool:
        """Whether nothing can write it. The targets' atomic loads need memory that can be."""
        type = self.parts[0].type
        return isinstance(type, ir.Pointer) and not type.writable

    def apply(self, operation: str, values: list[ir.Expr]) -> ir.Expr:
        if not self.is_texel:
            name = ("atomicFloat" if self.scalar.is_float else "atomic") + operation
            if name not in ir.EXTENDED:
                raise Fault(f"it cannot work on {self.scalar.name}")
            return self.code.builtin(name, [self.parts[0], *values])
        if operation == "Sub":
            operation, values = "Add", [ir.binary("-", 0, values[0])]
        names = ["texture", "coords", "sample_index"][: len(self.parts)]
        names += ["compare", "value"][2 - len(values) :]
        operands = self.parts + values
        arguments = {name: operands[index] for index, name in enumerate(names)}
        result = ir.VOID if operation == "Store" else self.scalar
        return ir.image_operation("imageAtomic" + operation, result, arguments, self.code.pos)


def _atomic(code: Code, instruction: Instruction) -> None:
    name, operands = instruction.name, instruction.operands
    operation, cell = _OPERATIONS[name], _Cell(code, operands[0])
    ids = [operands[5], operands[4]] if operation == "CompSwap" else operands[3:4]
    values = [code.take_as(id, cell.scalar) for id in ids]
    if name == "AtomicIIncrement" or name == "AtomicIDecrement":
        values = [ir.constant(cell.scalar, 1)]
    elif operation == "Load":
        values = []
    scope, semantics = code.unit.number(operands[1]), code.unit.number(operands[2])
    if semantics & _RELEASE and semantics & _MEMORY:
        cell.parts = [code.keep(each) for each in cell.parts]
        values = [code.keep(each) for each in values]
        _fence(code, scope, semantics)
    kind = "int" if name[6:8] == "SM" else "uint" if name[6:8] == "UM" else cell.scalar.kind
    if kind != cell.scalar.kind and cell.scalar.is_integer:
        _by_swapping(code, instruction, cell, operation.lower(), values[0], kind)
    elif operation == "Load" and cell.is_fixed():
        code.define(instruction, ir.Load(cell.parts[0], code.pos))
    else:
        code.define_effect(instruction, cell.apply(operation, values))
    if semantics & _ACQUIRE and semantics & _MEMORY:
        _fence(code, scope, semantics)


def _by_swapping(
    code: Code, instruction: Instruction, cell: _Cell, function: str, value: ir.Expr, kind: str
) -> None:
    """A minimum or a maximum whose signedness is not the memory's, as a compare-and-swap loop."""
    other = ir.scalar_type(kind, cell.scalar.size)
    cell.parts = [code.keep(each) for each in cell.parts]
    value = code.keep(recast(value, other))
    code.before_effect(0)
    old = code.temporary("old", cell.scalar)
    code.out.store(old, 0)
    round = ir.Writer([], code.pos)
    wanted = recast(ir.builtin(function, recast(ir.Load(old), other), value), cell.scalar)
    found = round.let("found", cell.apply("CompSwap", [ir.Load(old), wanted]))
    round.break_unless(ir.binary("!=", found, ir.Load(old)))
    round.store(old, found)
    code.out.add(ir.Loop([], None, round.body, [], None, code.pos))
    code.define(instruction, ir.Load(old))


def _fence(code: Code, scope: int, semantics: int) -> None:
    if semantics & _MEMORY:
        ordered = semantics & _MEMORY | _ACQUIRE_RELEASE
        code.perform(code.builtin("memoryBarrier", [_scope(scope), ir.u32(ordered)]))


def _scope(number: int) -> ir.Expr:
    if not 0 <= number <= 6:
        raise Fault(f"{number} is no known scope")
    return ir.u32(number)


def _memory_barrier(code: Code, instruction: Instruction) -> None:
    scope, semantics = [code.unit.number(id) for id in instruction.operands[:2]]
    _fence(code, scope, semantics)


def _control_barrier(code: Code, instruction: Instruction) -> None:
    execution, scope, semantics = [code.unit.number(id) for id in instruction.operands[:3]]
    memory = semantics & _MEMORY
    if execution == scope == WORKGROUP_SCOPE and memory in _WGSL_BARRIERS:
        code.perform(code.builtin(_WGSL_BARRIERS[memory], []))
    else:
        ordered = ir.u32(memory | _ACQUIRE_RELEASE if memory else 0)
        code.perform(code.builtin("controlBarrier", [_scope(execution), _scope(scope), ordered]))


READERS: Final[Readers] = {
    " ".join(_OPERATIONS): _atomic,
    "MemoryBarrier": _memory_barrier,
    "ControlBarrier": _control_barrier,
}
