"""WGSL to WGSL. The result must pass our own checks, and give the same answers."""

from textwrap import dedent

import pytest

from gpu import run_wgsl
from random_expressions import FLOATS, INPUTS, ITEM
from random_programs import random_program
from shaderbuild import ShaderError, check, translate


def written(source, **keywords):
    (translation,) = translate(source, "wgsl", **keywords)
    assert check(translation.code) == []
    return translation.code


def test_a_variable_in_a_loop_is_zeroed_on_wgpu_too():
    code = written("""
        @group(0) @binding(0) var<storage, read_write> n: u32;
        @compute @workgroup_size(1) fn main() {
            for (var i = 0; i < 3; i++) { var sum: u32; sum += 1; n += sum; }
        }""")
    assert run_wgsl(code, on="wgpu")["n"] == 3


def test_it_reads_as_it_was_written():
    source = """\
        struct Light {
            @size(16) power: f32,
            colour: vec3h,
        }

        const BIAS = 0.1f;

        @id(7) override count: u32 = 4;

        @group(0) @binding(1) var<storage, read_write> lights: array<Light>;

        fn dim(light: ptr<storage, Light, read_write>) {
            (*light).power *= BIAS;
        }

        @compute @workgroup_size(count, 2)
        fn main(@builtin(local_invocation_index) index: u32) {
            for (var i = 0u; i < count && (index & 1) == 0; i += 1) {
                switch i {
                    case 1, 2 {
                        continue;
                    }
                    default {
                        dim(&lights[i]);
                    }
                }
            }
        }
    """
    source = "enable f16;\n\n" + dedent(source)
    assert written(source) == source


def test_an_override_stays_unless_it_is_given():
    source = "override a: u32; override b = a * 2; @compute @workgroup_size(a, b) fn main() {}"
    assert "override b: u32 = a * 2;" in written(source)
    assert "override a" not in written(source, overrides={"a": 3})
    assert "override" not in written(source, overrides={"a": 3}, options={"keep_overrides": False})


@pytest.mark.parametrize(
    "statements",
    [
        "let v = vec2((a < b), (b > a));",
        "let v = a < (b >> 1);",
        "let v = 1u << u32(a);",
        "let v = - -a - -1 + (-2147483647 - 1);",
        "let v = 0x1.fffffep127f * 0x1p-149f * f32(a) + 0x1.fffffep127f;",
        "let v = frexp(vec2(3.5, -1e-3)); let w = modf(-2.25); var u = array(v, v)[a];",
        "var min = 1; let vec2 = max(min, a); { let a = a + vec2; min = a; }",
        "loop { let c = a; if c > b { break; } continuing { _ = c; } }",
    ],
)
def test_writing_twice_changes_nothing(statements):
    once = written(f"fn f(a: i32, b: i32) {{ {statements} }}")
    assert (
        written(once.replace("@compute @workgroup_size(1)\nfn empty_entry_point() {\n}", ""))
        == once
    )


@pytest.mark.parametrize("seed", range(100, 108))
def test_a_random_program_keeps_its_answer(seed):
    program = random_program(seed)
    buffers = run_wgsl(written(program.source), {"inputs": INPUTS, "floats": FLOATS})
    items = [[item[name] for name in ITEM] for item in buffers["items"]]
    assert (buffers["result"], items) == (program.trace, program.items)


def test_a_scalar_that_wgsl_lacks_is_refused():
    with pytest.raises(ShaderError, match="WGSL has no type i64"):
        translate("var<private> a: i64;", "wgsl", options={"extra_scalars": True})
