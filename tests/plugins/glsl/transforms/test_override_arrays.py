from shaderbuild import ir
from spirv import assembled
from transforming import assert_transforms, transformed


def test_an_array_of_open_length_is_copied_by_a_loop():
    source = """
        OpCapability Shader
        OpMemoryModel Logical GLSL450
        OpEntryPoint GLCompute %main "main"
        OpExecutionMode %main LocalSize 1 1 1
        OpName %N "N"
        OpName %a "a"
        OpName %b "b"
        OpDecorate %N SpecId 0
        %void = OpTypeVoid
        %function = OpTypeFunction %void
        %uint = OpTypeInt 32 0
        %N = OpSpecConstant %uint 2
        %array = OpTypeArray %uint %N
        %pointer = OpTypePointer Private %array
        %a = OpVariable %pointer Private
        %b = OpVariable %pointer Private
        %main = OpFunction %void None %function
        %start = OpLabel
        %whole = OpLoad %array %a
        OpStore %b %whole
        OpReturn
        OpFunctionEnd"""
    expected = """
        fn main() {
          loop {
            setup {
              var i: u32 = 0u
            }
            while i < N
            b[i] = a[i]
            continuing {
              i = i + 1u
            }
          }
        }"""
    options = {"keep_overrides": True, "vulkan": True}
    assert_transforms(
        "glsl_override_arrays",
        assembled(source),
        expected,
        function="main",
        target="glsl",
        options=options,
    )


def test_the_copy_cannot_change_the_index_of_its_source():
    source = """
        OpCapability Shader
        OpMemoryModel Logical GLSL450
        OpEntryPoint GLCompute %main "main"
        OpExecutionMode %main LocalSize 1 1 1
        OpName %rows "rows"
        OpName %row "row"
        OpDecorate %N SpecId 0
        %void = OpTypeVoid
        %function = OpTypeFunction %void
        %uint = OpTypeInt 32 0
        %zero = OpConstant %uint 0
        %two = OpConstant %uint 2
        %N = OpSpecConstant %uint 2
        %array = OpTypeArray %uint %N
        %arrays = OpTypeArray %array %two
        %to_uint = OpTypePointer Private %uint
        %to_array = OpTypePointer Private %array
        %to_arrays = OpTypePointer Private %arrays
        %rows = OpVariable %to_arrays Private
        %row = OpVariable %to_array Private
        %main = OpFunction %void None %function
        %start = OpLabel
        %first = OpAccessChain %to_uint %row %zero
        %index = OpLoad %uint %first
        %chosen = OpAccessChain %to_array %rows %index
        %whole = OpLoad %array %chosen
        OpStore %row %whole
        OpReturn
        OpFunctionEnd"""
    options = {"keep_overrides": True, "vulkan": True}
    module = transformed("glsl_override_arrays", assembled(source), target="glsl", options=options)
    assert "let index = row[0u]" in ir.to_text(module)
    assert "row[i] = rows[index][i]" in ir.to_text(module)
