from spirv import assembled
from transforming import assert_transforms


def test_a_block_is_read_member_by_member():
    source = """
        OpCapability Shader
        OpMemoryModel Logical GLSL450
        OpEntryPoint Fragment %main "main" %vertex
        OpExecutionMode %main OriginUpperLeft
        OpName %Vertex "Vertex"
        OpName %vertex "vertex"
        OpName %copy "copy"
        OpMemberName %Vertex 0 "u"
        OpMemberName %Vertex 1 "v"
        OpDecorate %Vertex Block
        OpDecorate %vertex Location 0
        %void = OpTypeVoid
        %function = OpTypeFunction %void
        %float = OpTypeFloat 32
        %Vertex = OpTypeStruct %float %float
        %input = OpTypePointer Input %Vertex
        %private = OpTypePointer Private %Vertex
        %vertex = OpVariable %input Input
        %copy = OpVariable %private Private
        %main = OpFunction %void None %function
        %start = OpLabel
        %whole = OpLoad %Vertex %vertex
        OpStore %copy %whole
        OpReturn
        OpFunctionEnd"""
    expected = """
        fn main() {
          copy = Vertex(vertex.u, vertex.v)
        }"""
    assert_transforms(
        "glsl_block_copies", assembled(source), expected, function="main", target="glsl"
    )
