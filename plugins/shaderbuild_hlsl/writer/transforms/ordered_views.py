"""Turn a fragment shader's critical section into accesses of rasterizer-ordered views.

    beginInvocationInterlock();  counts[i] += 1;  endInvocationInterlock();   ->   counts[i] += 1;

HLSL orders the accesses of a resource, wherever they are. So each writable resource that may be
named between the two bounds becomes such a view. Textures of one type go together, since a function
can be given any of them.

D3D12 orders the invocations of a pixel, or those of a sample if the shader runs for each sample.
That shader cannot have a pixel interlock, and none can have one over a coarse fragment.

DXC's SPIR-V path leaves atomics out of a view's section. So with the option `vulkan`, the bounds
and the mode are written as inline SPIR-V, and no resource changes.
"""

from __future__ import annotations

from typing import Final, final

from shaderbuild import ir
from shaderbuild.lowering import blocks_in, find_statements
from shaderbuild.plugin import Context
from shaderbuild_hlsl.writer.state import declaration_of, output_of

_BEGIN: Final = "beginInvocationInterlock"
_END: Final = "endInvocationInterlock"
_EXTENSION: Final = "SPV_EXT_fragment_shader_interlock"
_OPCODES: Final = {_BEGIN: 5364, _END: 5365}
_ON_VULKAN: Final = {"pixel": (5366, 5378), "sample": (5368, 5363), "shading_rate": (5370, 5372)}
"""SPIR-V's ordered execution mode, which the unordered one follows, and its capability."""
_INDIRECT: Final[int] = ir.traits.POINTER_SYMBOL | ir.traits.HANDLE_SYMBOL


def run(module: ir.Module, context: Context) -> None:
    if not module.entry_points or "interlock" not in module.entry_points[0].modes:
        return
    entry = module.entry_points[0]
    mode = str(entry.modes.pop("interlock"))
    section = _Section(module)
    if _BEGIN not in section.reached[entry.function]:
        return
    if context.options["vulkan"]:
        _write_inline(module, context, mode)
        return
    if mode.startswith("shading_rate"):
        raise module.error("HLSL has no shading rate interlock", entry.function.pos)
    if mode.startswith("pixel") and any(_is_per_sample(each) for each in module.variables):
        message = "HLSL has no pixel interlock in a shader that runs for each sample"
        raise module.error(message, entry.function.pos)
    ordered = section.named_in(entry.function.body)
    for variable in [each for each in module.variables if each in ordered]:
        type = ir.innermost(variable.store)
        if variable.space == "storage":
            declaration_of(variable).ordered = True
        elif isinstance(type, ir.Texture) and type.kind == "storage" and type.access != "read":
            if type.multisampled:
                message = f"HLSL cannot order the accesses of '{variable.name}', which has samples"
                raise module.error(message, variable.pos)
            output_of(context).ordered_textures.add(type)
    for function in module.functions:
        for block in blocks_in(function.body):
            block[:] = [each for each in block if not _bound(each)]


def _write_inline(module: ir.Module, context: Context, mode: str) -> None:
    extent, _, order = mode.partition("_interlock_")
    number, capability = _ON_VULKAN[extent]
    needs = f'vk::ext_capability({capability}), vk::ext_extension("{_EXTENSION}")'
    output_of(context).declarations += [
        f"[[{needs}, vk::ext_instruction({opcode})]] void {name}();"
        for name, opcode in _OPCODES.items()
    ]
    for statement in find_statements(module, ir.Evaluate):
        if _bound(statement):
            statement.value = ir.Intrinsic(_bound(statement), ir.VOID, [], ir.traits.EFFECT)
    arguments: list[ir.Expr] = [ir.u32(number + (order == "unordered"))]
    request = ir.Intrinsic("vk::ext_execution_mode", ir.VOID, arguments, ir.traits.EFFECT)
    module.entry_points[0].function.body.insert(0, ir.Evaluate(request))


def _is_per_sample(variable: ir.Variable) -> bool:
    type = ir.innermost(variable.store)
    members = [each.io for each in type.members] if isinstance(type, ir.Struct) else []
    for io in [variable.io, *members] if variable.space == "input" else []:
        if io and (io.sampling == "sample" or io.builtin in ("sample_index", "sample_position")):
            return True
    return False


def _bound(statement: ir.Stmt) -> str:
    value = statement.value if isinstance(statement, ir.Evaluate) else None
    return value.name if isinstance(value, ir.Builtin) and value.name in (_BEGIN, _END) else ""


@final
class _Section:
    def __init__(self, module: ir.Module) -> None:
        self.reached: dict[ir.Function, set[object]] = {}
        for function in module.functions:
            self.reached[function] = self.reach(function.body)

    def reach(self, body: list[ir.Stmt]) -> set[object]:
        """The variables and the bounds in some statements, and in all that they call."""
        found: set[object] = {_bound(each) for each in ir.statements_in(body)}
        for node in ir.nodes_in(body, ir.traits.GLOBAL | ir.traits.CALL):
            if isinstance(node, ir.Call):
                found |= self.reached[node.function]
            elif isinstance(node, ir.Variable):
                found.add(node)
        return found

    def named_in(self, body: list[ir.Stmt]) -> set[object]:
        """What is reached from the first statement with a bound to the last."""
        each = [self.reach([statement]) for statement in body]
        bounds = [index for index, found in enumerate(each) if _BEGIN in found or _END in found]
        if not bounds:
            return set()
        first = body[bounds[0]]
        if len(bounds) == 1 and isinstance(first, (ir.Evaluate, ir.Bind)):
            call = first.value
            if isinstance(call, ir.Call) and not call.arguments:
                return self.named_in(call.function.body)
        named = self.reach(body[bounds[0] : bounds[-1] + 1])
        for statement in ir.statements_in(body):
            # A let may stand for a resource, and be used further on.
            if isinstance(statement, ir.Bind) and statement.let.traits & _INDIRECT:
                named |= self.reach([statement])
        return named
