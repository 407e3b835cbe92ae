from transforming import assert_transforms, assert_unchanged


def test_limits_that_may_cross():
    assert_transforms(
        "integer_clamp",
        """
        fn f(a: i32, b: i32) -> i32 { return clamp(a, 0, b); }
        """,
        """
        fn f(a: i32, b: i32) -> i32 {
          return min(max(a, 0), b)
        }
        """,
    )


def test_constant_limits_and_floats():
    assert_unchanged(
        "integer_clamp",
        """
        fn f(v: vec2i, x: f32) { _ = clamp(v, vec2(0), vec2(3)); _ = clamp(x, 0, x); }
        """,
    )
