from transforming import assert_transforms, assert_unchanged


def test_edges_that_may_fall():
    assert_transforms(
        "polyfill_smoothstep",
        "fn f(x: f32) -> f32 { return smoothstep(1, 0, x); }",
        """
        fn smoothstep_f32(a: f32, b: f32, c: f32) -> f32 {
          let t = clamp((c - a) / (b - a), 0.0, 1.0)
          return t * t * (3.0 - (2.0 * t))
        }

        fn f(x: f32) -> f32 {
          return smoothstep_f32(1.0, 0.0, x)
        }
        """,
    )


def test_constant_edges_that_rise():
    assert_unchanged("polyfill_smoothstep", "fn f(x: f32) -> f32 { return smoothstep(0, 1, x); }")
