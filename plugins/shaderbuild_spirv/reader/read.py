"""A SPIR-V module to IR. The module is not validated, but the IR that it gives always is valid."""

from __future__ import annotations

from typing import Final

from shaderbuild import ir
from shaderbuild.plugin import ReadRequest
from shaderbuild_spirv.reader.binary import Fault, Instruction, decode
from shaderbuild_spirv.reader.declarations.annotations import ANNOTATIONS, annotate
from shaderbuild_spirv.reader.declarations.constants import declare_constant
from shaderbuild_spirv.reader.declarations.entry_points import declare_entry_points
from shaderbuild_spirv.reader.declarations.handles import trace_handles
from shaderbuild_spirv.reader.declarations.lines import locate_lines
from shaderbuild_spirv.reader.declarations.types import declare_type
from shaderbuild_spirv.reader.declarations.variables import assign_bindings, declare_variable
from shaderbuild_spirv.reader.functions.blocks import callees_first, split_functions
from shaderbuild_spirv.reader.functions.flow import read_function
from shaderbuild_spirv.reader.unit import Unit

_IGNORED: Final = frozenset(
    """Nop Capability Source SourceContinued SourceExtension String ModuleProcessed Line
    NoLine DecorationGroup""".split()
)
_PHYSICAL_ADDRESSING: Final = (1, 2)


def read(request: ReadRequest) -> ir.Module:
    module = ir.Module([request.source])
    module.rules, module.guarded = ir.VULKAN_RULES, False
    unit = Unit(module)
    try:
        _read(unit, decode(request.source.data), len(request.source.data) // 4)
    except Fault as fault:
        raise _error(unit, fault.message, fault.at) from None
    except IndexError:
        raise _error(unit, "an operand is missing or out of range", -1) from None
    except TypeError as error:
        # The IR's constructors refuse operands that do not fit.
        raise _error(unit, f"the operands have the wrong types: {error}", -1) from None
    for message in dict.fromkeys(unit.warnings):
        request.warnings.append(ir.diagnostic_at(module.sources, "warning", message, -1))
    return module


def _error(unit: Unit, message: str, at: int) -> Exception:
    current = unit.current
    if at >= 0 or current is None:
        return unit.module.error(f"word {max(at, 0)}: {message}")
    return unit.module.error(f"word {current.at}: Op{current.name}: {message}", current.pos)


def _read(unit: Unit, instructions: list[Instruction], end: int) -> None:
    declarations: list[Instruction] = []
    entries: list[Instruction] = []
    code: list[Instruction] = []
    has_model = False
    for index, instruction in enumerate(instructions):
        unit.current, name = instruction, instruction.name
        if name in ANNOTATIONS:
            annotate(unit, instruction)
        elif name == "Function":
            code = instructions[index:]
            break
        elif name == "EntryPoint" or name == "ExecutionMode" or name == "ExecutionModeId":
            entries.append(instruction)
        elif name == "ExtInstImport":
            unit.sets[instruction.result] = instruction.text(0)
        elif name == "Extension":
            unit.nv_ray_tracing |= instruction.text(0) == "SPV_NV_ray_tracing"
        elif name == "MemoryModel":
            has_model = True
            if instruction.operands[0] in _PHYSICAL_ADDRESSING:
                raise Fault("this is an OpenCL kernel, and only shaders can be read")
        elif name not in _IGNORED:
            declarations.append(instruction)
    if not has_model or not code:
        raise Fault(f"the module ends with no {'function' if has_model else 'OpMemoryModel'}", end)

    locate_lines(unit, instructions)
    sources = split_functions(unit, code, end)
    trace_handles(unit, declarations, sources)
    for instruction in declarations:
        _declare(unit, instruction)
    assign_bindings(unit)
    ordered = callees_first(unit, sources, entries)
    for source in ordered:
        read_function(unit, source)
    declare_entry_points(unit, entries, ordered)


def _declare(unit: Unit, instruction: Instruction) -> None:
    unit.current, name = instruction, instruction.name
    if name.startswith("Type"):
        declare_type(unit, instruction)
    elif name == "Variable":
        declare_variable(unit, instruction)
    elif name.startswith("ExtInst"):
        if not unit.sets.get(instruction.operands[0], "").startswith("NonSemantic."):
            raise Fault("only a non-semantic instruction may stand outside a function")
    else:
        declare_constant(unit, instruction)
