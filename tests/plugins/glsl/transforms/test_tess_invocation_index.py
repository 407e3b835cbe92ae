from spirv import assembled
from transforming import assert_transforms


def test_a_copy_of_the_index_becomes_the_bare_built_in():
    source = """
        OpCapability Tessellation
        OpMemoryModel Logical GLSL450
        OpEntryPoint TessellationControl %main "main" %id %ids
        OpExecutionMode %main OutputVertices 3
        OpName %ids "ids"
        OpDecorate %id BuiltIn InvocationId
        OpDecorate %ids Location 0
        %void = OpTypeVoid
        %function = OpTypeFunction %void
        %uint = OpTypeInt 32 0
        %three = OpConstant %uint 3
        %array = OpTypeArray %uint %three
        %input = OpTypePointer Input %uint
        %outputs = OpTypePointer Output %array
        %output = OpTypePointer Output %uint
        %id = OpVariable %input Input
        %ids = OpVariable %outputs Output
        %main = OpFunction %void None %function
        %start = OpLabel
        %index = OpLoad %uint %id
        %place = OpAccessChain %output %ids %index
        OpStore %place %three
        OpReturn
        OpFunctionEnd"""
    expected = """
        fn main() {
          _ = &ids
          ids[gl_InvocationID] = 3u
        }"""
    names = ["interface_variables", "glsl_builtin_variables", "glsl_tess_invocation_index"]
    assert_transforms(names, assembled(source), expected, function="main", target="glsl")
