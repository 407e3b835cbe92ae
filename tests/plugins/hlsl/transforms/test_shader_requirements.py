import pytest

from hlsl import hlsl


@pytest.mark.parametrize(
    ("source", "model", "halves"),
    [
        ("enable f16; @compute @workgroup_size(1) fn main() {}", "6.0", False),
        ("enable f16; struct Unused { h: f16 }", "6.2", True),
        ("enable f16; fn f(x: f32) -> f32 { return f32(f16(x)); }", "6.2", True),
        ("fn f(x: vec2f) -> u32 { return pack2x16float(quantizeToF16(x)); }", "6.0", False),
        (
            "enable subgroups, subgroup_size_control;"
            "@compute @workgroup_size(32) @subgroup_size(32) fn main() {}",
            "6.6",
            False,
        ),
    ],
)
def test_the_lowest_model_that_serves(source, model, halves):
    expected = {"shader_model": model, "16bit_types": halves, "hlsl_version": 2021}
    assert hlsl(source).reflection["requirements"] == expected
