"""Find the function that reads an instruction."""

from __future__ import annotations

from collections.abc import Callable
from typing import Final

from shaderbuild import ir
from shaderbuild_dxil.reader.bitcode.values import Value
from shaderbuild_dxil.reader.errors import unsupported
from shaderbuild_dxil.reader.functions.code import Code
from shaderbuild_dxil.reader.instructions import (
    arithmetic,
    buffers,
    floats,
    integers,
    memory,
    stages,
    textures,
    waves,
)
from shaderbuild_dxil.reader.opcodes import arguments_of, operation_of

_Reader = Callable[[Code, Value], None]

_READERS: Final[dict[str, _Reader]] = {
    name: reader
    for table in [
        arithmetic.READERS,
        buffers.READERS,
        floats.READERS,
        integers.READERS,
        memory.READERS,
        stages.READERS,
        textures.READERS,
        waves.READERS,
    ]
    for names, reader in table.items()
    for name in names.split()
}
# These take a buffer of words or a texture, which a typed buffer also is.
_BY_RESOURCE: Final[dict[str, tuple[_Reader, _Reader]]] = {
    "BufferLoad": (buffers.load, textures.load),
    "BufferStore": (buffers.store, textures.store),
    "AtomicBinOp": (buffers.atomic, textures.atomic),
    "AtomicCompareExchange": (buffers.atomic, textures.atomic),
    "GetDimensions": (buffers.dimensions, textures.dimensions),
}
_HANDLES: Final = ("CreateHandle", "CreateHandleFromBinding", "AnnotateHandle")
_HINTS: Final = ("llvm.lifetime.", "llvm.dbg.", "llvm.donothing")


def read_instruction(code: Code, instruction: Value) -> None:
    operation = operation_of(instruction)
    if operation in _READERS:
        _READERS[operation](code, instruction)
    elif operation in _BY_RESOURCE:
        variable = code.resource_of(arguments_of(instruction)[0]).variables[""]
        is_texture = isinstance(ir.innermost(variable.store), ir.Texture)
        _BY_RESOURCE[operation][int(is_texture)](code, instruction)
    elif operation == "call":
        callee = instruction.operands[0].name
        if not callee.startswith(_HINTS):
            name = callee.removeprefix("\x01?").partition("@")[0]
            raise unsupported(f"a call of '{name}', a function that was not inlined")
    elif operation in _HANDLES or operation == "CreateHandleFromHeap":
        # A handle is looked up where it is used. This refuses one that cannot be.
        code.resource_of(instruction)
    else:
        raise unsupported(f"the operation '{operation}'")
