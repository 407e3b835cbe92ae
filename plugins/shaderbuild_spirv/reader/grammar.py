"""SPIR-V's numbers and their names. Written by tools/spirv_grammar.py: do not edit.

From the grammar of SPIR-V 1.6, revision 4, in KhronosGroup/SPIRV-Headers.
Copyright: 2014-2024 The Khronos Group Inc. License: MIT.

A row is `number:name`. An instruction's goes on with `:results:required:operands`. `results` has T
for a result type and R for a result. `required` counts the operands that must follow. `operands`
has i for an id and l for a literal word, and its last letter repeats.
"""

from typing import Final

INSTRUCTIONS: Final = """
0:Nop::0: 1:Undef:TR:0: 2:SourceContinued::1:l 3:Source::2:llil 4:SourceExtension::1:l 5:Name::2:il
6:MemberName::3:il 7:String:R:1:l 8:Line::3:il 10:Extension::1:l 11:ExtInstImport:R:1:l
12:ExtInst:TR:2:ili 14:MemoryModel::2:l 15:EntryPoint::3:lili 16:ExecutionMode::2:il
17:Capability::1:l 19:TypeVoid:R:0: 20:TypeBool:R:0: 21:TypeInt:R:2:l 22:TypeFloat:R:1:l
23:TypeVector:R:2:il 24:TypeMatrix:R:2:il 25:TypeImage:R:7:il 26:TypeSampler:R:0:
27:TypeSampledImage:R:1:i 28:TypeArray:R:2:i 29:TypeRuntimeArray:R:1:i 30:TypeStruct:R:0:i
31:TypeOpaque:R:1:l 32:TypePointer:R:2:li 33:TypeFunction:R:1:i 34:TypeEvent:R:0:
35:TypeDeviceEvent:R:0: 36:TypeReserveId:R:0: 37:TypeQueue:R:0: 38:TypePipe:R:1:l
39:TypeForwardPointer::2:il 41:ConstantTrue:TR:0: 42:ConstantFalse:TR:0: 43:Constant:TR:1:l
44:ConstantComposite:TR:0:i 45:ConstantSampler:TR:3:l 46:ConstantNull:TR:0:
48:SpecConstantTrue:TR:0: 49:SpecConstantFalse:TR:0: 50:SpecConstant:TR:1:l
51:SpecConstantComposite:TR:0:i 52:SpecConstantOp:TR:1:l 54:Function:TR:2:li
55:FunctionParameter:TR:0: 56:FunctionEnd::0: 57:FunctionCall:TR:1:i 59:Variable:TR:1:li
60:ImageTexelPointer:TR:3:i 61:Load:TR:1:il 62:Store::2:iil 63:CopyMemory::2:iil
64:CopyMemorySized::3:iiil 65:AccessChain:TR:1:i 66:InBoundsAccessChain:TR:1:i
67:PtrAccessChain:TR:2:i 68:ArrayLength:TR:2:il 69:GenericPtrMemSemantics:TR:1:i
70:InBoundsPtrAccessChain:TR:2:i 71:Decorate::2:il 72:MemberDecorate::3:il 73:DecorationGroup:R:0:
74:GroupDecorate::1:i 75:GroupMemberDecorate::1:il 77:VectorExtractDynamic:TR:2:i
78:VectorInsertDynamic:TR:3:i 79:VectorShuffle:TR:2:iil 80:CompositeConstruct:TR:0:i
81:CompositeExtract:TR:1:il 82:CompositeInsert:TR:2:iil 83:CopyObject:TR:1:i 84:Transpose:TR:1:i
86:SampledImage:TR:2:i 87:ImageSampleImplicitLod:TR:2:iili 88:ImageSampleExplicitLod:TR:3:iili
89:ImageSampleDrefImplicitLod:TR:3:iiili 90:ImageSampleDrefExplicitLod:TR:4:iiili
91:ImageSampleProjImplicitLod:TR:2:iili 92:ImageSampleProjExplicitLod:TR:3:iili
93:ImageSampleProjDrefImplicitLod:TR:3:iiili 94:ImageSampleProjDrefExplicitLod:TR:4:iiili
95:ImageFetch:TR:2:iili 96:ImageGather:TR:3:iiili 97:ImageDrefGather:TR:3:iiili
98:ImageRead:TR:2:iili 99:ImageWrite::3:iiili 100:Image:TR:1:i 101:ImageQueryFormat:TR:1:i
102:ImageQueryOrder:TR:1:i 103:ImageQuerySizeLod:TR:2:i 104:ImageQuerySize:TR:1:i
105:ImageQueryLod:TR:2:i 106:ImageQueryLevels:TR:1:i 107:ImageQuerySamples:TR:1:i
109:ConvertFToU:TR:1:i 110:ConvertFToS:TR:1:i 111:ConvertSToF:TR:1:i 112:ConvertUToF:TR:1:i
113:UConvert:TR:1:i 114:SConvert:TR:1:i 115:FConvert:TR:1:i 116:QuantizeToF16:TR:1:i
117:ConvertPtrToU:TR:1:i 118:SatConvertSToU:TR:1:i 119:SatConvertUToS:TR:1:i
120:ConvertUToPtr:TR:1:i 121:PtrCastToGeneric:TR:1:i 122:GenericCastToPtr:TR:1:i
123:GenericCastToPtrExplicit:TR:2:il 124:Bitcast:TR:1:i 126:SNegate:TR:1:i 127:FNegate:TR:1:i
128:IAdd:TR:2:i 129:FAdd:TR:2:i 130:ISub:TR:2:i 131:FSub:TR:2:i 132:IMul:TR:2:i 133:FMul:TR:2:i
134:UDiv:TR:2:i 135:SDiv:TR:2:i 136:FDiv:TR:2:i 137:UMod:TR:2:i 138:SRem:TR:2:i 139:SMod:TR:2:i
140:FRem:TR:2:i 141:FMod:TR:2:i 142:VectorTimesScalar:TR:2:i 143:MatrixTimesScalar:TR:2:i
144:VectorTimesMatrix:TR:2:i 145:MatrixTimesVector:TR:2:i 146:MatrixTimesMatrix:TR:2:i
147:OuterProduct:TR:2:i 148:Dot:TR:2:i 149:IAddCarry:TR:2:i 150:ISubBorrow:TR:2:i
151:UMulExtended:TR:2:i 152:SMulExtended:TR:2:i 154:Any:TR:1:i 155:All:TR:1:i 156:IsNan:TR:1:i
157:IsInf:TR:1:i 158:IsFinite:TR:1:i 159:IsNormal:TR:1:i 160:SignBitSet:TR:1:i
161:LessOrGreater:TR:2:i 162:Ordered:TR:2:i 163:Unordered:TR:2:i 164:LogicalEqual:TR:2:i
165:LogicalNotEqual:TR:2:i 166:LogicalOr:TR:2:i 167:LogicalAnd:TR:2:i 168:LogicalNot:TR:1:i
169:Select:TR:3:i 170:IEqual:TR:2:i 171:INotEqual:TR:2:i 172:UGreaterThan:TR:2:i
173:SGreaterThan:TR:2:i 174:UGreaterThanEqual:TR:2:i 175:SGreaterThanEqual:TR:2:i
176:ULessThan:TR:2:i 177:SLessThan:TR:2:i 178:ULessThanEqual:TR:2:i 179:SLessThanEqual:TR:2:i
180:FOrdEqual:TR:2:i 181:FUnordEqual:TR:2:i 182:FOrdNotEqual:TR:2:i 183:FUnordNotEqual:TR:2:i
184:FOrdLessThan:TR:2:i 185:FUnordLessThan:TR:2:i 186:FOrdGreaterThan:TR:2:i
187:FUnordGreaterThan:TR:2:i 188:FOrdLessThanEqual:TR:2:i 189:FUnordLessThanEqual:TR:2:i
190:FOrdGreaterThanEqual:TR:2:i 191:FUnordGreaterThanEqual:TR:2:i 194:ShiftRightLogical:TR:2:i
195:ShiftRightArithmetic:TR:2:i 196:ShiftLeftLogical:TR:2:i 197:BitwiseOr:TR:2:i
198:BitwiseXor:TR:2:i 199:BitwiseAnd:TR:2:i 200:Not:TR:1:i 201:BitFieldInsert:TR:4:i
202:BitFieldSExtract:TR:3:i 203:BitFieldUExtract:TR:3:i 204:BitReverse:TR:1:i 205:BitCount:TR:1:i
207:DPdx:TR:1:i 208:DPdy:TR:1:i 209:Fwidth:TR:1:i 210:DPdxFine:TR:1:i 211:DPdyFine:TR:1:i
212:FwidthFine:TR:1:i 213:DPdxCoarse:TR:1:i 214:DPdyCoarse:TR:1:i 215:FwidthCoarse:TR:1:i
218:EmitVertex::0: 219:EndPrimitive::0: 220:EmitStreamVertex::1:i 221:EndStreamPrimitive::1:i
224:ControlBarrier::3:i 225:MemoryBarrier::2:i 227:AtomicLoad:TR:3:i 228:AtomicStore::4:i
229:AtomicExchange:TR:4:i 230:AtomicCompareExchange:TR:6:i 231:AtomicCompareExchangeWeak:TR:6:i
232:AtomicIIncrement:TR:3:i 233:AtomicIDecrement:TR:3:i 234:AtomicIAdd:TR:4:i 235:AtomicISub:TR:4:i
236:AtomicSMin:TR:4:i 237:AtomicUMin:TR:4:i 238:AtomicSMax:TR:4:i 239:AtomicUMax:TR:4:i
240:AtomicAnd:TR:4:i 241:AtomicOr:TR:4:i 242:AtomicXor:TR:4:i 245:Phi:TR:0:i 246:LoopMerge::3:iil
247:SelectionMerge::2:il 248:Label:R:0: 249:Branch::1:i 250:BranchConditional::3:iiil
251:Switch::2:iil 252:Kill::0: 253:Return::0: 254:ReturnValue::1:i 255:Unreachable::0:
256:LifetimeStart::2:il 257:LifetimeStop::2:il 259:GroupAsyncCopy:TR:6:i 260:GroupWaitEvents::3:i
261:GroupAll:TR:2:i 262:GroupAny:TR:2:i 263:GroupBroadcast:TR:3:i 264:GroupIAdd:TR:3:ili
265:GroupFAdd:TR:3:ili 266:GroupFMin:TR:3:ili 267:GroupUMin:TR:3:ili 268:GroupSMin:TR:3:ili
269:GroupFMax:TR:3:ili 270:GroupUMax:TR:3:ili 271:GroupSMax:TR:3:ili 274:ReadPipe:TR:4:i
275:WritePipe:TR:4:i 276:ReservedReadPipe:TR:6:i 277:ReservedWritePipe:TR:6:i
278:ReserveReadPipePackets:TR:4:i 279:ReserveWritePipePackets:TR:4:i 280:CommitReadPipe::4:i
281:CommitWritePipe::4:i 282:IsValidReserveId:TR:1:i 283:GetNumPipePackets:TR:3:i
284:GetMaxPipePackets:TR:3:i 285:GroupReserveReadPipePackets:TR:5:i
286:GroupReserveWritePipePackets:TR:5:i 287:GroupCommitReadPipe::5:i 288:GroupCommitWritePipe::5:i
291:EnqueueMarker:TR:4:i 292:EnqueueKernel:TR:10:i 293:GetKernelNDrangeSubGroupCount:TR:5:i
294:GetKernelNDrangeMaxSubGroupSize:TR:5:i 295:GetKernelWorkGroupSize:TR:4:i
296:GetKernelPreferredWorkGroupSizeMultiple:TR:4:i 297:RetainEvent::1:i 298:ReleaseEvent::1:i
299:CreateUserEvent:TR:0: 300:IsValidEvent:TR:1:i 301:SetUserEventStatus::2:i
302:CaptureEventProfilingInfo::3:i 303:GetDefaultQueue:TR:0: 304:BuildNDRange:TR:3:i
305:ImageSparseSampleImplicitLod:TR:2:iili 306:ImageSparseSampleExplicitLod:TR:3:iili
307:ImageSparseSampleDrefImplicitLod:TR:3:iiili 308:ImageSparseSampleDrefExplicitLod:TR:4:iiili
309:ImageSparseSampleProjImplicitLod:TR:2:iili 310:ImageSparseSampleProjExplicitLod:TR:3:iili
311:ImageSparseSampleProjDrefImplicitLod:TR:3:iiili
312:ImageSparseSampleProjDrefExplicitLod:TR:4:iiili 313:ImageSparseFetch:TR:2:iili
314:ImageSparseGather:TR:3:iiili 315:ImageSparseDrefGather:TR:3:iiili
316:ImageSparseTexelsResident:TR:1:i 317:NoLine::0: 318:AtomicFlagTestAndSet:TR:3:i
319:AtomicFlagClear::3:i 320:ImageSparseRead:TR:2:iili 321:SizeOf:TR:1:i 322:TypePipeStorage:R:0:
323:ConstantPipeStorage:TR:3:l 324:CreatePipeFromPipeStorage:TR:1:i
325:GetKernelLocalSizeForSubgroupCount:TR:5:i 326:GetKernelMaxNumSubgroups:TR:4:i
327:TypeNamedBarrier:R:0: 328:NamedBarrierInitialize:TR:1:i 329:MemoryNamedBarrier::3:i
330:ModuleProcessed::1:l 331:ExecutionModeId::2:il 332:DecorateId::2:il
333:GroupNonUniformElect:TR:1:i 334:GroupNonUniformAll:TR:2:i 335:GroupNonUniformAny:TR:2:i
336:GroupNonUniformAllEqual:TR:2:i 337:GroupNonUniformBroadcast:TR:3:i
338:GroupNonUniformBroadcastFirst:TR:2:i 339:GroupNonUniformBallot:TR:2:i
340:GroupNonUniformInverseBallot:TR:2:i 341:GroupNonUniformBallotBitExtract:TR:3:i
342:GroupNonUniformBallotBitCount:TR:3:ili 343:GroupNonUniformBallotFindLSB:TR:2:i
344:GroupNonUniformBallotFindMSB:TR:2:i 345:GroupNonUniformShuffle:TR:3:i
346:GroupNonUniformShuffleXor:TR:3:i 347:GroupNonUniformShuffleUp:TR:3:i
348:GroupNonUniformShuffleDown:TR:3:i 349:GroupNonUniformIAdd:TR:3:ili
350:GroupNonUniformFAdd:TR:3:ili 351:GroupNonUniformIMul:TR:3:ili 352:GroupNonUniformFMul:TR:3:ili
353:GroupNonUniformSMin:TR:3:ili 354:GroupNonUniformUMin:TR:3:ili 355:GroupNonUniformFMin:TR:3:ili
356:GroupNonUniformSMax:TR:3:ili 357:GroupNonUniformUMax:TR:3:ili 358:GroupNonUniformFMax:TR:3:ili
359:GroupNonUniformBitwiseAnd:TR:3:ili 360:GroupNonUniformBitwiseOr:TR:3:ili
361:GroupNonUniformBitwiseXor:TR:3:ili 362:GroupNonUniformLogicalAnd:TR:3:ili
363:GroupNonUniformLogicalOr:TR:3:ili 364:GroupNonUniformLogicalXor:TR:3:ili
365:GroupNonUniformQuadBroadcast:TR:3:i 366:GroupNonUniformQuadSwap:TR:3:i 400:CopyLogical:TR:1:i
401:PtrEqual:TR:2:i 402:PtrNotEqual:TR:2:i 403:PtrDiff:TR:2:i 4160:ColorAttachmentReadEXT:TR:1:i
4161:DepthAttachmentReadEXT:TR:0:i 4162:StencilAttachmentReadEXT:TR:0:i 4163:TypeTensorARM:R:1:i
4164:TensorReadARM:TR:2:iil 4165:TensorWriteARM::3:iiil 4166:TensorQuerySizeARM:TR:2:i
4181:GraphConstantARM:TR:1:l 4182:GraphEntryPointARM::2:ili 4183:GraphARM:TR:0:
4184:GraphInputARM:TR:1:i 4185:GraphSetOutputARM::2:i 4186:GraphEndARM::0: 4190:TypeGraphARM:R:1:li
4416:TerminateInvocation::0: 4417:TypeUntypedPointerKHR:R:1:l 4418:UntypedVariableKHR:TR:1:li
4419:UntypedAccessChainKHR:TR:2:i 4420:UntypedInBoundsAccessChainKHR:TR:2:i
4421:SubgroupBallotKHR:TR:1:i 4422:SubgroupFirstInvocationKHR:TR:1:i
4423:UntypedPtrAccessChainKHR:TR:3:i 4424:UntypedInBoundsPtrAccessChainKHR:TR:3:i
4425:UntypedArrayLengthKHR:TR:3:iil 4426:UntypedPrefetchKHR::2:i 4427:FmaKHR:TR:3:i
4428:SubgroupAllKHR:TR:1:i 4429:SubgroupAnyKHR:TR:1:i 4430:SubgroupAllEqualKHR:TR:1:i
4431:GroupNonUniformRotateKHR:TR:3:i 4432:SubgroupReadInvocationKHR:TR:2:i
4433:ExtInstWithForwardRefsKHR:TR:2:ili 4434:UntypedGroupAsyncCopyKHR:TR:7:iiiiiiil
4445:TraceRayKHR::11:i 4446:ExecuteCallableKHR::2:i 4447:ConvertUToAccelerationStructureKHR:TR:1:i
4448:IgnoreIntersectionKHR::0: 4449:TerminateRayKHR::0: 4450:SDot:TR:2:iil 4451:UDot:TR:2:iil
4452:SUDot:TR:2:iil 4453:SDotAccSat:TR:3:iiil 4454:UDotAccSat:TR:3:iiil 4455:SUDotAccSat:TR:3:iiil
4456:TypeCooperativeMatrixKHR:R:5:i 4457:CooperativeMatrixLoadKHR:TR:2:iiil
4458:CooperativeMatrixStoreKHR::3:iiiil 4459:CooperativeMatrixMulAddKHR:TR:3:iiil
4460:CooperativeMatrixLengthKHR:TR:1:i 4461:ConstantCompositeReplicateEXT:TR:1:i
4462:SpecConstantCompositeReplicateEXT:TR:1:i 4463:CompositeConstructReplicateEXT:TR:1:i
4472:TypeRayQueryKHR:R:0: 4473:RayQueryInitializeKHR::8:i 4474:RayQueryTerminateKHR::1:i
4475:RayQueryGenerateIntersectionKHR::2:i 4476:RayQueryConfirmIntersectionKHR::1:i
4477:RayQueryProceedKHR:TR:1:i 4479:RayQueryGetIntersectionTypeKHR:TR:2:i
4480:ImageSampleWeightedQCOM:TR:3:i 4481:ImageBoxFilterQCOM:TR:3:i
4482:ImageBlockMatchSSDQCOM:TR:5:i 4483:ImageBlockMatchSADQCOM:TR:5:i 4497:BitCastArrayQCOM:TR:1:i
4500:ImageBlockMatchWindowSSDQCOM:TR:5:i 4501:ImageBlockMatchWindowSADQCOM:TR:5:i
4502:ImageBlockMatchGatherSSDQCOM:TR:5:i 4503:ImageBlockMatchGatherSADQCOM:TR:5:i
4540:CompositeConstructCoopMatQCOM:TR:1:i 4541:CompositeExtractCoopMatQCOM:TR:1:i
4542:ExtractSubArrayQCOM:TR:2:i 5000:GroupIAddNonUniformAMD:TR:3:ili
5001:GroupFAddNonUniformAMD:TR:3:ili 5002:GroupFMinNonUniformAMD:TR:3:ili
5003:GroupUMinNonUniformAMD:TR:3:ili 5004:GroupSMinNonUniformAMD:TR:3:ili
5005:GroupFMaxNonUniformAMD:TR:3:ili 5006:GroupUMaxNonUniformAMD:TR:3:ili
5007:GroupSMaxNonUniformAMD:TR:3:ili 5011:FragmentMaskFetchAMD:TR:2:i 5012:FragmentFetchAMD:TR:3:i
5056:ReadClockKHR:TR:1:i 5074:AllocateNodePayloadsAMDX:TR:3:i 5075:EnqueueNodePayloadsAMDX::1:i
5076:TypeNodePayloadArrayAMDX:R:1:i 5078:FinishWritingNodePayloadAMDX:TR:1:i
5090:NodePayloadArrayLengthAMDX:TR:1:i 5101:IsNodePayloadValidAMDX:TR:2:i
5103:ConstantStringAMDX:R:1:l 5104:SpecConstantStringAMDX:R:1:l
5110:GroupNonUniformQuadAllKHR:TR:1:i 5111:GroupNonUniformQuadAnyKHR:TR:1:i 5115:TypeBufferEXT:R:1:l
5119:BufferPointerEXT:TR:1:i 5121:AbortKHR::2:i 5126:UntypedImageTexelPointerEXT:TR:4:i
5127:MemberDecorateIdEXT::3:il 5129:ConstantSizeOfEXT:TR:1:i 5147:ConstantDataKHR:TR:0:l
5148:SpecConstantDataKHR:TR:0:l 5158:PoisonKHR:TR:0: 5159:FreezeKHR:TR:1:i
5249:HitObjectRecordHitMotionNV::14:i 5250:HitObjectRecordHitWithIndexMotionNV::13:i
5251:HitObjectRecordMissMotionNV::7:i 5252:HitObjectGetWorldToObjectNV:TR:1:i
5253:HitObjectGetObjectToWorldNV:TR:1:i 5254:HitObjectGetObjectRayDirectionNV:TR:1:i
5255:HitObjectGetObjectRayOriginNV:TR:1:i 5256:HitObjectTraceRayMotionNV::13:i
5257:HitObjectGetShaderRecordBufferHandleNV:TR:1:i
5258:HitObjectGetShaderBindingTableRecordIndexNV:TR:1:i 5259:HitObjectRecordEmptyNV::1:i
5260:HitObjectTraceRayNV::12:i 5261:HitObjectRecordHitNV::13:i
5262:HitObjectRecordHitWithIndexNV::12:i 5263:HitObjectRecordMissNV::6:i
5264:HitObjectExecuteShaderNV::2:i 5265:HitObjectGetCurrentTimeNV:TR:1:i
5266:HitObjectGetAttributesNV::2:i 5267:HitObjectGetHitKindNV:TR:1:i
5268:HitObjectGetPrimitiveIndexNV:TR:1:i 5269:HitObjectGetGeometryIndexNV:TR:1:i
5270:HitObjectGetInstanceIdNV:TR:1:i 5271:HitObjectGetInstanceCustomIndexNV:TR:1:i
5272:HitObjectGetWorldRayDirectionNV:TR:1:i 5273:HitObjectGetWorldRayOriginNV:TR:1:i
5274:HitObjectGetRayTMaxNV:TR:1:i 5275:HitObjectGetRayTMinNV:TR:1:i 5276:HitObjectIsEmptyNV:TR:1:i
5277:HitObjectIsHitNV:TR:1:i 5278:HitObjectIsMissNV:TR:1:i 5279:ReorderThreadWithHitObjectNV::1:i
5280:ReorderThreadWithHintNV::2:i 5281:TypeHitObjectNV:R:0: 5283:ImageSampleFootprintNV:TR:4:iiiili
5288:TypeVectorIdEXT:R:2:i 5289:CooperativeVectorMatrixMulNV:TR:9:iiiiiiiiiil
5290:CooperativeVectorOuterProductAccumulateNV::6:i 5291:CooperativeVectorReduceSumAccumulateNV::3:i
5292:CooperativeVectorMatrixMulAddNV:TR:12:iiiiiiiiiiiiil 5293:CooperativeMatrixConvertNV:TR:1:i
5294:EmitMeshTasksEXT::3:i 5295:SetMeshOutputsEXT::2:i 5296:GroupNonUniformPartitionEXT:TR:1:i
5299:WritePackedPrimitiveIndices4x8NV::2:i 5300:FetchMicroTriangleVertexPositionNV:TR:5:i
5301:FetchMicroTriangleVertexBarycentricNV:TR:5:i 5302:CooperativeVectorLoadNV:TR:2:iil
5303:CooperativeVectorStoreNV::3:iiil 5304:HitObjectRecordFromQueryEXT::4:i
5305:HitObjectRecordMissEXT::7:i 5306:HitObjectRecordMissMotionEXT::8:i
5307:HitObjectGetIntersectionTriangleVertexPositionsEXT:TR:1:i 5308:HitObjectGetRayFlagsEXT:TR:1:i
5309:HitObjectSetShaderBindingTableRecordIndexEXT::2:i 5310:HitObjectReorderExecuteShaderEXT::2:i
5311:HitObjectTraceReorderExecuteEXT::12:i 5312:HitObjectTraceMotionReorderExecuteEXT::13:i
5313:TypeHitObjectEXT:R:0: 5314:ReorderThreadWithHintEXT::2:i
5315:ReorderThreadWithHitObjectEXT::1:i 5316:HitObjectTraceRayEXT::12:i
5317:HitObjectTraceRayMotionEXT::13:i 5318:HitObjectRecordEmptyEXT::1:i
5319:HitObjectExecuteShaderEXT::2:i 5320:HitObjectGetCurrentTimeEXT:TR:1:i
5321:HitObjectGetAttributesEXT::2:i 5322:HitObjectGetHitKindEXT:TR:1:i
5323:HitObjectGetPrimitiveIndexEXT:TR:1:i 5324:HitObjectGetGeometryIndexEXT:TR:1:i
5325:HitObjectGetInstanceIdEXT:TR:1:i 5326:HitObjectGetInstanceCustomIndexEXT:TR:1:i
5327:HitObjectGetObjectRayOriginEXT:TR:1:i 5328:HitObjectGetObjectRayDirectionEXT:TR:1:i
5329:HitObjectGetWorldRayDirectionEXT:TR:1:i 5330:HitObjectGetWorldRayOriginEXT:TR:1:i
5331:HitObjectGetObjectToWorldEXT:TR:1:i 5332:HitObjectGetWorldToObjectEXT:TR:1:i
5333:HitObjectGetRayTMaxEXT:TR:1:i 5334:ReportIntersectionKHR:TR:2:i 5335:IgnoreIntersectionNV::0:
5336:TerminateRayNV::0: 5337:TraceNV::11:i 5338:TraceMotionNV::12:i 5339:TraceRayMotionNV::12:i
5340:RayQueryGetIntersectionTriangleVertexPositionsKHR:TR:2:i 5341:TypeAccelerationStructureKHR:R:0:
5344:ExecuteCallableNV::2:i 5345:RayQueryGetIntersectionClusterIdNV:TR:2:i
5346:HitObjectGetClusterIdNV:TR:1:i 5347:HitObjectGetRayTMinEXT:TR:1:i
5348:HitObjectGetShaderBindingTableRecordIndexEXT:TR:1:i
5349:HitObjectGetShaderRecordBufferHandleEXT:TR:1:i 5350:HitObjectIsEmptyEXT:TR:1:i
5351:HitObjectIsHitEXT:TR:1:i 5352:HitObjectIsMissEXT:TR:1:i 5358:TypeCooperativeMatrixNV:R:4:i
5359:CooperativeMatrixLoadNV:TR:3:iiil 5360:CooperativeMatrixStoreNV::4:iiiil
5361:CooperativeMatrixMulAddNV:TR:3:i 5362:CooperativeMatrixLengthNV:TR:1:i
5364:BeginInvocationInterlockEXT::0: 5365:EndInvocationInterlockEXT::0:
5366:CooperativeMatrixReduceNV:TR:3:ili 5367:CooperativeMatrixLoadTensorNV:TR:5:iiil
5368:CooperativeMatrixStoreTensorNV::5:iiil 5369:CooperativeMatrixPerElementOpNV:TR:2:i
5370:TypeTensorLayoutNV:R:2:i 5371:TypeTensorViewNV:R:2:i 5372:CreateTensorLayoutNV:TR:0:
5373:TensorLayoutSetDimensionNV:TR:1:i 5374:TensorLayoutSetStrideNV:TR:1:i
5375:TensorLayoutSliceNV:TR:1:i 5376:TensorLayoutSetClampValueNV:TR:2:i
5377:CreateTensorViewNV:TR:0: 5378:TensorViewSetDimensionNV:TR:1:i 5379:TensorViewSetStrideNV:TR:1:i
5380:DemoteToHelperInvocation::0: 5381:IsHelperInvocationEXT:TR:0: 5382:TensorViewSetClipNV:TR:5:i
5384:TensorLayoutSetBlockSizeNV:TR:1:i 5390:CooperativeMatrixTransposeNV:TR:1:i
5391:ConvertUToImageNV:TR:1:i 5392:ConvertUToSamplerNV:TR:1:i 5393:ConvertImageToUNV:TR:1:i
5394:ConvertSamplerToUNV:TR:1:i 5395:ConvertUToSampledImageNV:TR:1:i
5396:ConvertSampledImageToUNV:TR:1:i 5397:SamplerImageAddressingModeNV::1:l
5398:RawAccessChainNV:TR:4:iiiil 5427:RayQueryGetIntersectionSpherePositionNV:TR:2:i
5428:RayQueryGetIntersectionSphereRadiusNV:TR:2:i 5429:RayQueryGetIntersectionLSSPositionsNV:TR:2:i
5430:RayQueryGetIntersectionLSSRadiiNV:TR:2:i 5431:RayQueryGetIntersectionLSSHitValueNV:TR:2:i
5432:HitObjectGetSpherePositionNV:TR:1:i 5433:HitObjectGetSphereRadiusNV:TR:1:i
5434:HitObjectGetLSSPositionsNV:TR:1:i 5435:HitObjectGetLSSRadiiNV:TR:1:i
5436:HitObjectIsSphereHitNV:TR:1:i 5437:HitObjectIsLSSHitNV:TR:1:i 5438:RayQueryIsSphereHitNV:TR:2:i
5439:RayQueryIsLSSHitNV:TR:2:i 5571:SubgroupShuffleINTEL:TR:2:i 5572:SubgroupShuffleDownINTEL:TR:3:i
5573:SubgroupShuffleUpINTEL:TR:3:i 5574:SubgroupShuffleXorINTEL:TR:2:i
5575:SubgroupBlockReadINTEL:TR:1:i 5576:SubgroupBlockWriteINTEL::2:i
5577:SubgroupImageBlockReadINTEL:TR:2:i 5578:SubgroupImageBlockWriteINTEL::3:i
5580:SubgroupImageMediaBlockReadINTEL:TR:4:i 5581:SubgroupImageMediaBlockWriteINTEL::5:i
5585:UCountLeadingZerosINTEL:TR:1:i 5586:UCountTrailingZerosINTEL:TR:1:i 5587:AbsISubINTEL:TR:2:i
5588:AbsUSubINTEL:TR:2:i 5589:IAddSatINTEL:TR:2:i 5590:UAddSatINTEL:TR:2:i 5591:IAverageINTEL:TR:2:i
5592:UAverageINTEL:TR:2:i 5593:IAverageRoundedINTEL:TR:2:i 5594:UAverageRoundedINTEL:TR:2:i
5595:ISubSatINTEL:TR:2:i 5596:USubSatINTEL:TR:2:i 5597:IMul32x16INTEL:TR:2:i
5598:UMul32x16INTEL:TR:2:i 5600:ConstantFunctionPointerINTEL:TR:1:i
5601:FunctionPointerCallINTEL:TR:0:i 5609:AsmTargetINTEL:R:1:l 5610:AsmINTEL:TR:4:iil
5611:AsmCallINTEL:TR:1:i 5614:AtomicFMinEXT:TR:4:i 5615:AtomicFMaxEXT:TR:4:i 5630:AssumeTrueKHR::1:i
5631:ExpectKHR:TR:2:i 5632:DecorateString::2:il 5633:MemberDecorateString::3:il
5699:VmeImageINTEL:TR:2:i 5700:TypeVmeImageINTEL:R:1:i 5701:TypeAvcImePayloadINTEL:R:0:
5702:TypeAvcRefPayloadINTEL:R:0: 5703:TypeAvcSicPayloadINTEL:R:0: 5704:TypeAvcMcePayloadINTEL:R:0:
5705:TypeAvcMceResultINTEL:R:0: 5706:TypeAvcImeResultINTEL:R:0:
5707:TypeAvcImeResultSingleReferenceStreamoutINTEL:R:0:
5708:TypeAvcImeResultDualReferenceStreamoutINTEL:R:0:
5709:TypeAvcImeSingleReferenceStreaminINTEL:R:0: 5710:TypeAvcImeDualReferenceStreaminINTEL:R:0:
5711:TypeAvcRefResultINTEL:R:0: 5712:TypeAvcSicResultINTEL:R:0:
5713:SubgroupAvcMceGetDefaultInterBaseMultiReferencePenaltyINTEL:TR:2:i
5714:SubgroupAvcMceSetInterBaseMultiReferencePenaltyINTEL:TR:2:i
5715:SubgroupAvcMceGetDefaultInterShapePenaltyINTEL:TR:2:i
5716:SubgroupAvcMceSetInterShapePenaltyINTEL:TR:2:i
5717:SubgroupAvcMceGetDefaultInterDirectionPenaltyINTEL:TR:2:i
5718:SubgroupAvcMceSetInterDirectionPenaltyINTEL:TR:2:i
5719:SubgroupAvcMceGetDefaultIntraLumaShapePenaltyINTEL:TR:2:i
5720:SubgroupAvcMceGetDefaultInterMotionVectorCostTableINTEL:TR:2:i
5721:SubgroupAvcMceGetDefaultHighPenaltyCostTableINTEL:TR:0:
5722:SubgroupAvcMceGetDefaultMediumPenaltyCostTableINTEL:TR:0:
5723:SubgroupAvcMceGetDefaultLowPenaltyCostTableINTEL:TR:0:
5724:SubgroupAvcMceSetMotionVectorCostFunctionINTEL:TR:4:i
5725:SubgroupAvcMceGetDefaultIntraLumaModePenaltyINTEL:TR:2:i
5726:SubgroupAvcMceGetDefaultNonDcLumaIntraPenaltyINTEL:TR:0:
5727:SubgroupAvcMceGetDefaultIntraChromaModeBasePenaltyINTEL:TR:0:
5728:SubgroupAvcMceSetAcOnlyHaarINTEL:TR:1:i
5729:SubgroupAvcMceSetSourceInterlacedFieldPolarityINTEL:TR:2:i
5730:SubgroupAvcMceSetSingleReferenceInterlacedFieldPolarityINTEL:TR:2:i
5731:SubgroupAvcMceSetDualReferenceInterlacedFieldPolaritiesINTEL:TR:3:i
5732:SubgroupAvcMceConvertToImePayloadINTEL:TR:1:i 5733:SubgroupAvcMceConvertToImeResultINTEL:TR:1:i
5734:SubgroupAvcMceConvertToRefPayloadINTEL:TR:1:i 5735:SubgroupAvcMceConvertToRefResultINTEL:TR:1:i
5736:SubgroupAvcMceConvertToSicPayloadINTEL:TR:1:i 5737:SubgroupAvcMceConvertToSicResultINTEL:TR:1:i
5738:SubgroupAvcMceGetMotionVectorsINTEL:TR:1:i 5739:SubgroupAvcMceGetInterDistortionsINTEL:TR:1:i
5740:SubgroupAvcMceGetBestInterDistortionsINTEL:TR:1:i
5741:SubgroupAvcMceGetInterMajorShapeINTEL:TR:1:i 5742:SubgroupAvcMceGetInterMinorShapeINTEL:TR:1:i
5743:SubgroupAvcMceGetInterDirectionsINTEL:TR:1:i
5744:SubgroupAvcMceGetInterMotionVectorCountINTEL:TR:1:i
5745:SubgroupAvcMceGetInterReferenceIdsINTEL:TR:1:i
5746:SubgroupAvcMceGetInterReferenceInterlacedFieldPolaritiesINTEL:TR:3:i
5747:SubgroupAvcImeInitializeINTEL:TR:3:i 5748:SubgroupAvcImeSetSingleReferenceINTEL:TR:3:i
5749:SubgroupAvcImeSetDualReferenceINTEL:TR:4:i 5750:SubgroupAvcImeRefWindowSizeINTEL:TR:2:i
5751:SubgroupAvcImeAdjustRefOffsetINTEL:TR:4:i 5752:SubgroupAvcImeConvertToMcePayloadINTEL:TR:1:i
5753:SubgroupAvcImeSetMaxMotionVectorCountINTEL:TR:2:i
5754:SubgroupAvcImeSetUnidirectionalMixDisableINTEL:TR:1:i
5755:SubgroupAvcImeSetEarlySearchTerminationThresholdINTEL:TR:2:i
5756:SubgroupAvcImeSetWeightedSadINTEL:TR:2:i
5757:SubgroupAvcImeEvaluateWithSingleReferenceINTEL:TR:3:i
5758:SubgroupAvcImeEvaluateWithDualReferenceINTEL:TR:4:i
5759:SubgroupAvcImeEvaluateWithSingleReferenceStreaminINTEL:TR:4:i
5760:SubgroupAvcImeEvaluateWithDualReferenceStreaminINTEL:TR:5:i
5761:SubgroupAvcImeEvaluateWithSingleReferenceStreamoutINTEL:TR:3:i
5762:SubgroupAvcImeEvaluateWithDualReferenceStreamoutINTEL:TR:4:i
5763:SubgroupAvcImeEvaluateWithSingleReferenceStreaminoutINTEL:TR:4:i
5764:SubgroupAvcImeEvaluateWithDualReferenceStreaminoutINTEL:TR:5:i
5765:SubgroupAvcImeConvertToMceResultINTEL:TR:1:i
5766:SubgroupAvcImeGetSingleReferenceStreaminINTEL:TR:1:i
5767:SubgroupAvcImeGetDualReferenceStreaminINTEL:TR:1:i
5768:SubgroupAvcImeStripSingleReferenceStreamoutINTEL:TR:1:i
5769:SubgroupAvcImeStripDualReferenceStreamoutINTEL:TR:1:i
5770:SubgroupAvcImeGetStreamoutSingleReferenceMajorShapeMotionVectorsINTEL:TR:2:i
5771:SubgroupAvcImeGetStreamoutSingleReferenceMajorShapeDistortionsINTEL:TR:2:i
5772:SubgroupAvcImeGetStreamoutSingleReferenceMajorShapeReferenceIdsINTEL:TR:2:i
5773:SubgroupAvcImeGetStreamoutDualReferenceMajorShapeMotionVectorsINTEL:TR:3:i
5774:SubgroupAvcImeGetStreamoutDualReferenceMajorShapeDistortionsINTEL:TR:3:i
5775:SubgroupAvcImeGetStreamoutDualReferenceMajorShapeReferenceIdsINTEL:TR:3:i
5776:SubgroupAvcImeGetBorderReachedINTEL:TR:2:i
5777:SubgroupAvcImeGetTruncatedSearchIndicationINTEL:TR:1:i
5778:SubgroupAvcImeGetUnidirectionalEarlySearchTerminationINTEL:TR:1:i
5779:SubgroupAvcImeGetWeightingPatternMinimumMotionVectorINTEL:TR:1:i
5780:SubgroupAvcImeGetWeightingPatternMinimumDistortionINTEL:TR:1:i
5781:SubgroupAvcFmeInitializeINTEL:TR:7:i 5782:SubgroupAvcBmeInitializeINTEL:TR:8:i
5783:SubgroupAvcRefConvertToMcePayloadINTEL:TR:1:i
5784:SubgroupAvcRefSetBidirectionalMixDisableINTEL:TR:1:i
5785:SubgroupAvcRefSetBilinearFilterEnableINTEL:TR:1:i
5786:SubgroupAvcRefEvaluateWithSingleReferenceINTEL:TR:3:i
5787:SubgroupAvcRefEvaluateWithDualReferenceINTEL:TR:4:i
5788:SubgroupAvcRefEvaluateWithMultiReferenceINTEL:TR:3:i
5789:SubgroupAvcRefEvaluateWithMultiReferenceInterlacedINTEL:TR:4:i
5790:SubgroupAvcRefConvertToMceResultINTEL:TR:1:i 5791:SubgroupAvcSicInitializeINTEL:TR:1:i
5792:SubgroupAvcSicConfigureSkcINTEL:TR:6:i 5793:SubgroupAvcSicConfigureIpeLumaINTEL:TR:8:i
5794:SubgroupAvcSicConfigureIpeLumaChromaINTEL:TR:11:i
5795:SubgroupAvcSicGetMotionVectorMaskINTEL:TR:2:i
5796:SubgroupAvcSicConvertToMcePayloadINTEL:TR:1:i
5797:SubgroupAvcSicSetIntraLumaShapePenaltyINTEL:TR:2:i
5798:SubgroupAvcSicSetIntraLumaModeCostFunctionINTEL:TR:4:i
5799:SubgroupAvcSicSetIntraChromaModeCostFunctionINTEL:TR:2:i
5800:SubgroupAvcSicSetBilinearFilterEnableINTEL:TR:1:i
5801:SubgroupAvcSicSetSkcForwardTransformEnableINTEL:TR:2:i
5802:SubgroupAvcSicSetBlockBasedRawSkipSadINTEL:TR:2:i 5803:SubgroupAvcSicEvaluateIpeINTEL:TR:2:i
5804:SubgroupAvcSicEvaluateWithSingleReferenceINTEL:TR:3:i
5805:SubgroupAvcSicEvaluateWithDualReferenceINTEL:TR:4:i
5806:SubgroupAvcSicEvaluateWithMultiReferenceINTEL:TR:3:i
5807:SubgroupAvcSicEvaluateWithMultiReferenceInterlacedINTEL:TR:4:i
5808:SubgroupAvcSicConvertToMceResultINTEL:TR:1:i 5809:SubgroupAvcSicGetIpeLumaShapeINTEL:TR:1:i
5810:SubgroupAvcSicGetBestIpeLumaDistortionINTEL:TR:1:i
5811:SubgroupAvcSicGetBestIpeChromaDistortionINTEL:TR:1:i
5812:SubgroupAvcSicGetPackedIpeLumaModesINTEL:TR:1:i 5813:SubgroupAvcSicGetIpeChromaModeINTEL:TR:1:i
5814:SubgroupAvcSicGetPackedSkcLumaCountThresholdINTEL:TR:1:i
5815:SubgroupAvcSicGetPackedSkcLumaSumThresholdINTEL:TR:1:i
5816:SubgroupAvcSicGetInterRawSadsINTEL:TR:1:i 5818:VariableLengthArrayINTEL:TR:1:i
5819:SaveMemoryINTEL:TR:0: 5820:RestoreMemoryINTEL::1:i 5840:ArbitraryFloatSinCosPiALTERA:TR:6:il
5841:ArbitraryFloatCastALTERA:TR:6:il 5842:ArbitraryFloatCastFromIntALTERA:TR:6:il
5843:ArbitraryFloatCastToIntALTERA:TR:6:il 5846:ArbitraryFloatAddALTERA:TR:8:ilil
5847:ArbitraryFloatSubALTERA:TR:8:ilil 5848:ArbitraryFloatMulALTERA:TR:8:ilil
5849:ArbitraryFloatDivALTERA:TR:8:ilil 5850:ArbitraryFloatGTALTERA:TR:4:ilil
5851:ArbitraryFloatGEALTERA:TR:4:ilil 5852:ArbitraryFloatLTALTERA:TR:4:ilil
5853:ArbitraryFloatLEALTERA:TR:4:ilil 5854:ArbitraryFloatEQALTERA:TR:4:ilil
5855:ArbitraryFloatRecipALTERA:TR:6:il 5856:ArbitraryFloatRSqrtALTERA:TR:6:il
5857:ArbitraryFloatCbrtALTERA:TR:6:il 5858:ArbitraryFloatHypotALTERA:TR:8:ilil
5859:ArbitraryFloatSqrtALTERA:TR:6:il 5860:ArbitraryFloatLogINTEL:TR:6:il
5861:ArbitraryFloatLog2INTEL:TR:6:il 5862:ArbitraryFloatLog10INTEL:TR:6:il
5863:ArbitraryFloatLog1pINTEL:TR:6:il 5864:ArbitraryFloatExpINTEL:TR:6:il
5865:ArbitraryFloatExp2INTEL:TR:6:il 5866:ArbitraryFloatExp10INTEL:TR:6:il
5867:ArbitraryFloatExpm1INTEL:TR:6:il 5868:ArbitraryFloatSinINTEL:TR:6:il
5869:ArbitraryFloatCosINTEL:TR:6:il 5870:ArbitraryFloatSinCosINTEL:TR:6:il
5871:ArbitraryFloatSinPiINTEL:TR:6:il 5872:ArbitraryFloatCosPiINTEL:TR:6:il
5873:ArbitraryFloatASinINTEL:TR:6:il 5874:ArbitraryFloatASinPiINTEL:TR:6:il
5875:ArbitraryFloatACosINTEL:TR:6:il 5876:ArbitraryFloatACosPiINTEL:TR:6:il
5877:ArbitraryFloatATanINTEL:TR:6:il 5878:ArbitraryFloatATanPiINTEL:TR:6:il
5879:ArbitraryFloatATan2INTEL:TR:8:ilil 5880:ArbitraryFloatPowINTEL:TR:8:ilil
5881:ArbitraryFloatPowRINTEL:TR:8:ilil 5882:ArbitraryFloatPowNINTEL:TR:8:ilil
5887:LoopControlINTEL::0:l 5911:AliasDomainDeclINTEL:R:0:i 5912:AliasScopeDeclINTEL:R:1:i
5913:AliasScopeListDeclINTEL:R:0:i 5923:FixedSqrtALTERA:TR:6:il 5924:FixedRecipALTERA:TR:6:il
5925:FixedRsqrtALTERA:TR:6:il 5926:FixedSinALTERA:TR:6:il 5927:FixedCosALTERA:TR:6:il
5928:FixedSinCosALTERA:TR:6:il 5929:FixedSinPiALTERA:TR:6:il 5930:FixedCosPiALTERA:TR:6:il
5931:FixedSinCosPiALTERA:TR:6:il 5932:FixedLogALTERA:TR:6:il 5933:FixedExpALTERA:TR:6:il
5934:PtrCastToCrossWorkgroupALTERA:TR:1:i 5938:CrossWorkgroupCastToPtrALTERA:TR:1:i
5946:ReadPipeBlockingALTERA:TR:2:i 5947:WritePipeBlockingALTERA:TR:2:i 5949:FPGARegALTERA:TR:1:i
6016:RayQueryGetRayTMinKHR:TR:1:i 6017:RayQueryGetRayFlagsKHR:TR:1:i
6018:RayQueryGetIntersectionTKHR:TR:2:i 6019:RayQueryGetIntersectionInstanceCustomIndexKHR:TR:2:i
6020:RayQueryGetIntersectionInstanceIdKHR:TR:2:i
6021:RayQueryGetIntersectionInstanceShaderBindingTableRecordOffsetKHR:TR:2:i
6022:RayQueryGetIntersectionGeometryIndexKHR:TR:2:i
6023:RayQueryGetIntersectionPrimitiveIndexKHR:TR:2:i
6024:RayQueryGetIntersectionBarycentricsKHR:TR:2:i 6025:RayQueryGetIntersectionFrontFaceKHR:TR:2:i
6026:RayQueryGetIntersectionCandidateAABBOpaqueKHR:TR:1:i
6027:RayQueryGetIntersectionObjectRayDirectionKHR:TR:2:i
6028:RayQueryGetIntersectionObjectRayOriginKHR:TR:2:i 6029:RayQueryGetWorldRayDirectionKHR:TR:1:i
6030:RayQueryGetWorldRayOriginKHR:TR:1:i 6031:RayQueryGetIntersectionObjectToWorldKHR:TR:2:i
6032:RayQueryGetIntersectionWorldToObjectKHR:TR:2:i 6035:AtomicFAddEXT:TR:4:i
6086:TypeBufferSurfaceINTEL:R:1:l 6090:TypeStructContinuedINTEL::0:i
6091:ConstantCompositeContinuedINTEL::0:i 6092:SpecConstantCompositeContinuedINTEL::0:i
6096:CompositeConstructContinuedINTEL:TR:0:i 6116:ConvertFToBF16INTEL:TR:1:i
6117:ConvertBF16ToFINTEL:TR:1:i 6142:ControlBarrierArriveINTEL::3:i
6143:ControlBarrierWaitINTEL::3:i 6145:ArithmeticFenceEXT:TR:1:i
6163:TaskSequenceCreateALTERA:TR:5:il 6164:TaskSequenceAsyncALTERA::1:i
6165:TaskSequenceGetALTERA:TR:1:i 6166:TaskSequenceReleaseALTERA::1:i
6199:TypeTaskSequenceALTERA:R:0: 6221:SubgroupBlockPrefetchINTEL::2:iil
6231:Subgroup2DBlockLoadINTEL::10:i 6232:Subgroup2DBlockLoadTransformINTEL::10:i
6233:Subgroup2DBlockLoadTransposeINTEL::10:i 6234:Subgroup2DBlockPrefetchINTEL::9:i
6235:Subgroup2DBlockStoreINTEL::10:i 6237:SubgroupMatrixMultiplyAccumulateINTEL:TR:4:iiiil
6242:BitwiseFunctionINTEL:TR:4:i 6244:UntypedVariableLengthArrayINTEL:TR:2:i
6248:ConditionalExtensionINTEL::2:il 6249:ConditionalEntryPointINTEL::4:ilili
6250:ConditionalCapabilityINTEL::2:il 6251:SpecConstantTargetINTEL:TR:1:l
6252:SpecConstantArchitectureINTEL:TR:4:l 6253:SpecConstantCapabilitiesINTEL:TR:0:l
6254:ConditionalCopyObjectINTEL:TR:0:i 6401:GroupIMulKHR:TR:3:ili 6402:GroupFMulKHR:TR:3:ili
6403:GroupBitwiseAndKHR:TR:3:ili 6404:GroupBitwiseOrKHR:TR:3:ili 6405:GroupBitwiseXorKHR:TR:3:ili
6406:GroupLogicalAndKHR:TR:3:ili 6407:GroupLogicalOrKHR:TR:3:ili 6408:GroupLogicalXorKHR:TR:3:ili
6426:RoundFToTF32INTEL:TR:1:i 6428:MaskedGatherINTEL:TR:4:ili 6429:MaskedScatterINTEL::4:iili
6529:ConvertHandleToImageINTEL:TR:1:i 6530:ConvertHandleToSamplerINTEL:TR:1:i
6531:ConvertHandleToSampledImageINTEL:TR:1:i 6916:FDot2MixAcc32VALVE:TR:3:i
6917:FDot2MixAcc16VALVE:TR:3:i 6918:FDot4MixAcc32VALVE:TR:3:i
"""

