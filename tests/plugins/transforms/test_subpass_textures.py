from transforming import assert_transforms


def test_the_input_is_fetched_at_the_fragment_s_position():
    source = """#version 460
        layout(binding = 0, input_attachment_index = 0) uniform subpassInput last;
        void main() { vec4 c = subpassLoad(last); }"""
    expected = """
        @group(0) @binding(0) var last: texture_2d<f32>
        @builtin(position) var<input> position: vec4<f32>

        @fragment
        fn main() {
          var c: vec4<f32> = imageFetch(last, vec2<i32>(position.xy))
        }"""
    assert_transforms("subpass_textures", source, expected, language="frag", target="wgsl")
