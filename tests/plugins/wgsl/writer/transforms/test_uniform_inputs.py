from transforming import assert_transforms


def test_the_workgroup_s_id_is_passed_as_a_parameter():
    source = """#version 460
        void main() { if (gl_WorkGroupID.x < 2u) barrier(); }"""
    expected = """
        fn main_inner(workgroup_id: vec3<u32>) {
          if workgroup_id.x < 2u {
            workgroupBarrier()
          }
        }

        @compute @workgroup_size(1u, 1u, 1u)
        fn main(@builtin(workgroup_id) workgroup_id_in: vec3<u32>) {
          main_inner(workgroup_id_in)
        }"""
    names = ["legalize_interface", "legalize_builtins", "uniform_inputs"]
    assert_transforms(names, source, expected, language="comp", target="wgsl")