EXECUTION_MODELS: Final = """
0:Vertex 1:TessellationControl 2:TessellationEvaluation 3:Geometry 4:Fragment 5:GLCompute 6:Kernel
5267:TaskNV 5268:MeshNV 5313:RayGenerationKHR 5314:IntersectionKHR 5315:AnyHitKHR 5316:ClosestHitKHR
5317:MissKHR 5318:CallableKHR 5364:TaskEXT 5365:MeshEXT
"""

EXECUTION_MODES: Final = """
0:Invocations 1:SpacingEqual 2:SpacingFractionalEven 3:SpacingFractionalOdd 4:VertexOrderCw
5:VertexOrderCcw 6:PixelCenterInteger 7:OriginUpperLeft 8:OriginLowerLeft 9:EarlyFragmentTests
10:PointMode 11:Xfb 12:DepthReplacing 14:DepthGreater 15:DepthLess 16:DepthUnchanged 17:LocalSize
18:LocalSizeHint 19:InputPoints 20:InputLines 21:InputLinesAdjacency 22:Triangles
23:InputTrianglesAdjacency 24:Quads 25:Isolines 26:OutputVertices 27:OutputPoints 28:OutputLineStrip
29:OutputTriangleStrip 30:VecTypeHint 31:ContractionOff 33:Initializer 34:Finalizer 35:SubgroupSize
36:SubgroupsPerWorkgroup 37:SubgroupsPerWorkgroupId 38:LocalSizeId 39:LocalSizeHintId
4169:NonCoherentColorAttachmentReadEXT 4170:NonCoherentDepthAttachmentReadEXT
4171:NonCoherentStencilAttachmentReadEXT 4421:SubgroupUniformControlFlowKHR 4446:PostDepthCoverage
4459:DenormPreserve 4460:DenormFlushToZero 4461:SignedZeroInfNanPreserve 4462:RoundingModeRTE
4463:RoundingModeRTZ 4489:NonCoherentTileAttachmentReadQCOM 4490:TileShadingRateQCOM
5017:EarlyAndLateFragmentTestsAMD 5027:StencilRefReplacingEXT 5069:CoalescingAMDX
5070:IsApiEntryAMDX 5071:MaxNodeRecursionAMDX 5072:StaticNumWorkgroupsAMDX 5073:ShaderIndexAMDX
5077:MaxNumWorkgroupsAMDX 5079:StencilRefUnchangedFrontAMD 5080:StencilRefGreaterFrontAMD
5081:StencilRefLessFrontAMD 5082:StencilRefUnchangedBackAMD 5083:StencilRefGreaterBackAMD
5084:StencilRefLessBackAMD 5088:QuadDerivativesKHR 5089:RequireFullQuadsKHR 5102:SharesInputWithAMDX
5157:ArithmeticPoisonKHR 5269:OutputLinesEXT 5270:OutputPrimitivesEXT 5289:DerivativeGroupQuadsKHR
5290:DerivativeGroupLinearKHR 5298:OutputTrianglesEXT 5366:PixelInterlockOrderedEXT
5367:PixelInterlockUnorderedEXT 5368:SampleInterlockOrderedEXT 5369:SampleInterlockUnorderedEXT
5370:ShadingRateInterlockOrderedEXT 5371:ShadingRateInterlockUnorderedEXT
5427:Shader64BitIndexingEXT 5618:SharedLocalMemorySizeINTEL 5620:RoundingModeRTPINTEL
5621:RoundingModeRTNINTEL 5622:FloatingPointModeALTINTEL 5623:FloatingPointModeIEEEINTEL
5893:MaxWorkgroupSizeINTEL 5894:MaxWorkDimINTEL 5895:NoGlobalOffsetINTEL 5896:NumSIMDWorkitemsINTEL
5903:SchedulerTargetFmaxMhzINTEL 6023:MaximallyReconvergesKHR 6028:FPFastMathDefault
6154:StreamingInterfaceINTEL 6160:RegisterMapInterfaceINTEL 6417:NamedBarrierCountINTEL
6461:MaximumRegistersINTEL 6462:MaximumRegistersIdINTEL 6463:NamedMaximumRegistersINTEL
"""

