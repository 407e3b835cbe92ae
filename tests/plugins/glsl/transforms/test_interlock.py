from spirv import assembled
from transforming import assert_transforms


def test_the_bounds_move_from_a_callee_to_main():
    source = """
        OpCapability Shader
        OpCapability FragmentShaderPixelInterlockEXT
        OpExtension "SPV_EXT_fragment_shader_interlock"
        OpMemoryModel Logical GLSL450
        OpEntryPoint Fragment %main "main"
        OpExecutionMode %main OriginUpperLeft
        OpExecutionMode %main PixelInterlockOrderedEXT
        OpName %f "f"
        %void = OpTypeVoid
        %function = OpTypeFunction %void
        %f = OpFunction %void None %function
        %body = OpLabel
        OpBeginInvocationInterlockEXT
        OpEndInvocationInterlockEXT
        OpReturn
        OpFunctionEnd
        %main = OpFunction %void None %function
        %start = OpLabel
        %call = OpFunctionCall %void %f
        OpReturn
        OpFunctionEnd"""
    expected = """
        fn f() {}

        @fragment @interlock(pixel_interlock_ordered)
        fn main() {
          $beginInvocationInterlockARB()
          f()
          $endInvocationInterlockARB()
        }"""
    names = ["glsl_extended_builtins", "interface_variables", "glsl_interlock"]
    assert_transforms(names, assembled(source), expected, target="glsl")
