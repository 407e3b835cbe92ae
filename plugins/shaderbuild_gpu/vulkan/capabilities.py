"""What a device must have enabled for each SPIR-V capability and extension.

The Vulkan specification's appendix "Vulkan Environment for SPIR-V" has these rules. A need is the
name of a feature or of an extension, or several with " or " between them. What is not listed here
is never run.
"""

from __future__ import annotations

SUBGROUP_FEATURES = tuple(
    f"subgroup {name}"
    for name in (
        *("basic", "vote", "arithmetic", "ballot"),
        *("shuffle", "relative shuffle", "clustered", "quad"),
    )
)
"""In the order of both VkSubgroupFeatureFlagBits and SPIR-V's capabilities."""

FLOAT_CONTROLS = (
    *("DenormPreserve", "DenormFlushToZero", "SignedZeroInfNanPreserve"),
    *("RoundingModeRTE", "RoundingModeRTZ"),
)
"""In the order of both the execution modes and the capabilities."""

_ATOMICS = {
    12: "Int64Atomics",
    5612: "Float32AtomicMinMax",
    5613: "Float64AtomicMinMax",
    5616: "Float16AtomicMinMax",
    6033: "Float32AtomicAdd",
    6034: "Float64AtomicAdd",
    6095: "Float16AtomicAdd",
}
_ARRAYS = ("UniformBuffer", "SampledImage", "StorageBuffer", "StorageImage")
_LATER_ARRAYS = ("InputAttachment", "UniformTexelBuffer", "StorageTexelBuffer")

CAPABILITIES = {
    # Every device with Vulkan 1.2 has these.
    **dict.fromkeys((0, 1, 40, 43, 44, 46, 47, 49, 50, 51, 4437, 5301), ""),
    # Which of these features it takes depends on the instructions.
    **{
        number: " or ".join(f"shader{memory}{use}" for memory in ("Buffer", "Shared"))
        for number, use in _ATOMICS.items()
    },
    **{
        number: " or ".join(f"shader{mode}Float{bits}" for bits in (16, 32, 64))
        for number, mode in enumerate(FLOAT_CONTROLS, 4464)
    },
    2: "geometryShader",
    3: "tessellationShader",
    9: "shaderFloat16",
    10: "shaderFloat64",
    11: "shaderInt64",
    22: "shaderInt16",
    25: "shaderImageGatherExtended",
    27: "shaderStorageImageMultisample",
    **{n: f"shader{kind}ArrayDynamicIndexing" for n, kind in enumerate(_ARRAYS, 28)},
    32: "shaderClipDistance",
    33: "shaderCullDistance",
    34: "imageCubeArray",
    35: "sampleRateShading",
    39: "shaderInt8",
    41: "shaderResourceResidency",
    42: "shaderResourceMinLod",
    45: "imageCubeArray",
    48: "shaderStorageImageMultisample",
    52: "sampleRateShading",
    53: "transformFeedback",
    55: "shaderStorageImageReadWithoutFormat",
    56: "shaderStorageImageWriteWithoutFormat",
    57: "multiViewport",
    **dict(enumerate(SUBGROUP_FEATURES, 61)),
    69: "shaderOutputLayer",
    70: "shaderOutputViewportIndex",
    4422: "primitiveFragmentShadingRate",
    4423: "VK_EXT_shader_subgroup_ballot",
    4427: "shaderDrawParameters",
    4428: "workgroupMemoryExplicitLayout",
    4429: "workgroupMemoryExplicitLayout8BitAccess",
    4430: "workgroupMemoryExplicitLayout16BitAccess",
    4431: "VK_EXT_shader_subgroup_vote",
    4433: "storageBuffer16BitAccess",
    4434: "uniformAndStorageBuffer16BitAccess",
    4435: "storagePushConstant16",
    4436: "storageInputOutput16",
    4439: "multiview",
    4441: "variablePointersStorageBuffer",
    4442: "variablePointers",
    4447: "VK_EXT_post_depth_coverage",
    4448: "storageBuffer8BitAccess",
    4449: "uniformAndStorageBuffer8BitAccess",
    4450: "storagePushConstant8",
    5009: "VK_AMD_texture_gather_bias_lod",
    5010: "VK_AMD_shader_fragment_mask",
    5013: "VK_EXT_shader_stencil_export",
    5015: "VK_AMD_shader_image_load_store_lod",
    5016: "shaderImageInt64Atomics",
    5055: "VK_KHR_shader_clock",
    5087: "shaderQuadControl",
    5254: "VK_EXT_shader_viewport_index_layer",
    5284: "fragmentShaderBarycentric",
    5288: "computeDerivativeGroupQuads",
    5297: "VK_NV_shader_subgroup_partitioned",
    5302: "runtimeDescriptorArray",
    **{n: f"shader{kind}ArrayDynamicIndexing" for n, kind in enumerate(_LATER_ARRAYS, 5303)},
    **{
        n: f"shader{kind}ArrayNonUniformIndexing"
        for n, kind in enumerate((*_ARRAYS, *_LATER_ARRAYS), 5306)
    },
    5345: "vulkanMemoryModel",
    5346: "vulkanMemoryModelDeviceScope",
    5350: "computeDerivativeGroupLinear",
    5363: "fragmentShaderSampleInterlock",
    5372: "fragmentShaderShadingRateInterlock",
    5373: "shaderSMBuiltins",
    5378: "fragmentShaderPixelInterlock",
    5379: "shaderDemoteToHelperInvocation",
    5629: "shaderExpectAssume",
    **dict.fromkeys(range(6016, 6020), "shaderIntegerDotProduct"),
    6024: "shaderReplicatedComposites",
    6026: "shaderSubgroupRotate",
    6029: "shaderFloatControls2",
}

