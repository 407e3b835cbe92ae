"""A mistake in a test names the key, what was expected and what was given."""

import tomllib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gpu import outcome_of, session
from shaderbuild import ShaderError, UsageError
from shaderbuild.testing.reading.files import read_tests, spec_from
from shaderbuild.testing.specs import Preparation

SOURCE = """
override SCALE: u32 = 1;
struct Body { mass: f32, velocity: vec3f, spin: mat2x2f, flags: array<i32, 2> }
@group(0) @binding(0) var<storage, read_write> bodies: array<Body>;
@group(0) @binding(1) var<uniform> steps: u32;
@group(0) @binding(2) var image: texture_2d<f32>;
@group(0) @binding(3) var how: sampler;
@compute @workgroup_size(1) fn step() { bodies[0].mass = f32(steps * SCALE); }
@compute @workgroup_size(1) fn idle() {}
@vertex fn place(@location(0) at: vec2f) -> @builtin(position) vec4f { return vec4f(at, 0, 1); }
@fragment fn flat() -> @location(0) vec4f { return vec4f(1); }
@fragment fn shade(@location(0) uv: vec2f) -> @location(0) vec4f {
    return textureSample(image, how, uv);
}
"""
STEP, FLAT, SHADE = (f'entry_point = "{name}"\n' for name in ("step", "flat", "shade"))
MESH = 'vertex = "place"\nfragment = "flat"\n'
TRIANGLE = f"{MESH}vertices.at = [[0, 0], [1, 0], [0, 1]]\n"
TEXTURED = f"{SHADE}inputs.image.fill = 1\n"


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ("", "has the entry points step, idle, place, flat, shade; choose with 'entry_point'"),
        ('entry_point = "stpe"', "entry_point: test.wgsl has no entry point 'stpe'; did you mean"),
        ('entry_point = "idle"', "the test has nothing to compare"),
        ('shader = "lost.wgsl"', "shader: there is no file lost.wgsl"),
        (STEP + "dispach = 2", "unknown key 'dispach'; did you mean 'dispatch'?"),
        (STEP + "dispatch = [1, 2.5]", "'dispatch' must be a list of up to 3 integers"),
        (STEP + "size = [4, 4]", "size: this key is for a draw"),
        (FLAT + "dispatch = 1", "dispatch: this key is for a compute shader"),
        (STEP + "inputs.step = 1", "inputs.step: the shader does not use 'step'; did you mean"),
        (STEP + "expect.steps = 1", "expect.steps: the shader does not write 'steps'"),
        (
            STEP + "inputs.steps = -1",
            "inputs.steps: expected u32 (from 0 to 4294967295), but got -1",
        ),
        (STEP + "inputs.steps = 1.5", "inputs.steps: expected u32 (an integer), but got 1.5"),
        (STEP + "inputs.steps = true", "inputs.steps: expected u32 (an integer), but got true"),
        (STEP + 'inputs.steps = "7"', "'inputs.steps' must be u32 (its value, or the path of a"),
        (
            STEP + "inputs.bodies = [{}, { velocity = [1, 2] }]",
            "inputs.bodies[1].velocity: expected vec3<f32> (3 components), but got [1, 2]",
        ),
        (STEP + "inputs.bodies = [{ mas = 1 }]", "Body has no member 'mas'; did you mean 'mass'?"),
        (STEP + "inputs.bodies = [{ mass = 1e39 }]", "bodies[0].mass: expected f32 (a number in"),
        (
            STEP + "expect.bodies = [{ flags = [1, 2, 3] }]",
            "(at most 2 elements), but got [1, 2, 3]",
        ),
        (
            STEP + "inputs.bodies = [{}]\nexpect.bodies = [{}, {}]",
            "expect.bodies: expected array<Body>",
        ),
        (STEP + "lengths.bodies = 4000000000", "the limit is 1 GiB"),
        (
            STEP + "lengths.steps = 2",
            "lengths.steps: there is no buffer with a runtime-sized array",
        ),
        (STEP + "overrides.SCLAE = 2", "overrides: there is no override 'SCLAE'; did you mean"),
        (STEP + "overrides.SCALE = -2", "overrides: override 'SCALE' is u32, which cannot hold -2"),
        (STEP + "options.bounds_check = false", "options: unknown option 'bounds_check'; did you"),
        (STEP + "tolerance.absolute = -1", "'tolerance.absolute' must be a number from 0 up"),
        (STEP + "compare.bodies.pixels = 1", "unknown key 'compare.bodies.pixels'"),
        (STEP + 'expect.bodies = "a.json"', "there is no file a.json; `shaderbuild test --update`"),
        (STEP + 'known.device = "x"', "'known.reason' is missing"),
        (STEP + 'hlsl = "lost.hlsl"', "hlsl.file: there is no file lost.hlsl"),
        (STEP + "pass = [{}, { bind.x = 1 }]", "pass[1].bind.x: the shader does not use 'x'"),
        (SHADE, "'inputs.image' is missing; it is a texture_2d<f32>"),
        (SHADE + 'inputs.image = "test.wgsl"', "'inputs.image.file' must be the path of a .png or"),
        (SHADE + "inputs.image = [[1, 2], [3]]", "its lists must all have one length"),
        (SHADE + "inputs.image = [1, 2]", "expected texture_2d<f32> (rows of texels), but got the"),
        (SHADE + 'inputs.image.format = "r8uint"', "expected texture_2d<f32>, but it is r8uint"),
        (
            SHADE + 'inputs.image = { format = "rgba8unorm", fill = [255, 0, 0, 255] }',
            "inputs.image.fill: expected rgba8unorm (numbers from 0 to 1), but got 255",
        ),
        (TEXTURED + 'inputs.how.address = "wrap"', "inputs.how.address: 'wrap' is not known"),
        (TEXTURED + 'bind.how = "image"', "the resource 'image' cannot serve as sampler"),
        (TEXTURED + 'targets.color.texture = "image"', "this draw already uses 'image'"),
        (
            FLAT + 'targets.color = "rgba8uint"',
            "expected a target for vec4<f32>, but it is rgba8uint",
        ),
        (FLAT + 'targets.colour = "r8unorm"', "the shader has no output 'colour'; did you mean"),
        (FLAT + 'expect.color."16,0" = 1', "'16,0' is not a pixel of 16x16"),
        (FLAT + "expect.color = [[1, 1, 1, 1], [1, 1, 1, 1]]", "texel, or 16x16 of them in rows"),
        (FLAT + 'compare.color.pixels = "100%"', "'compare.color.pixels' must be a number of"),
        (MESH, "'vertices.at' is missing; it is a list of vec2<f32>"),
        (MESH + "vertices.at = [[0, 0, 0]]", "vertices.at: expected a list of vec2<f32>"),
        (
            TRIANGLE + "indices = [0, 1, 3]",
            "vertices.at: it has 3 values, but the draw reads vertex 3",
        ),
        (TRIANGLE + "draw = { count = 3, first_vertex = 1 }", "the draw reads vertex 3"),
        (
            'vertex = "place"\nfragment = "shade"',
            "'shade' reads vec2<f32> at location 0, where 'place' writes nothing",
        ),
    ],
)
def test_mistakes(keys, message):
    outcome = outcome_of(SOURCE, keys, references=())
    assert outcome.status == "invalid"
    assert message in outcome.message


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b'shader = "a.wgsl"', "the file has no test"),
        (b"[[test]]\nname = 3", "'test[0].name' must be a string, not 3"),
        (b'[[test]]\nname = "a"\n[[test]]\nname = "a"', "two tests have the name 'a'"),
        (b"test = 1", "'test' must be a list of tables"),
        (b"[[test]\n", "not valid TOML"),
        (b'shader = "legacy\\a.wgsl"', "Unescaped"),
        (b"\n# caf\xe9", "line 2 is not valid UTF-8"),
    ],
)
def test_a_file_that_cannot_be_read_is_one_invalid_test(tmp_path, content, message):
    (tmp_path / "a.test.toml").write_bytes(content)
    (spec,) = read_tests(tmp_path / "a.test.toml", tmp_path)
    outcome = session(references=()).run(spec)
    assert (outcome.title, outcome.status) == ("a.test.toml", "invalid")
    assert message in outcome.message


