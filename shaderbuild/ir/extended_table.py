"""The built-in functions that WGSL lacks, in the notation of `builtin_table`.

Each means what the SPIR-V instruction of that sense does, and has
GLSL's name where GLSL has one. `place` is any pointer, and `number_ptr` one to a plain scalar.
Scopes, memory semantics and `committed` are constants, with SPIR-V's numbers.
"""

from typing import Final

from shaderbuild.ir import builtin_table

_NUMERIC: Final = """
isNan isInf(e: S<T>) -> S<bool>; T float
lessOrGreater(a: S<T>, b: S<T>) -> S<bool>; T float
nanMin nanMax(a: S<T>, b: S<T>) -> S<T>; T float
nanClamp(e: S<T>, low: S<T>, high: S<T>) -> S<T>; T float
mulHigh(a: S<T>, b: S<T>) -> S<T>; T int
inverse(e: matNxN<T>) -> matNxN<T>; T float
nonUniform(index: T) -> T; T int
sparseTexelsResident(code: i32) -> bool
cubeFaceIndex(e: vec3<f32>) -> f32
cubeFaceCoord(e: vec3<f32>) -> vec2<f32>
accelerationStructureAt(address: vec2<u32>) -> acceleration_structure
"""

_CONSTANT: Final = """
floorMod(a: S<T>, b: S<T>) -> S<T>; T signed
"""

_INTERPOLANTS: Final = """
interpolateAtCentroid(place: place) -> loaded
interpolateAtSample(place: place, sample_index: i32) -> loaded
interpolateAtOffset(place: place, offset: vec2<f32>) -> loaded
interpolateAtVertex(place: place, vertex: u32) -> loaded
"""

# WGSL's atomics, on memory that is not declared atomic. They need no lowering, so are not marked.
_PLAIN_ATOMICS: Final = builtin_table.ATOMICS.replace("atomic_ptr", "number_ptr")

_ATOMICS: Final = """
atomicCompSwap(place: number_ptr, compare: T, value: T) -> T; T int
atomicFloatLoad(place: number_ptr) -> T; T float
atomicFloatStore(place: number_ptr, value: T); T float
atomicFloatAdd atomicFloatExchange(place: number_ptr, value: T) -> T; T float
atomicFloatMin atomicFloatMax(place: number_ptr, value: T) -> T; T float
"""

_SCANS: Final = "subgroupInclusive# subgroupExclusive#"


def _each(pattern: str, operations: str) -> str:
    return " ".join([pattern.replace("#", operation) for operation in operations.split()])


_SUBGROUPS: Final = f"""
{_each(_SCANS, "Min Max")}(e: S<T>) -> S<T>; T number
{_each(_SCANS, "And Or Xor")}(e: S<T>) -> S<T>; T int
{_each("subgroupClustered#", "Add Mul Min Max")}(e: S<T>, size: u32) -> S<T>; T number
{_each("subgroupClustered#", "And Or Xor")}(e: S<T>, size: u32) -> S<T>; T int
subgroupRotate(e: S<T>, delta: u32) -> S<T>; T number
subgroupClusteredRotate(e: S<T>, delta: u32, size: u32) -> S<T>; T number
subgroupAllEqual(e: S<T>) -> bool; T scalar
subgroupQuadAll subgroupQuadAny(e: bool) -> bool
subgroupInverseBallot(ballot: vec4<u32>) -> bool
subgroupBallotBitExtract(ballot: vec4<u32>, index: u32) -> bool
{_each("subgroupBallot#", "BitCount FindLSB FindMSB")}(ballot: vec4<u32>) -> u32
{_each("subgroupBallot#BitCount", "Inclusive Exclusive")}(ballot: vec4<u32>) -> u32
swizzleInvocations(e: S<T>, offsets: vec4<u32>) -> S<T>; T number
swizzleInvocationsMasked(e: S<T>, masks: vec3<u32>) -> S<T>; T number
writeInvocation(e: S<T>, value: S<T>, id: u32) -> S<T>; T number
mbcnt(mask: u64) -> u32
"""

