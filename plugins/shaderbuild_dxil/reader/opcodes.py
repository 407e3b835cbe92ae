"""DXIL's operations, which are calls of `dx.op` functions with a number for a first argument."""

from __future__ import annotations

from typing import Final

from shaderbuild_dxil.reader.bitcode.values import Value

# Each run of names starts at the number before it.
_RUNS: Final = """
0 TempRegLoad TempRegStore MinPrecXRegLoad MinPrecXRegStore LoadInput StoreOutput FAbs Saturate
8 IsNaN IsInf IsFinite IsNormal Cos Sin Tan Acos Asin Atan Hcos Hsin Htan Exp Frc Log Sqrt Rsqrt
26 Round_ne Round_ni Round_pi Round_z Bfrev Countbits FirstbitLo FirstbitHi FirstbitSHi FMax FMin
37 IMax IMin UMax UMin IMul UMul UDiv UAddc USubb FMad Fma IMad UMad Msad Ibfe Ubfe Bfi
54 Dot2 Dot3 Dot4 CreateHandle CBufferLoad CBufferLoadLegacy Sample SampleBias SampleLevel
63 SampleGrad SampleCmp SampleCmpLevelZero TextureLoad TextureStore BufferLoad BufferStore
70 BufferUpdateCounter CheckAccessFullyMapped GetDimensions TextureGather TextureGatherCmp
75 Texture2DMSGetSamplePosition RenderTargetGetSamplePosition RenderTargetGetSampleCount
78 AtomicBinOp AtomicCompareExchange Barrier CalculateLOD Discard DerivCoarseX DerivCoarseY
85 DerivFineX DerivFineY EvalSnapped EvalSampleIndex EvalCentroid SampleIndex Coverage
92 InnerCoverage ThreadId GroupId ThreadIdInGroup FlattenedThreadIdInGroup
101 MakeDouble SplitDouble
108 PrimitiveID CycleCounterLegacy WaveIsFirstLane WaveGetLaneIndex WaveGetLaneCount WaveAnyTrue
114 WaveAllTrue WaveActiveAllEqual WaveActiveBallot WaveReadLaneAt WaveReadLaneFirst WaveActiveOp
120 WaveActiveBit WavePrefixOp QuadReadLaneAt QuadOp BitcastI16toF16 BitcastF16toI16
126 BitcastI32toF32 BitcastF32toI32 BitcastI64toF64 BitcastF64toI64 LegacyF32ToF16 LegacyF16ToF32
132 LegacyDoubleToFloat LegacyDoubleToSInt32 LegacyDoubleToUInt32 WaveAllBitCount
136 WavePrefixBitCount AttributeAtVertex ViewID RawBufferLoad RawBufferStore
162 Dot2AddHalf Dot4AddI8Packed Dot4AddU8Packed WaveMatch WaveMultiPrefixOp WaveMultiPrefixBitCount
174 WriteSamplerFeedback WriteSamplerFeedbackBias WriteSamplerFeedbackLevel
177 WriteSamplerFeedbackGrad AllocateRayQuery
216 AnnotateHandle CreateHandleFromBinding CreateHandleFromHeap Unpack4x8 Pack4x8 IsHelperLane
222 QuadVote TextureGatherRaw SampleCmpLevel TextureStoreSample
244 BarrierByMemoryType BarrierByMemoryHandle
254 SampleCmpGrad SampleCmpBias StartVertexLocation StartInstanceLocation
"""
_NAMES: Final = {
    int(run.split()[0]) + index: name
    for run in _RUNS.strip().split("\n")
    for index, name in enumerate(run.split()[1:])
}


def operation_of(instruction: Value) -> str:
    """The name of a DXIL operation, or else LLVM's word for the instruction."""
    if instruction.op != "call" or not instruction.operands[0].name.startswith("dx.op."):
        return instruction.op
    return _NAMES.get(instruction.operands[1].integer(), instruction.operands[0].name)


def arguments_of(operation: Value) -> list[Value]:
    """Those that follow the operation's number."""
    return operation.operands[2:]
