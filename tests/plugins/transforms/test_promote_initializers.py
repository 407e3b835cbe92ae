import pytest

from shaderbuild import ShaderError
from transforming import assert_transforms, transformed


def test_values_get_names():
    assert_transforms(
        "promote_initializers",
        """
        struct Light { power: f32, cone: array<f32, 2> }
        const WEIGHTS = array(0.25f, 0.75f);
        fn f(i: i32, x: f32) -> Light {
          let whole = Light(x, array(x, 1));
          var copy = WEIGHTS;
          return Light(WEIGHTS[i] + array(0.0f, 1.0f)[i] + array(-0.0f, 1.0f)[i], array(x, x));
        }
        """,
        """
        struct Light { power: f32, cone: array<f32, 2> }
        var<private> WEIGHTS: array<f32, 2> = array<f32, 2>(0.25, 0.75)
        var<private> values: array<f32, 2> = array<f32, 2>(0.0, 1.0)
        var<private> values_1: array<f32, 2> = array<f32, 2>(-0.0, 1.0)

        fn f(i: i32, x: f32) -> Light {
          let whole = Light(x, array<f32, 2>(x, 1.0))
          var copy: array<f32, 2> = WEIGHTS
          let light = Light(load(WEIGHTS)[i] + load(values)[i] + load(values_1)[i], array<f32, \
              2>(x, x))
          return light
        }
        """,
    )


def test_a_value_is_built_only_when_it_would_be():
    assert_transforms(
        "promote_initializers",
        """
        fn f(i: i32) -> bool { return i < 2 && array(i, 1)[i] > 0; }
        """,
        """
        fn f(i: i32) -> bool {
          var both: bool = i < 2
          if both {
            let values = array<i32, 2>(i, 1)
            both = values[i] > 0
          }
          return both
        }
        """,
    )


def test_a_kept_default_cannot_hold_an_array():
    source = "override i = 0; override x = array(1, 2)[i]; fn f() -> i32 { return x; }"
    with pytest.raises(ShaderError, match="default of 'x' uses an array"):
        transformed(
            ["substitute_overrides", "promote_initializers"],
            source,
            options={"keep_overrides": True},
        )
