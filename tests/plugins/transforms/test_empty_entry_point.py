from transforming import assert_transforms, assert_unchanged


def test_a_library_gets_one():
    assert_transforms(
        "empty_entry_point",
        """
        fn half(x: f32) -> f32 { return x / 2; }
        """,
        """
        fn half(x: f32) -> f32 {
          return x / 2.0
        }

        @compute @workgroup_size(1u, 1u, 1u)
        fn empty_entry_point() {}
        """,
    )


def test_a_shader_does_not():
    assert_unchanged(
        "empty_entry_point",
        """
        @compute @workgroup_size(1) fn main() {}
        """,
    )
