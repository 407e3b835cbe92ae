from transforming import assert_transforms


def test_only_effects_stay():
    assert_transforms(
        "drop_unused_values",
        """
        @group(0) @binding(0) var t: texture_2d<f32>;
        var<private> count: u32;
        fn pure() -> u32 { return count; }
        fn bump() -> u32 { count++; return count; }
        @fragment fn main() { _ = t; _ = &count; if true { _ = pure() + 1; _ = bump(); } }
        """,
        """
        @group(0) @binding(0) var t: texture_2d<f32>
        var<private> count: u32 = u32()

        fn pure() -> u32 {
          return count
        }

        fn bump() -> u32 {
          count = count + 1u
          return count
        }

        @fragment
        fn main() {
          if true {
            _ = bump()
          }
        }
        """,
    )
