from pathlib import Path

from shaderbuild import ir
from shaderbuild.plugin.kit import Kit

# This checkout, whether or not the package is installed.
kit = Kit([Path(__file__).with_name("shaderbuild_example")])

SHADER = """
    override SHARPNESS = 2.0;
    @group(0) @binding(0) var<uniform> gloss: f32;
    fn shine(x: f32) -> f32 { return pow(x * gloss, SHARPNESS); }
    @fragment fn main(@location(0) x: f32) -> @location(0) f32 { return shine(x) + shine(1); }
"""


def test_a_small_power_is_multiplied_out():
    source = "fn f(x: f32) -> f32 { return pow(x + 1, 3) + pow(x, 2.5) + pow(x, 5); }"
    module, _ = kit.transform("small_powers", source)
    assert ir.to_text(module).splitlines()[1:3] == [
        "  let base = x + 1.0",
        "  return (base * base * base) + pow(x, 2.5) + pow(x, 5.0)",
    ]


def test_it_runs_on_the_way_to_hlsl():
    assert "pow(" not in kit.translate(SHADER, "hlsl")[0].code
    assert "pow(" in kit.translate(SHADER, "hlsl", overrides={"SHARPNESS": 8})[0].code


def test_the_call_graph():
    (translation,) = kit.translate(SHADER, "dot")
    assert (
        translation.code
        == "digraph main {\n  shine -> gloss [style=dashed];\n  main -> shine;\n}\n"
    )
