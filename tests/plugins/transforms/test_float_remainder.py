from transforming import assert_transforms


def test_truncates():
    assert_transforms(
        "float_remainder",
        """
        fn f(v: vec2f, x: f32) -> vec2f { return v % x; }
        """,
        """
        fn rem_f32x2(a: vec2<f32>, b: vec2<f32>) -> vec2<f32> {
          return a - (b * trunc(a / b))
        }

        fn f(v: vec2<f32>, x: f32) -> vec2<f32> {
          return rem_f32x2(v, vec2<f32>(x))
        }
        """,
    )
