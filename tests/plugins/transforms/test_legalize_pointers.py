from spirv import assembled
from transforming import assert_transforms


def test_a_function_is_copied_for_the_variable_that_it_is_given():
    source = """
        OpCapability Shader
        OpCapability VariablePointers
        OpMemoryModel Logical GLSL450
        OpEntryPoint GLCompute %main "main"
        OpExecutionMode %main LocalSize 1 1 1
        OpName %set "set"
        OpName %n "n"
        %void = OpTypeVoid
        %function = OpTypeFunction %void
        %uint = OpTypeInt 32 0
        %one = OpConstant %uint 1
        %pointer = OpTypePointer Workgroup %uint
        %setter = OpTypeFunction %void %pointer
        %n = OpVariable %pointer Workgroup
        %set = OpFunction %void None %setter
        %p = OpFunctionParameter %pointer
        %body = OpLabel
        OpStore %p %one
        OpReturn
        OpFunctionEnd
        %main = OpFunction %void None %function
        %start = OpLabel
        %call = OpFunctionCall %void %set %n
        OpReturn
        OpFunctionEnd"""
    expected = """
        var<workgroup> n: u32

        fn set() {
          n = 1u
        }

        @compute @workgroup_size(1u, 1u, 1u)
        fn main() {
          set()
        }"""
    assert_transforms("legalize_pointers", assembled(source), expected, target="wgsl")