SOUND = [
    STEP
    + """dispatch = [1, 1]
    repeat = 2
    timeout = 5
    overrides.SCALE = 2
    lengths.bodies = 2
    inputs = { steps = 1, bodies = [{ velocity = [1, 2, 3], spin = [[1, 0], [0, 1]] }] }
    expect.bodies = { 1 = { flags = [1, 2] } }
    compare.bodies = { any_order = true, ulps = 1 }
    known = [{ device = "a", runner = "vulkan", reason = "b" }]""",
    SHADE
    + """size = [2, 1]
    varyings.uv = [0, 1]
    inputs.image = { format = "rg8unorm", size = [2, 2], levels = [[1, 0], [0, 1]] }
    inputs.how = { address = ["repeat"], max_lod = 1 }
    targets.color = { format = "rgba8unorm", clear = [0, 0, 0, 1], blend = { src = "one" } }
    expect.color = { "1,0" = [1, 1, 1, 1] }
    compare.color = { threshold = 1, pixels = "1%" }""",
    SHADE + 'inputs.image = { generate = "noise", seed = 1, size = [4, 2], mips = 2 }',
    SHADE + "size = 1\ninputs.image = [[[1, 2]]]\nexpect.color = [[[1, 2, 0, 1]]]",
    MESH
    + """vertices.at = { format = "unorm8x2", values = [[0, 0], [1, 0], [0, 1]] }
    indices = [0, 1, 2]
    samples = 4
    depth = { compare = "less", clear = 1, write = true }
    draw = { count = 3, instances = 1, topology = "line-strip", blend_constant = [1, 1, 1, 1] }""",
]
ODD = st.recursive(
    st.sampled_from(
        [0, 1, -1, 3, 1 << 70, 0.5, float("nan"), float("inf"), True, "", "a", "a.png", "\0"]
    ),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from("a0x"), inner, max_size=2)
    ),
    max_leaves=4,
)


def places(value):
    """Each container in a value, with each of its keys."""
    keys = (
        value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
    )
    for key in keys:
        yield value, key
        yield from places(value[key])


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("odd")
    (folder / "test.wgsl").write_text(SOURCE)
    return folder


def prepare(folder, test):
    spec = spec_from({"shader": "test.wgsl", **test}, folder)
    return spec.prepare(Preparation(session(references=()).programs))


@pytest.mark.parametrize("keys", SOUND)
def test_the_tests_that_are_spoilt_below_are_sound(folder, keys):
    assert prepare(folder, tomllib.loads(keys)).outputs


@settings(derandomize=True, deadline=None, database=None, max_examples=600)
@given(st.sampled_from(SOUND), st.integers(0, 200), ODD)
def test_an_odd_value_anywhere_is_accepted_or_named(folder, keys, choice, odd):
    test = tomllib.loads(keys)
    found = list(places(test))
    container, key = found[choice % len(found)]
    container[key] = odd
    try:
        assert prepare(folder, test).steps
    except (UsageError, ShaderError) as error:
        assert str(error)
