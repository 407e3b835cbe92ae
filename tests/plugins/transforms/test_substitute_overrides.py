import pytest

from shaderbuild import ShaderError, ir
from transforming import assert_transforms, transformed


def test_values_defaults_and_lengths():
    assert_transforms(
        "substitute_overrides",
        """
        override size = 4u;
        override scale: f32;
        override twice = size * 2u;
        var<workgroup> tile: array<f32, twice + 1u>;
        fn first(p: ptr<workgroup, array<f32, size>>) -> f32 { let q = p; return q[0]; }
        var<workgroup> row: array<f32, size>;
        var<private> bias = vec2(scale, 1.0) * 2.0;
        @compute @workgroup_size(twice) fn main() {
          tile[size] = first(&row) * (scale + 1.0) + bias.x;
        }
        """,
        """
        var<workgroup> tile: array<f32, 9> = array<f32, 9>()
        var<workgroup> row: array<f32, 4> = array<f32, 4>()
        var<private> bias: vec2<f32> = vec2<f32>(1.0, 2.0)

        fn first(p: ptr<workgroup, array<f32, 4>>) -> f32 {
          let q = p
          return q[0]
        }

        @compute @workgroup_size(8u, 1u, 1u)
        fn main() {
          tile[4u] = (first(&row) * 1.5) + bias.x
        }
        """,
        overrides={"scale": 0.5},
    )


def test_kept_unless_given():
    assert_transforms(
        "substitute_overrides",
        """
        @id(7) override size = 4u;
        override given = 1u;
        override twice = size * (given + 1u);
        var<workgroup> tile: array<u32, twice>;
        var<workgroup> row: array<u32, given * 3u>;
        @compute @workgroup_size(size) fn main() { tile[0] = row[given] + twice; }
        """,
        """
        @id(7) override size: u32 = 4u
        override twice: u32 = size * 3u
        var<workgroup> tile: array<u32, twice> = array<u32, twice>()
        var<workgroup> row: array<u32, 6> = array<u32, 6>()

        @compute @workgroup_size(size, 1u, 1u)
        fn main() {
          tile[0] = row[2u] + twice
        }
        """,
        overrides={"given": 2},
        options={"keep_overrides": True},
    )


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ("x = missing;", "'missing' has no default"),
        ("x = x / zero;", "division by zero"),
        ("_ = 1 % zero;", "divides by zero"),
        ("x = x << u32(zero + 32);", "shift count 32"),
        ("x = list[zero + 4];", "index 4 is out of bounds"),
        ("x = list[zero - 1];", "index -1 is out of bounds"),
        ("x = sized[2];", "index 2 is out of bounds"),
        ("x = empty[0];", "length must be 1 or more"),
        ("x = clamp(x, 1, zero);", "low limit"),
        ("x = extractBits(x, u32(zero) + 30, 3);", "add up to more"),
        ("x = i32(1.0 / f32(zero));", "f32"),
        ("x = broken;", "divides by zero"),
    ],
)
def test_pipeline_creation_error(statement, message):
    with pytest.raises(ShaderError, match=message) as caught:
        transformed("substitute_overrides", _with(statement))
    assert caught.value.diagnostics[0].line > 0


@pytest.mark.parametrize(
    "statement",
    [
        "if zero != 0 && broken > 0 { x = 1; }",
        "if zero == 0 || x > 1 / zero { x = 1; }",
        "let copy = zero; x = x / copy;",
        "x = 1 / i32(zero != 0 && x > 0);",
    ],
)
def test_no_error_outside_an_evaluated_override_expression(statement):
    assert not transformed("substitute_overrides", _with(statement)).overrides


def test_a_given_value_replaces_a_faulty_default():
    module = transformed("substitute_overrides", _with("x = broken;"), overrides={"broken": 9})
    assert "x = 9" in ir.to_text(module)


def _with(statement):
    return f"""
        override missing: i32;
        override zero = 0;
        override broken = 1 / zero;
        var<private> list: array<i32, 4>;
        var<workgroup> sized: array<i32, zero + 2>;
        var<workgroup> empty: array<i32, zero>;
        @compute @workgroup_size(1) fn main() {{ var x = 1; {statement} }}"""


@pytest.mark.parametrize(("size", "message"), [(12, "power of two"), (128, "no multiple")])
def test_subgroup_size(size, message):
    source = """
        enable subgroups, subgroup_size_control;
        override size: u32;
        @compute @workgroup_size(192) @subgroup_size(size) fn main() {}"""
    with pytest.raises(ShaderError, match=message):
        transformed("substitute_overrides", source, overrides={"size": size})
