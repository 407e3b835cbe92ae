"""Turn the extended built-ins, but for image and plain subgroup operations, into GLSL's.

    floorMod(a, b)           ->   mod(a, b), or a % b
    terminateInvocation()    ->   discard;
    traceRay(..., payload)   ->   traceRayEXT(..., its location)

A wide module's own `discard` is a demotion. On Vulkan it stays one, and elsewhere
`demote_to_helper` builds it from a flag.
"""

from __future__ import annotations

from typing import Final, final

from shaderbuild import ir
from shaderbuild.plugin import Context
from shaderbuild_glsl.rewriting import Pass, call, component, note_number, typed_name, vector_of
from shaderbuild_glsl.target import target_of
from shaderbuild_glsl.transforms.subgroups import require_subgroups
from shaderbuild_glsl.wide.stages import RAY_STAGES, is_nv

# A row is the IR's name, GLSL's, and the feature that it needs. `#` stands for EXT or NV.
_ROWS: Final = """
terminateInvocation discard;
helperInvocation helperInvocationEXT demote
beginInvocationInterlock beginInvocationInterlockARB interlock
endInvocationInterlock endInvocationInterlockARB interlock
nonUniform nonuniformEXT nonuniform
sparseTexelsResident sparseTexelsResidentARB sparse
cubeFaceIndex cubeFaceIndexAMD amd_gcn
cubeFaceCoord cubeFaceCoordAMD amd_gcn
interpolateAtVertex interpolateAtVertexAMD amd_vertex
swizzleInvocations swizzleInvocationsAMD amd_ballot
swizzleInvocationsMasked swizzleInvocationsMaskedAMD amd_ballot
writeInvocation writeInvocationAMD amd_ballot
mbcnt mbcntAMD amd_ballot
subgroupClock clock2x32ARB clock
deviceClock clockRealtime2x32EXT realtime_clock
subgroupRotate subgroupRotate subgroup_rotate
subgroupClusteredRotate subgroupClusteredRotate subgroup_rotate
subgroupQuadAll subgroupQuadAll quad_control
subgroupQuadAny subgroupQuadAny quad_control
emitMeshTasks EmitMeshTasksEXT
setMeshOutputs SetMeshOutputsEXT
writePackedPrimitiveIndices writePackedPrimitiveIndices4x8NV
accelerationStructureAt accelerationStructureEXT
reportIntersection reportIntersection#
"""
_FUNCTIONS: Final = {row.split()[0]: [*row.split()[1:], ""] for row in _ROWS.strip().split("\n")}
_EFFECT: Final[int] = ir.traits.EFFECT | ir.traits.READS
_FENCES: Final = {0x40: "Buffer", 0x100: "Shared", 0x800: "Image"}
_SHARED: Final = 0x100
_WORKGROUP_SCOPE: Final = 2
_SUBGROUP_SCOPE: Final = 3


def run(module: ir.Module, context: Context) -> None:
    if module.wide:
        _Operations(target_of(module, context), ir.traits.EXTENDED).run_with_overrides()


