"""Turn the extended built-ins, but for images, atomics, barriers and subgroups, into GLSL's.

    floorMod(a, b)           ->   mod(a, b), or a % b
    terminateInvocation()    ->   discard;
    traceRay(..., payload)   ->   traceRayEXT(..., its location)

`discard` is a demotion. On Vulkan it stays one, unless the module is `portable` and so must not ask
for that feature. Elsewhere `demote_to_helper` builds it from a flag.
"""

from __future__ import annotations

from typing import Final, final

from shaderbuild import ir
from shaderbuild_glsl.writer.declaration import declaration_of
from shaderbuild_glsl.writer.rewriting import Pass, call
from shaderbuild_glsl.writer.target import Target
from shaderbuild_glsl.writer.transforms.execution_modes import RAY_STAGES, is_nv

# A row is the IR's name, GLSL's, and the feature that it needs. `#` stands for EXT or NV.
_ROWS: Final = """
terminateInvocation discard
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


def run(module: ir.Module, target: Target) -> None:
    _Operations(target, ir.traits.EXTENDED).run()


@final
class _Operations(Pass):
    def _demotes(self) -> bool:
        is_native = self.target.vulkan and not self.module.rules.portable
        return is_native and self.target.stage == "fragment"

    def begin_function(self, function: ir.Function) -> bool:
        return self._demotes() or super().begin_function(function)

    def statement(self, statement: ir.Stmt) -> None:
        if isinstance(statement, ir.Discard) and self._demotes():
            self.target.require("demote", statement.pos)
            self.out.evaluate(call("demote", ir.VOID, [], _EFFECT))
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
            name += vendor
        elif name == "emitVertex" or name == "endPrimitive":
            if arguments:
                self.require("streams", node)
            verb, noun = ("Emit", "Vertex") if name == "emitVertex" else ("End", "Primitive")
            name = verb + ("Stream" if arguments else "") + noun
        else:
            return self._numeric(node)
        own = node.overload.traits & _EFFECT
        return ir.Intrinsic(name, node.type, arguments, own, False, node.pos)

    def _by_location(self, node: ir.Builtin, vendor: str) -> str:
        if self.target.stage not in RAY_STAGES:
            raise self.module.error(f"only a ray tracing stage has `{node.name}`", node.pos)
        return "traceNV" if node.name == "traceRay" and vendor == "NV" else node.name + vendor

    def _located(self, node: ir.Builtin) -> list[ir.Expr]:
        payload = node.arguments[-1]
        if not isinstance(payload, ir.Variable) or declaration_of(payload).location < 0:
            raise self.module.error(f"`{node.name}` needs a whole payload variable", node.pos)
        return [*node.arguments[:-1], ir.constant(ir.I32, declaration_of(payload).location)]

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
            return self.polyfill(node)
        if name == "mulHigh":
            self.require("bit_functions", node)
            if ir.scalar_of(node.type).size != 4:
                message = f"GLSL has no extended multiplication of {node.type.name}"
                raise self.module.error(message, self.position_of(node))
            return _mul_high(self.out, arguments)
        return node


def _mul_high(out: ir.Writer, arguments: list[ir.Expr]) -> ir.Expr:
    type = arguments[0].type
    high, low = out.var("high", type), out.var("low", type)
    name = "imulExtended" if ir.scalar_of(type).kind == "int" else "umulExtended"
    out.evaluate(call(name, ir.VOID, [*arguments, high, low], ir.traits.EFFECT))
    return ir.Load(high)