STORAGE_CLASSES: Final = """
0:UniformConstant 1:Input 2:Uniform 3:Output 4:Workgroup 5:CrossWorkgroup 6:Private 7:Function
8:Generic 9:PushConstant 10:AtomicCounter 11:Image 12:StorageBuffer 4172:TileImageEXT
4491:TileAttachmentQCOM 5068:NodePayloadAMDX 5328:CallableDataKHR 5329:IncomingCallableDataKHR
5338:RayPayloadKHR 5339:HitAttributeKHR 5342:IncomingRayPayloadKHR 5343:ShaderRecordBufferKHR
5349:PhysicalStorageBuffer 5385:HitObjectAttributeNV 5402:TaskPayloadWorkgroupEXT
5411:HitObjectAttributeEXT 5605:CodeSectionINTEL 5936:DeviceOnlyALTERA 5937:HostOnlyALTERA
"""

DIMENSIONS: Final = """
0:1D 1:2D 2:3D 3:Cube 4:Rect 5:Buffer 6:SubpassData 4173:TileImageDataEXT
"""

IMAGE_FORMATS: Final = """
0:Unknown 1:Rgba32f 2:Rgba16f 3:R32f 4:Rgba8 5:Rgba8Snorm 6:Rg32f 7:Rg16f 8:R11fG11fB10f 9:R16f
10:Rgba16 11:Rgb10A2 12:Rg16 13:Rg8 14:R16 15:R8 16:Rgba16Snorm 17:Rg16Snorm 18:Rg8Snorm 19:R16Snorm
20:R8Snorm 21:Rgba32i 22:Rgba16i 23:Rgba8i 24:R32i 25:Rg32i 26:Rg16i 27:Rg8i 28:R16i 29:R8i
30:Rgba32ui 31:Rgba16ui 32:Rgba8ui 33:R32ui 34:Rgb10a2ui 35:Rg32ui 36:Rg16ui 37:Rg8ui 38:R16ui
39:R8ui 40:R64ui 41:R64i
"""

