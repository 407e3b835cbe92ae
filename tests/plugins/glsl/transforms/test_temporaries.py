from transforming import assert_transforms


def test_each_operation_gets_a_variable():
    source = "@compute @workgroup_size(1) fn main() { var x = 2.0; x = x * x + 1; }"
    expected = """
        @compute @workgroup_size(1, 1, 1)
        fn main() {
          var x: f32 = 2.0
          let t = x * x
          let t_1 = t + 1.0
          x = t_1
        }"""
    options = {"temporaries": True}
    assert_transforms("glsl_temporaries", source, expected, target="glsl", options=options)