NEVER_ENABLED = {
    4472: "RayQueryKHR",
    4479: "RayTracingKHR",
    5265: "FragmentFullyCoveredEXT",
    5283: "MeshShadingEXT",
    5291: "FragmentDensityEXT",
    5347: "PhysicalStorageBufferAddresses",
    6022: "CooperativeMatrixKHR",
}
"""The names of some others. A job has no scene to trace, and cannot give a buffer's address."""

_IN_CORE = """KHR_16bit_storage KHR_8bit_storage KHR_device_group KHR_float_controls KHR_multiview
    KHR_shader_draw_parameters KHR_storage_buffer_storage_class KHR_variable_pointers
    KHR_vulkan_memory_model KHR_physical_storage_buffer EXT_descriptor_indexing
    EXT_shader_viewport_index_layer"""
_NAMESAKES = """AMD_gcn_shader AMD_gpu_shader_half_float AMD_gpu_shader_int16 AMD_shader_ballot
    AMD_shader_explicit_vertex_parameter AMD_shader_fragment_mask AMD_shader_image_load_store_lod
    AMD_shader_trinary_minmax AMD_texture_gather_bias_lod EXT_fragment_shader_interlock
    EXT_shader_stencil_export GOOGLE_decorate_string GOOGLE_hlsl_functionality1 GOOGLE_user_type
    KHR_compute_shader_derivatives KHR_fragment_shader_barycentric KHR_fragment_shading_rate
    KHR_shader_clock KHR_workgroup_memory_explicit_layout NV_compute_shader_derivatives
    NV_fragment_shader_barycentric NV_shader_sm_builtins NV_shader_subgroup_partitioned"""

EXTENSIONS = {
    **{f"SPV_{name}": "" for name in _IN_CORE.split()},
    **{f"SPV_{name}": f"VK_{name}" for name in _NAMESAKES.split()},
    "SPV_AMD_shader_early_and_late_fragment_tests": "shaderEarlyAndLateFragmentTests",
    "SPV_EXT_demote_to_helper_invocation": "shaderDemoteToHelperInvocation",
    "SPV_EXT_replicated_composites": "shaderReplicatedComposites",
    "SPV_EXT_shader_atomic_float16_add": "VK_EXT_shader_atomic_float2",
    "SPV_EXT_shader_atomic_float_add": "VK_EXT_shader_atomic_float",
    "SPV_EXT_shader_atomic_float_min_max": "VK_EXT_shader_atomic_float2",
    "SPV_EXT_shader_image_int64": "shaderImageInt64Atomics",
    "SPV_KHR_expect_assume": "shaderExpectAssume",
    "SPV_KHR_float_controls2": "shaderFloatControls2",
    "SPV_KHR_integer_dot_product": "shaderIntegerDotProduct",
    "SPV_KHR_maximal_reconvergence": "shaderMaximalReconvergence",
    "SPV_KHR_non_semantic_info": "VK_KHR_shader_non_semantic_info",
    "SPV_KHR_post_depth_coverage": "VK_EXT_post_depth_coverage",
    "SPV_KHR_quad_control": "shaderQuadControl",
    "SPV_KHR_relaxed_extended_instruction": "shaderRelaxedExtendedInstruction",
    "SPV_KHR_shader_ballot": "VK_EXT_shader_subgroup_ballot",
    "SPV_KHR_subgroup_rotate": "shaderSubgroupRotate",
    "SPV_KHR_subgroup_uniform_control_flow": "shaderSubgroupUniformControlFlow",
    "SPV_KHR_subgroup_vote": "VK_EXT_shader_subgroup_vote",
    "SPV_KHR_terminate_invocation": "shaderTerminateInvocation",
}