IMAGE_OPERANDS: Final = """
0:None 1:Bias 2:Lod 4:Grad 8:ConstOffset 16:Offset 32:ConstOffsets 64:Sample 128:MinLod
256:MakeTexelAvailable 512:MakeTexelVisible 1024:NonPrivateTexel 2048:VolatileTexel 4096:SignExtend
8192:ZeroExtend 16384:Nontemporal 65536:Offsets
"""

DECORATIONS: Final = """
0:RelaxedPrecision 1:SpecId 2:Block 3:BufferBlock 4:RowMajor 5:ColMajor 6:ArrayStride 7:MatrixStride
8:GLSLShared 9:GLSLPacked 10:CPacked 11:BuiltIn 13:NoPerspective 14:Flat 15:Patch 16:Centroid
17:Sample 18:Invariant 19:Restrict 20:Aliased 21:Volatile 22:Constant 23:Coherent 24:NonWritable
25:NonReadable 26:Uniform 27:UniformId 28:SaturatedConversion 29:Stream 30:Location 31:Component
32:Index 33:Binding 34:DescriptorSet 35:Offset 36:XfbBuffer 37:XfbStride 38:FuncParamAttr
39:FPRoundingMode 40:FPFastMathMode 41:LinkageAttributes 42:NoContraction 43:InputAttachmentIndex
44:Alignment 45:MaxByteOffset 46:AlignmentId 47:MaxByteOffsetId
4216:SaturatedToLargestFloat8NormalConversionEXT 4469:NoSignedWrap 4470:NoUnsignedWrap
4487:WeightTextureQCOM 4488:BlockMatchTextureQCOM 4499:BlockMatchSamplerQCOM 4999:ExplicitInterpAMD
5019:NodeSharesPayloadLimitsWithAMDX 5020:NodeMaxPayloadsAMDX 5078:TrackFinishWritingAMDX
5091:PayloadNodeNameAMDX 5098:PayloadNodeBaseIndexAMDX 5099:PayloadNodeSparseArrayAMDX
5100:PayloadNodeArraySizeAMDX 5105:PayloadDispatchIndirectAMDX 5124:ArrayStrideIdEXT
5125:OffsetIdEXT 5145:UTFEncodedKHR 5248:OverrideCoverageNV 5250:PassthroughNV
5252:ViewportRelativeNV 5256:SecondaryViewportRelativeNV 5271:PerPrimitiveEXT 5272:PerViewNV
5273:PerTaskNV 5285:PerVertexKHR 5300:NonUniform 5355:RestrictPointer 5356:AliasedPointer
5358:MemberOffsetNV 5386:HitObjectShaderRecordBufferNV 5389:HitObjectShaderRecordBufferEXT
5397:BankNV 5398:BindlessSamplerNV 5399:BindlessImageNV 5400:BoundSamplerNV 5401:BoundImageNV
5599:SIMTCallINTEL 5602:ReferencedIndirectlyINTEL 5607:ClobberINTEL 5608:SideEffectsINTEL
5624:VectorComputeVariableINTEL 5625:FuncParamIOKindINTEL 5626:VectorComputeFunctionINTEL
5627:StackCallINTEL 5628:GlobalVariableOffsetINTEL 5634:CounterBuffer 5635:UserSemantic
5636:UserTypeGOOGLE 5822:FunctionRoundingModeINTEL 5823:FunctionDenormModeINTEL 5825:RegisterALTERA
5826:MemoryALTERA 5827:NumbanksALTERA 5828:BankwidthALTERA 5829:MaxPrivateCopiesALTERA
5830:SinglepumpALTERA 5831:DoublepumpALTERA 5832:MaxReplicatesALTERA 5833:SimpleDualPortALTERA
5834:MergeALTERA 5835:BankBitsALTERA 5836:ForcePow2DepthALTERA 5883:StridesizeALTERA
5884:WordsizeALTERA 5885:TrueDualPortALTERA 5899:BurstCoalesceALTERA 5900:CacheSizeALTERA
5901:DontStaticallyCoalesceALTERA 5902:PrefetchALTERA 5905:StallEnableALTERA
5907:FuseLoopsInFunctionALTERA 5909:MathOpDSPModeALTERA 5914:AliasScopeINTEL 5915:NoAliasINTEL
5917:InitiationIntervalALTERA 5918:MaxConcurrencyALTERA 5919:PipelineEnableALTERA
5921:BufferLocationALTERA 5944:IOPipeStorageALTERA 6080:FunctionFloatingPointModeINTEL
6085:SingleElementVectorINTEL 6087:VectorComputeCallableFunctionINTEL 6140:MediaBlockIOINTEL
6151:StallFreeALTERA 6170:FPMaxErrorDecorationINTEL 6172:LatencyControlLabelALTERA
6173:LatencyControlConstraintALTERA 6175:ConduitKernelArgumentALTERA
6176:RegisterMapKernelArgumentALTERA 6177:MMHostInterfaceAddressWidthALTERA
6178:MMHostInterfaceDataWidthALTERA 6179:MMHostInterfaceLatencyALTERA
6180:MMHostInterfaceReadWriteModeALTERA 6181:MMHostInterfaceMaxBurstALTERA
6182:MMHostInterfaceWaitRequestALTERA 6183:StableKernelArgumentALTERA 6188:HostAccessINTEL
6190:InitModeALTERA 6191:ImplementInRegisterMapALTERA 6247:ConditionalINTEL
6442:CacheControlLoadINTEL 6443:CacheControlStoreINTEL
"""