_INVOCATIONS: Final = """
terminateInvocation beginInvocationInterlock endInvocationInterlock()
helperInvocation() -> bool
controlBarrier(execution: u32, scope: u32, semantics: u32)
memoryBarrier(scope: u32, semantics: u32)
subgroupClock deviceClock() -> vec2<u32>
"""

_PRIMITIVES: Final = """
emitVertex endPrimitive(stream?: i32)
emitMeshTasks(x: u32, y: u32, z: u32)
setMeshOutputs(vertices: u32, primitives: u32)
writePackedPrimitiveIndices(offset: u32, indices: u32)
"""

_RAY: Final = "origin: vec3<f32>, near: f32, direction: vec3<f32>, far: f32"
_SCENE: Final = "scene: acceleration_structure, flags: u32, mask: u32"
_HIT: Final = "rayQueryGetIntersection#"
_HIT_NUMBERS: Final = "InstanceCustomIndex InstanceId GeometryIndex PrimitiveIndex"
_ASKED: Final = "(query: place, committed: bool)"

_RAYS: Final = f"""
traceRay({_SCENE}, record_offset: u32, record_stride: u32, miss: u32, {_RAY}, payload: place)
executeCallable(record: u32, data: place)
reportIntersection(distance: f32, kind: u32) -> bool
ignoreIntersection terminateRay()
rayQueryInitialize(query: place, {_SCENE}, {_RAY})
rayQueryProceed rayQueryGetIntersectionCandidateAABBOpaque(query: place) -> bool
rayQueryTerminate rayQueryConfirmIntersection(query: place)
rayQueryGenerateIntersection(query: place, distance: f32)
rayQueryGetRayTMin(query: place) -> f32
rayQueryGetRayFlags(query: place) -> u32
rayQueryGetWorldRayOrigin rayQueryGetWorldRayDirection(query: place) -> vec3<f32>
{_each(_HIT, "Type InstanceShaderBindingTableRecordOffset")}{_ASKED} -> u32
{_each(_HIT, _HIT_NUMBERS)}{_ASKED} -> i32
{_each(_HIT, "T")}{_ASKED} -> f32
{_each(_HIT, "Barycentrics")}{_ASKED} -> vec2<f32>
{_each(_HIT, "FrontFace")}{_ASKED} -> bool
{_each(_HIT, "ObjectRayOrigin ObjectRayDirection")}{_ASKED} -> vec3<f32>
{_each(_HIT, "ObjectToWorld WorldToObject")}{_ASKED} -> mat4x3<f32>
rayQueryGetIntersectionTriangleVertexPositions(query: place, committed: bool, positions: place)
"""

GROUPS: Final = [
    ("extended", _NUMERIC),
    ("extended const", _CONSTANT),
    ("extended fragment", _INTERPOLANTS),
    ("atomic effect optional", _PLAIN_ATOMICS),
    ("extended atomic effect optional", _ATOMICS),
    ("extended subgroup effect", _SUBGROUPS),
    ("extended effect", _INVOCATIONS + _PRIMITIVES.lstrip() + _RAYS.lstrip()),
]

IMAGE_PARAMETERS: Final = (
    "texture sampler coords depth_ref component bias level ddx ddy offset offsets sample_index "
    "min_level compare value"
).split()
"""All that an image operation can take, in order. A combined texture has no `sampler`.

As in SPIR-V, `coords` ends with the layer of an array, or with the divisor of a projection.
"""

IMAGE_OPERATIONS: Final = {
    "texture": "imageSample imageSampleProj imageGather imageFetch imageRead imageSparseSample "
    "imageSparseGather imageSparseFetch imageSparseRead imageSize imageLevels imageSamples "
    "imageQueryLod fragmentMaskFetch fragmentFetch",
    "texture effect": "imageWrite",
    "texture atomic effect": _each(
        "imageAtomic#", "Load Store Add Min Max And Or Xor Exchange CompSwap"
    ),
}
"""By their flags. A texel is a vec4, or for a comparison that is no gather a scalar. That of a
depth texture may be a scalar too. A sparse operation gives a struct of an i32 code and the texel.
Sizes and counts are of i32 or u32.
"""
