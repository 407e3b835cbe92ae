"""The features and extensions that a SPIR-V module needs of a device."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from shaderbuild_gpu.failures import Unsupported
from shaderbuild_gpu.vulkan.capabilities import (
    CAPABILITIES,
    EXTENSIONS,
    FLOAT_CONTROLS,
    NEVER_ENABLED,
)
from shaderbuild_gpu.vulkan.spirv import Module

_OP_EXECUTION_MODE, _OP_TYPE_INT, _OP_TYPE_FLOAT, _OP_TYPE_POINTER = 16, 21, 22, 32
_OP_CONSTANT, _OP_VARIABLE, _OP_ATOMIC_STORE, _OP_EXECUTION_MODE_ID = 43, 59, 228, 331
_OP_ROTATE, _OP_READ_CLOCK = 4431, 5056
_MAY_GIVE_POINTERS = frozenset((55, 57, 59, 60, 61, 65, 66, 67, 83, 169, 245))
_ATOMICS = {
    **dict.fromkeys(range(227, 243), "Atomics"),
    **dict.fromkeys((5614, 5615), "AtomicMinMax"),
    6035: "AtomicAdd",
}
"""By opcode, the end of the feature's name."""
_WORKGROUP = 4
_MEMORIES = {_WORKGROUP: "Shared", 11: "Image"}
_LOCAL_SIZE_ID, _FIRST_FLOAT_CONTROL, _DEVICE_SCOPE = 38, 4459, 1


def needs_of(module: Module) -> list[str]:
    """Raises Unsupported for a capability or an extension that the runner does not enable."""
    unknown = [
        f"the capability {NEVER_ENABLED.get(each, each)}"
        for each in module.capabilities
        if each not in CAPABILITIES
    ]
    unknown += [f"the extension {each}" for each in module.extensions if each not in EXTENSIONS]
    if unknown:
        raise Unsupported(f"the Vulkan runner does not enable {', nor '.join(unknown)}")
    needs = [
        *_instruction_needs(module),
        *(CAPABILITIES[each] for each in module.capabilities),
        *(EXTENSIONS[each] for each in module.extensions),
    ]
    return list(dict.fromkeys(filter(None, needs)))


def _instruction_needs(module: Module) -> Iterator[str]:
    """One capability may stand for several features, and some instructions have none."""
    scalars: dict[int, str] = {}
    pointer_types: dict[int, Sequence[int]] = {}
    pointers: dict[int, Sequence[int]] = {}
    """By id, the storage class and the type that it points at."""
    constants: dict[int, int] = {}
    for _, opcode, operands in module.instructions():
        if opcode in _MAY_GIVE_POINTERS:
            if operands[0] in pointer_types:
                pointers[operands[1]] = pointer_types[operands[0]]
            if opcode == _OP_VARIABLE and operands[2] == _WORKGROUP and len(operands) > 3:
                yield "shaderZeroInitializeWorkgroupMemory"
        elif opcode in _ATOMICS:
            storage, type = pointers.get(operands[0 if opcode == _OP_ATOMIC_STORE else 2], (0, 0))
            if (scalar := scalars.get(type, "Int32")) != "Int32":
                yield f"shader{_MEMORIES.get(storage, 'Buffer')}{scalar}{_ATOMICS[opcode]}"
        elif opcode in (_OP_TYPE_INT, _OP_TYPE_FLOAT):
            scalars[operands[0]] = f"{'Int' if opcode == _OP_TYPE_INT else 'Float'}{operands[1]}"
        elif opcode == _OP_TYPE_POINTER:
            pointer_types[operands[0]] = operands[1:]
        elif opcode == _OP_CONSTANT:
            constants[operands[1]] = operands[2]
        elif opcode == _OP_EXECUTION_MODE:
            if 0 <= (index := operands[1] - _FIRST_FLOAT_CONTROL) < len(FLOAT_CONTROLS):
                yield f"shader{FLOAT_CONTROLS[index]}Float{operands[2]}"
        elif opcode == _OP_EXECUTION_MODE_ID and operands[1] == _LOCAL_SIZE_ID:
            yield "maintenance4"
        elif opcode == _OP_ROTATE and len(operands) > 5:
            yield "shaderSubgroupRotateClustered"
        elif opcode == _OP_READ_CLOCK:
            is_device = constants.get(operands[2]) == _DEVICE_SCOPE
            yield "shaderDeviceClock" if is_device else "shaderSubgroupClock"