BUILT_INS: Final = """
0:Position 1:PointSize 3:ClipDistance 4:CullDistance 5:VertexId 6:InstanceId 7:PrimitiveId
8:InvocationId 9:Layer 10:ViewportIndex 11:TessLevelOuter 12:TessLevelInner 13:TessCoord
14:PatchVertices 15:FragCoord 16:PointCoord 17:FrontFacing 18:SampleId 19:SamplePosition
20:SampleMask 22:FragDepth 23:HelperInvocation 24:NumWorkgroups 25:WorkgroupSize 26:WorkgroupId
27:LocalInvocationId 28:GlobalInvocationId 29:LocalInvocationIndex 30:WorkDim 31:GlobalSize
32:EnqueuedWorkgroupSize 33:GlobalOffset 34:GlobalLinearId 36:SubgroupSize 37:SubgroupMaxSize
38:NumSubgroups 39:NumEnqueuedSubgroups 40:SubgroupId 41:SubgroupLocalInvocationId 42:VertexIndex
43:InstanceIndex 4160:CoreIDARM 4161:CoreCountARM 4162:CoreMaxIDARM 4163:WarpIDARM 4164:WarpMaxIDARM
4416:SubgroupEqMask 4417:SubgroupGeMask 4418:SubgroupGtMask 4419:SubgroupLeMask 4420:SubgroupLtMask
4424:BaseVertex 4425:BaseInstance 4426:DrawIndex 4432:PrimitiveShadingRateKHR 4438:DeviceIndex
4440:ViewIndex 4444:ShadingRateKHR 4492:TileOffsetQCOM 4493:TileDimensionQCOM 4494:TileApronSizeQCOM
4992:BaryCoordNoPerspAMD 4993:BaryCoordNoPerspCentroidAMD 4994:BaryCoordNoPerspSampleAMD
4995:BaryCoordSmoothAMD 4996:BaryCoordSmoothCentroidAMD 4997:BaryCoordSmoothSampleAMD
4998:BaryCoordPullModelAMD 5014:FragStencilRefEXT 5021:RemainingRecursionLevelsAMDX
5073:ShaderIndexAMDX 5122:SamplerHeapEXT 5123:ResourceHeapEXT 5253:ViewportMaskNV
5257:SecondaryPositionNV 5258:SecondaryViewportMaskNV 5261:PositionPerViewNV
5262:ViewportMaskPerViewNV 5264:FullyCoveredEXT 5274:TaskCountNV 5275:PrimitiveCountNV
5276:PrimitiveIndicesNV 5277:ClipDistancePerViewNV 5278:CullDistancePerViewNV 5279:LayerPerViewNV
5280:MeshViewCountNV 5281:MeshViewIndicesNV 5286:BaryCoordKHR 5287:BaryCoordNoPerspKHR
5292:FragSizeEXT 5293:FragInvocationCountEXT 5294:PrimitivePointIndicesEXT
5295:PrimitiveLineIndicesEXT 5296:PrimitiveTriangleIndicesEXT 5299:CullPrimitiveEXT 5319:LaunchIdKHR
5320:LaunchSizeKHR 5321:WorldRayOriginKHR 5322:WorldRayDirectionKHR 5323:ObjectRayOriginKHR
5324:ObjectRayDirectionKHR 5325:RayTminKHR 5326:RayTmaxKHR 5327:InstanceCustomIndexKHR
5330:ObjectToWorldKHR 5331:WorldToObjectKHR 5332:HitTNV 5333:HitKindKHR 5334:CurrentRayTimeNV
5335:HitTriangleVertexPositionsKHR 5337:HitMicroTriangleVertexPositionsNV
5344:HitMicroTriangleVertexBarycentricsNV 5351:IncomingRayFlagsKHR 5352:RayGeometryIndexKHR
5359:HitIsSphereNV 5360:HitIsLSSNV 5361:HitSpherePositionNV 5374:WarpsPerSMNV 5375:SMCountNV
5376:WarpIDNV 5377:SMIDNV 5396:HitLSSPositionsNV 5405:HitKindFrontFacingMicroTriangleNV
5406:HitKindBackFacingMicroTriangleNV 5420:HitSphereRadiusNV 5421:HitLSSRadiiNV 5436:ClusterIDNV
6021:CullMaskKHR
"""

