from transforming import assert_transforms


def test_physical_storage_becomes_an_array_of_buffers():
    source = """#version 460
        #extension GL_EXT_buffer_reference : require
        layout(buffer_reference) buffer Node { int value; };
        layout(push_constant) uniform Push { Node node; };
        void main() { node.value = 1; }"""
    expected = """
        struct Push { node: vec2<u32> }
        struct Node { value: i32 }
        var<immediate> Push: Push
        @descriptors var<physical_storage> memory: array<Node>

        @compute @workgroup_size(1u, 1u, 1u)
        fn main() {
          memory[Push.node].value = 1
        }"""
    options = {"vulkan": True}
    assert_transforms(
        "glsl_buffer_references", source, expected, target="glsl", language="comp", options=options
    )
