"""`shaderbuild.check` and `shaderbuild.translate`, as a caller sees them."""

import gc
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import shaderbuild
from dxc import compile_translation
from shaderbuild import ShaderError, UsageError, check, translate
from shaderbuild.pipeline.interpreter import tuned_interpreter

PAIR = """
fn shared_half(x: f32) -> f32 { return x / 2; }
fn only_for_paint() -> f32 { return 3; }
@vertex fn place(@location(0) x: f32) -> @builtin(position) vec4f { return vec4f(shared_half(x)); }
@fragment fn paint() -> @location(0) f32 { return shared_half(only_for_paint()); }
"""
WARNED = """
diagnostic(warning, derivative_uniformity);
@fragment fn main(@location(0) x: f32) { if x > 0 { _ = dpdx(x); } }
"""


def test_each_entry_point_gets_only_what_it_reaches():
    place, paint = translate(PAIR, "hlsl")
    assert [(each.entry_point, each.stage) for each in (place, paint)] == [
        ("place", "vertex"),
        ("paint", "fragment"),
    ]
    assert "only_for_paint" in paint.code
    assert "only_for_paint" not in place.code
    assert compile_translation(place) and compile_translation(paint)


def test_an_entry_point_is_the_same_alone_as_among_others():
    alone = [translate(PAIR, "hlsl", entry_point=name)[0] for name in ("place", "paint")]
    assert alone == translate(PAIR, "hlsl")


@pytest.mark.parametrize("source", ["", "fn twice(x: i32) -> i32 { return x * 2; }"])
def test_a_library_gets_an_empty_compute_entry_point(source):
    (translation,) = translate(source, "hlsl")
    assert translation.stage == "compute"
    assert ("twice" in translation.code) == bool(source)
    assert compile_translation(translation)


def test_warnings_are_returned():
    assert check(PAIR) == []
    (warning,) = check(WARNED)
    assert (warning.severity, warning.line) == ("warning", 3)
    assert translate(WARNED, "hlsl")[0].warnings == (warning,)


def test_errors_are_raised_together():
    with pytest.raises(ShaderError) as caught:
        check("fn a() { let x = gone; }\nfn b() -> i32 { return 1.5; }")
    assert [(each.severity, each.line) for each in caught.value.diagnostics] == [
        ("error", 1),
        ("error", 2),
    ]


def test_wrong_arguments_are_explained():
    with pytest.raises(UsageError, match="unknown target language 'hsls'"):
        translate(PAIR, "hsls")
    with pytest.raises(UsageError, match="unknown target language 'dxil'"):
        translate(PAIR, "dxil")
    with pytest.raises(UsageError, match="unknown option 'nonsense'"):
        translate(PAIR, "hlsl", options={"nonsense": 1})
    with pytest.raises(ShaderError, match="no entry point 'pain'; did you mean 'paint'"):
        translate(PAIR, "hlsl", entry_point="pain")
    with pytest.raises(TypeError, match="must be str or bytes, not NoneType"):
        check(None)


def test_threads_do_not_disturb_each_other():
    sources = [PAIR.replace("return 3", f"return {number}") for number in range(24)]
    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(lambda source: translate(source, "hlsl"), sources))
    assert together == [translate(source, "hlsl") for source in sources]


@pytest.mark.parametrize("target", ["hlsl", "glsl", "wgsl"])
@pytest.mark.parametrize("language", ["wgsl", "spirv"])
def test_a_translation_leaves_no_tree_to_the_cycle_collector(language, target):
    """That collector is slow, so what it finds must not grow with the code."""

    def garbage(statements):
        body = "if x < 9 { x += twice(x) / x; }" * statements
        source = f"""
            @group(0) @binding(0) var<storage, read_write> x: u32;
            fn twice(n: u32) -> u32 {{ return n * 2; }}
            @compute @workgroup_size(1) fn main() {{ {body} }}
        """
        if language == "spirv":
            source = compile_translation(translate(source, "hlsl")[0], "spirv")
        translate(source, target)  # Imports make garbage too.
        gc.collect()
        with tuned_interpreter():
            translate(source, target)
            return gc.collect()

    assert garbage(1) + 100 > garbage(300)


def test_each_public_name_exists():
    assert all(getattr(shaderbuild, name) for name in shaderbuild.__all__)


def test_a_translation_loads_nothing_of_the_test_stage():
    program = (
        "import sys, shaderbuild; shaderbuild.translate('', 'hlsl')\n"
        "print({'numpy', 'wgpu', 'vulkan', 'watchdog', 'ctypes'} & {*sys.modules})"
    )
    run = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert run.stdout == "set()\n", run.stderr