GROUP_OPERATIONS: Final = """
0:Reduce 1:InclusiveScan 2:ExclusiveScan 3:ClusteredReduce 6:PartitionedReduceEXT
7:PartitionedInclusiveScanEXT 8:PartitionedExclusiveScanEXT
"""

GLSL_STD_450: Final = """
1:Round 2:RoundEven 3:Trunc 4:FAbs 5:SAbs 6:FSign 7:SSign 8:Floor 9:Ceil 10:Fract 11:Radians
12:Degrees 13:Sin 14:Cos 15:Tan 16:Asin 17:Acos 18:Atan 19:Sinh 20:Cosh 21:Tanh 22:Asinh 23:Acosh
24:Atanh 25:Atan2 26:Pow 27:Exp 28:Log 29:Exp2 30:Log2 31:Sqrt 32:InverseSqrt 33:Determinant
34:MatrixInverse 35:Modf 36:ModfStruct 37:FMin 38:UMin 39:SMin 40:FMax 41:UMax 42:SMax 43:FClamp
44:UClamp 45:SClamp 46:FMix 47:IMix 48:Step 49:SmoothStep 50:Fma 51:Frexp 52:FrexpStruct 53:Ldexp
54:PackSnorm4x8 55:PackUnorm4x8 56:PackSnorm2x16 57:PackUnorm2x16 58:PackHalf2x16 59:PackDouble2x32
60:UnpackSnorm2x16 61:UnpackUnorm2x16 62:UnpackHalf2x16 63:UnpackSnorm4x8 64:UnpackUnorm4x8
65:UnpackDouble2x32 66:Length 67:Distance 68:Cross 69:Normalize 70:FaceForward 71:Reflect 72:Refract
73:FindILsb 74:FindSMsb 75:FindUMsb 76:InterpolateAtCentroid 77:InterpolateAtSample
78:InterpolateAtOffset 79:NMin 80:NMax 81:NClamp
"""

