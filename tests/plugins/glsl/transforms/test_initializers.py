from transforming import assert_transforms


def test_a_value_that_needs_an_override_is_set_in_main():
    source = """
        override scale = 1.0;
        var<private> x = scale * 2;
        @compute @workgroup_size(1) fn main() { x += 1; }"""
    expected = """
        override scale: f32 = 1.0
        var<private> x: f32

        @compute @workgroup_size(1, 1, 1)
        fn main() {
          x = scale * 2.0
          x = x + 1.0
        }"""
    names = ["interface_variables", "glsl_initializers"]
    options = {"keep_overrides": True, "vulkan": True}
    assert_transforms(names, source, expected, target="glsl", options=options)
