from spirv import assembled
from transforming import assert_transforms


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