AMD_TRINARY_MINMAX: Final = """
1:FMin3AMD 2:UMin3AMD 3:SMin3AMD 4:FMax3AMD 5:UMax3AMD 6:SMax3AMD 7:FMid3AMD 8:UMid3AMD 9:SMid3AMD
"""

AMD_GCN_SHADER: Final = """
1:CubeFaceIndexAMD 2:CubeFaceCoordAMD 3:TimeAMD
"""

AMD_BALLOT: Final = """
1:SwizzleInvocationsAMD 2:SwizzleInvocationsMaskedAMD 3:WriteInvocationAMD 4:MbcntAMD
"""

AMD_VERTEX_PARAMETER: Final = """
1:InterpolateAtVertexAMD
"""

DEBUG_INFO: Final = """
0:DebugInfoNone 1:DebugCompilationUnit 2:DebugTypeBasic 3:DebugTypePointer 4:DebugTypeQualifier
5:DebugTypeArray 6:DebugTypeVector 7:DebugTypedef 8:DebugTypeFunction 9:DebugTypeEnum
10:DebugTypeComposite 11:DebugTypeMember 12:DebugTypeInheritance 13:DebugTypePtrToMember
14:DebugTypeTemplate 15:DebugTypeTemplateParameter 16:DebugTypeTemplateTemplateParameter
17:DebugTypeTemplateParameterPack 18:DebugGlobalVariable 19:DebugFunctionDeclaration
20:DebugFunction 21:DebugLexicalBlock 22:DebugLexicalBlockDiscriminator 23:DebugScope
24:DebugNoScope 25:DebugInlinedAt 26:DebugLocalVariable 27:DebugInlinedVariable 28:DebugDeclare
29:DebugValue 30:DebugOperation 31:DebugExpression 32:DebugMacroDef 33:DebugMacroUndef
34:DebugImportedEntity 35:DebugSource 101:DebugFunctionDefinition 102:DebugSourceContinued
103:DebugLine 104:DebugNoLine 105:DebugBuildIdentifier 106:DebugStoragePath 107:DebugEntryPoint
108:DebugTypeMatrix
"""
