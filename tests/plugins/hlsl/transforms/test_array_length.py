from gpu import run_wgsl
from transforming import assert_transforms


def test_the_header_is_left_out():
    source = """
        struct All { count: u32, each: array<vec3f> }
        @group(0) @binding(0) var<storage> all: All;
        fn f() -> u32 { return arrayLength(&all.each); }"""
    expected = """
        struct All { count: u32, each: array<vec3<f32>> }
        @group(0) @binding(0) var all: ByteAddressBuffer

        fn all_length() -> u32 {
          var size: u32
          all.$GetDimensions(&size)
          return (size - 16u) / 16u
        }

        fn f() -> u32 {
          return all_length()
        }"""
    assert_transforms(["storage_buffers", "array_length"], source, expected)


def test_a_partial_element_does_not_count():
    source = """
        struct All { count: u32, each: array<vec2f> }
        @group(0) @binding(0) var<storage, read_write> all: All;
        @compute @workgroup_size(1) fn main() { all.count = arrayLength(&all.each); }"""
    assert run_wgsl(source, {"all": bytes(8 + 3 * 8 + 4)})["all"][0] == 3