@final
class _Operations(Pass):
    def begin_function(self, function: ir.Function) -> bool:
        may_demote = self.target.vulkan and self.target.stage == "fragment"
        return may_demote or super().begin_function(function)

    def statement(self, statement: ir.Stmt) -> None:
        if isinstance(statement, ir.Discard) and self.target.vulkan:
            self.target.require("demote", statement.pos)
            self.out.evaluate(call("demote;", ir.VOID, [], _EFFECT))
        elif isinstance(statement, ir.Evaluate) and _is_barrier(statement.value):
            self._barrier([int(ir.evaluate(each, {})) for each in statement.value.operands()])
        else:
            self.descend(statement)

    def leave(self, node: ir.Expr) -> ir.Expr:
        if not isinstance(node, ir.Builtin) or not node.overload.traits & ir.traits.EXTENDED:
            return node
        name, arguments, vendor = node.name, node.arguments, "NV" if is_nv(self.target) else "EXT"
        if name in _FUNCTIONS:
            name, feature = _FUNCTIONS[name][0].replace("#", vendor), _FUNCTIONS[name][1]
            if feature:
                self.require(feature, node)
            if name.startswith("subgroup"):
                self.require("subgroup_vote", node)
        elif name.startswith("rayQuery"):
            self.require("ray_query", node)
            if name.endswith("Positions"):
                self.require("position_fetch", node)
            name += "EXT"
        elif name == "traceRay" or name == "executeCallable":
            name, arguments = self._by_location(node, vendor), self._located(node)
        elif name == "ignoreIntersection" or name == "terminateRay":
            name += "NV" if vendor == "NV" else "EXT;"
        elif name == "emitVertex" or name == "endPrimitive":
            if arguments:
                self.require("streams", node)
            verb, noun = ("Emit", "Vertex") if name == "emitVertex" else ("End", "Primitive")
            name = verb + ("Stream" if arguments else "") + noun
        elif name.startswith("atomicFloat"):
            name, arguments = self._float_atomic(node)
        else:
            return self._numeric(node)
        own = node.overload.traits & _EFFECT
        return ir.Intrinsic(name, _result(node), arguments, own, False, node.pos)

    def _by_location(self, node: ir.Builtin, vendor: str) -> str:
        if self.target.stage not in RAY_STAGES:
            raise self.module.error(f"only a ray tracing stage has `{node.name}`", node.pos)
        return "traceNV" if node.name == "traceRay" and vendor == "NV" else node.name + vendor

    def _located(self, node: ir.Builtin) -> list[ir.Expr]:
        payload = node.arguments[-1]
        if not isinstance(payload, ir.Variable) or "location" not in payload.notes:
            raise self.module.error(f"`{node.name}` needs a whole payload variable", node.pos)
        return [*node.arguments[:-1], ir.constant(ir.I32, note_number(payload, "location"))]

    def _float_atomic(self, node: ir.Builtin) -> tuple[str, list[ir.Expr]]:
        operation, scalar = node.name.removeprefix("atomicFloat"), _cell(node)
        self.require("float_atomics", node)
        if operation == "Min" or operation == "Max" or scalar is ir.F16:
            self.require("float_atomics2", node)
        if operation == "Load":
            return "atomicAdd", [node.arguments[0], ir.constant(scalar, -0.0)]
        return "atomicExchange" if operation == "Store" else "atomic" + operation, node.arguments

    def _numeric(self, node: ir.Builtin) -> ir.Expr:
        name, arguments = node.name, node.arguments
        if name == "floorMod":
            if ir.scalar_of(node.type).is_float:
                return call("mod", node.type, arguments)
            # GLSL's own `%` is compiled to OpSMod, which is what this came from.
            return ir.Binary("%", arguments[0], arguments[1], node.pos)
        if name == "lessOrGreater":
            if self.target.options["relax_nan"]:
                return ir.Binary("!=", arguments[0], arguments[1], node.pos)
            return self.formula(typed_name(node), node, arguments, _less_or_greater)
        if name == "mulHigh":
            self.require("bit_functions", node)
            if ir.scalar_of(node.type).size != 4:
                message = f"GLSL has no extended multiplication of {node.type.name}"
                raise self.module.error(message, self.place_of(node))
            return _mul_high(self.out, arguments)
        return node

    def _barrier(self, numbers: list[int]) -> None:
        target, scope, memory = self.target, numbers[-2], numbers[-1]
        execution = numbers[0] if len(numbers) == 3 else -1
        has_shared = target.stage in ("compute", "task", "mesh")
        kinds = [k for bit, k in _FENCES.items() if memory & bit and (bit != _SHARED or has_shared)]
        is_all = len(kinds) == (3 if has_shared else 2)
        if execution == _WORKGROUP_SCOPE and scope >= _WORKGROUP_SCOPE and kinds == ["Shared"]:
            kinds = []
        if scope == _SUBGROUP_SCOPE:
            names = ["subgroupMemoryBarrier" + kind for kind in ([""] if is_all else kinds)]
            names = [] if execution == _SUBGROUP_SCOPE else names
        elif is_all:
            is_group = scope == _WORKGROUP_SCOPE and has_shared
            names = ["groupMemoryBarrier" if is_group else "memoryBarrier"]
        else:
            names = ["memoryBarrier" + kind for kind in kinds]
        if execution == _SUBGROUP_SCOPE or execution == _WORKGROUP_SCOPE:
            names.append("barrier" if execution == _WORKGROUP_SCOPE else "subgroupBarrier")
        elif execution >= 0:
            message = "GLSL has barriers for a subgroup and for a workgroup only"
            raise self.module.error(message, self.out.pos)
        for name in names:
            if name.startswith("subgroup"):
                require_subgroups(target, name, ir.U32, self.out.pos)
            elif name != "barrier":
                target.require("images", self.out.pos)
            self.out.evaluate(call(name, ir.VOID, [], _EFFECT))


def _is_barrier(node: ir.Expr) -> bool:
    return isinstance(node, ir.Builtin) and node.name in ("controlBarrier", "memoryBarrier")


def _cell(node: ir.Builtin) -> ir.Scalar:
    return ir.scalar_of(ir.store_of(node.arguments[0].type))


def _result(node: ir.Builtin) -> ir.Type:
    return _cell(node) if node.name == "atomicFloatStore" else node.type


def _less_or_greater(out: ir.Writer, arguments: list[ir.Expr]) -> ir.Expr:
    parts: list[ir.Expr] = []
    for index in range(arguments[0].type.width):
        a, b = component(arguments[0], index), component(arguments[1], index)
        parts.append(ir.binary("||", ir.binary("<", a, b), ir.binary(">", a, b)))
    return vector_of(parts)


def _mul_high(out: ir.Writer, arguments: list[ir.Expr]) -> ir.Expr:
    type = arguments[0].type
    high, low = out.var("high", type), out.var("low", type)
    name = "imulExtended" if ir.scalar_of(type).kind == "int" else "umulExtended"
    out.evaluate(call(name, ir.VOID, [*arguments, high, low], ir.traits.EFFECT))
    return ir.Load(high)
