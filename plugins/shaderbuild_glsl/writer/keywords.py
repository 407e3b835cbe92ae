"""The names that GLSL keeps for itself, in any version or extension."""

from __future__ import annotations

import re
from typing import Final

from shaderbuild_glsl.writer.subgroup_table import KINDS

_KEYWORDS: Final = """
active asm atomic_uint attribute bool break buffer case cast centroid class coherent common const
continue default defined discard demote do double else enum extern external false filter fixed flat
float for goto half highp if in inline inout input int interface invariant layout length long lowp
main mediump namespace noinline noperspective out output packed partition patch precise precision
public readonly resource restrict return row_major sample shared short sizeof smooth static struct
subroutine superp switch template this true typedef uint uniform union unsigned using varying void
volatile while writeonly devicecoherent queuefamilycoherent workgroupcoherent subgroupcoherent
shadercallcoherent nonprivate nontemporal terminateInvocation sampler samplerShadow coopmat
spirv_instruction spirv_execution_mode spirv_execution_mode_id spirv_decorate spirv_decorate_id
spirv_decorate_string spirv_type spirv_storage_class spirv_by_reference spirv_literal VULKAN
FRAGMENT_STAGE
"""

_FUNCTIONS: Final = """
abs absoluteDifference acos acosh addSaturate all allInvocations allInvocationsEqual any
anyInvocation asin asinh atan atanh atomicAdd atomicAnd atomicCompSwap atomicCounter
atomicCounterAdd atomicCounterAnd atomicCounterCompSwap atomicCounterDecrement atomicCounterExchange
atomicCounterIncrement atomicCounterMax atomicCounterMin atomicCounterOr atomicCounterSubtract
atomicCounterXor atomicExchange atomicLoad atomicMax atomicMin atomicOr atomicStore atomicXor
average averageRounded barrier bitCount bitfieldExtract bitfieldInsert bitfieldReverse ceil clamp
controlBarrier cos cosh countLeadingZeros countTrailingZeros cross degrees determinant dFdx
dFdxCoarse dFdxFine dFdy dFdyCoarse dFdyFine distance dot doubleBitsToInt64 doubleBitsToUint64
EmitStreamVertex EmitVertex EndPrimitive EndStreamPrimitive equal exp exp2 faceforward findLSB
findMSB float16BitsToInt16 float16BitsToUint16 floatBitsToInt floatBitsToUint floor fma fract frexp
ftransform fwidth fwidthCoarse fwidthFine greaterThan greaterThanEqual groupMemoryBarrier
halfBitsToInt16 halfBitsToUint16 imageAtomicAdd imageAtomicAnd imageAtomicCompSwap
imageAtomicExchange imageAtomicLoad imageAtomicMax imageAtomicMin imageAtomicOr imageAtomicStore
imageAtomicXor imageLoad imageSamples imageSize imageStore imulExtended int16BitsToFloat16
int16BitsToHalf int64BitsToDouble intBitsToFloat interpolateAtCentroid interpolateAtOffset
interpolateAtSample inverse inversesqrt isinf isnan ldexp lessThan lessThanEqual log log2
matrixCompMult max max3 memoryBarrier memoryBarrierAtomicCounter memoryBarrierBuffer
memoryBarrierImage memoryBarrierShared mid3 min min3 mix mod modf multiply32x16 noise1 noise2 noise3
noise4 normalize not notEqual outerProduct pack16 pack32 pack64 packDouble2x32 packFloat2x16
packHalf2x16 packInt2x16 packInt2x32 packInt4x16 packSnorm2x16 packSnorm4x8 packUint2x16
packUint2x32 packUint4x16 packUnorm2x16 packUnorm4x8 pow radians reflect refract rgb_2_yuv round
roundEven sign sin sinh smoothstep sqrt step subpassLoad subtractSaturate tan tanh texelFetch
texelFetchOffset texture textureGather textureGatherOffset textureGatherOffsets textureGrad
textureGradOffset textureLod textureLodOffset textureOffset textureProj textureProjGrad
textureProjGradOffset textureProjLod textureProjLodOffset textureProjOffset textureQueryLevels
textureQueryLod textureQueryLOD textureSamples textureSize transpose trunc uaddCarry
uint16BitsToFloat16 uint16BitsToHalf uint64BitsToDouble uintBitsToFloat umulExtended unpack8
unpack16 unpack32 unpackDouble2x32 unpackFloat2x16 unpackHalf2x16 unpackInt2x16 unpackInt2x32
unpackInt4x16 unpackSnorm2x16 unpackSnorm4x8 unpackUint2x16 unpackUint2x32 unpackUint4x16
unpackUnorm2x16 unpackUnorm4x8 usubBorrow yuv_2_rgb coopMatLoad coopMatStore coopMatMulAdd
"""

_SHAPES: Final = """
1D 1DArray 2D 2DArray 2DMS 2DMSArray 2DRect 3D 3DRect Buffer Cube CubeArray
"""


def _types() -> list[str]:
    vectors = "b d f h i u bf16 f16 f32 f64 i8 i16 i32 i64 u8 u16 u32 u64".split()
    names = [f"{prefix}vec{n}" for prefix in ["", *vectors] for n in "234"]
    sizes = [*"234", *[f"{columns}x{rows}" for columns in "234" for rows in "234"]]
    names += [f"{prefix}mat{size}" for prefix in ["", "d", "f16", "f32", "f64"] for size in sizes]
    names += [f"{kind}{bits}_t" for kind in ["int", "uint", "float"] for bits in [8, 16, 32, 64]]
    for prefix in ["", "i", "u", "f16", "i64", "u64"]:
        names += [prefix + "subpassInput", prefix + "subpassInputMS"]
        for shape in _SHAPES.split():
            names += [prefix + kind + shape for kind in ["sampler", "texture", "image"]]
            names += [f"{prefix}{kind}{shape}Shadow" for kind in ["sampler", "image"]]
    return [*names, "bfloat16_t"]


def _function_families() -> list[str]:
    names = ["subgroup" + verb for verb in ["ClusteredRotate", "QuadAll", "QuadAny", "Rotate"]]
    for shape in "1D 1DArray 2D 2DArray 2DRect 3D Cube".split():
        for form in ["", "Proj", "Lod", "ProjLod"]:
            names += [f"texture{shape}{form}", f"shadow{shape}{form}"]
    return names


MEMBER_WORDS: Final = frozenset([*_KEYWORDS.split(), *_types()])
"""What a struct's member cannot be called."""

RESERVED: Final = MEMBER_WORDS | frozenset([*_FUNCTIONS.split(), *KINDS, *_function_families()])

LINKED_PREFIX: Final = "varying_at_"
FALLBACK_PREFIX: Final = "subgroup_fallback_"
MACRO_PREFIX: Final = "WGSL_SPEC_CONSTANT_"
PREFIXES: Final = ("gl_", "GL_", "webgl_", "_webgl_", LINKED_PREFIX, FALLBACK_PREFIX, MACRO_PREFIX)

_VENDOR: Final = re.compile(r"[a-z0-9D](AMD|ARB|ARM|EXT|INTEL|KHR|NV|OES|OVR|QCOM)$")
_LONGEST: Final = 200


def name_hint(name: str) -> str:
    """A name kept clear of extensions' words, which end in a vendor, and within WebGL's length."""
    if len(name) > _LONGEST // 6 and not name.isascii():
        return name[: _LONGEST // 6]
    if len(name) > _LONGEST:
        name = name[:_LONGEST]
    return name + "_" if name and "B" <= name[-1] <= "V" and _VENDOR.search(name) else name
