from transforming import assert_transforms


def test_early_tests_go_where_only_colours_are_written():
    source = """#version 460
        layout(early_fragment_tests) in;
        layout(location = 0) out vec4 color;
        void main() { color = vec4(1); }"""
    expected = """
        @location(0) var<output> color: vec4<f32>

        @fragment
        fn main() {
          _ = &color
          color = vec4<f32>(1.0)
        }"""
    assert_transforms("drop_noop_qualifiers", source, expected, language="frag", target="wgsl")
