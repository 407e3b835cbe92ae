from transforming import assert_transforms, assert_unchanged


def test_each_pair_of_types_has_its_limits():
    assert_transforms(
        "saturating_conversions",
        """
        enable f16;
        fn f(x: f32, v: vec2f, h: f16) { let a = i32(x); let b = vec2u(v); let c = i32(h); }
        """,
        """
        fn f32_to_i32(x: f32) -> i32 {
          return i32(clamp(x, -2147483600.0, 2147483500.0))
        }

        fn f32_to_u32x2(x: vec2<f32>) -> vec2<u32> {
          return vec2<u32>(clamp(x, vec2<f32>(0.0), vec2<f32>(4294967000.0)))
        }

        fn f16_to_i32(x: f16) -> i32 {
          return i32(clamp(x, -65504.0h, 65504.0h))
        }

        fn f(x: f32, v: vec2<f32>, h: f16) {
          let a = f32_to_i32(x)
          let b = f32_to_u32x2(v)
          let c = f16_to_i32(h)
        }
        """,
    )


def test_known_to_be_in_range():
    assert_unchanged(
        "saturating_conversions",
        """
        fn f(x: f32) -> u32 { return u32(saturate(x) * 255 + 0.5) + u32(round(clamp(x, 0, 9))); }
        """,
    )
