from transforming import assert_transforms


def test_a_loop_with_no_way_out_gets_a_condition():
    source = """#version 460
        void main() { for (;;) { } }"""
    expected = """
        fn main() {
          loop {
            while true
          }
        }"""
    assert_transforms(
        "explicit_exits", source, expected, function="main", language="comp", target="wgsl"
    )
