"""Verdicts, on a real device. A fault is planted by giving the target another source."""

import itertools
import tomllib
from dataclasses import replace

import pytest

from gpu import session
from shaderbuild.builder.variants import Variant
from shaderbuild.errors import UsageError
from shaderbuild.testing.auto.saving import save_test
from shaderbuild.testing.auto.subjects import Subject
from shaderbuild.testing.auto.trials import Examiner
from shaderbuild.testing.reading.files import read_tests
from shaderbuild.testing.scenario import SourceFile

BUFFERS = """
@group(0) @binding(0) var<storage> src: array<f32>;
@group(0) @binding(1) var<storage, read_write> dst: array<f32>;
"""


def kernel(body, declarations=""):
    return f"""{BUFFERS}{declarations}
    @compute @workgroup_size(8) fn main(@builtin(global_invocation_id) id: vec3u) {{
        let i = id.x;
        {body}
    }}"""


class Tampered:
    """A session whose targets run other code than the references, or whose runs are changed."""

    def __init__(self, mistranslation=None, change=None):
        self._session, self._mistranslation = session(), mistranslation
        self._change = change or (lambda run: run)
        self.workshop = self._session.workshop

    def execute(self, scenario):
        if self._mistranslation:
            scenario = mistranslate(scenario, *self._mistranslation)
        return [self._change(run) for run in self._session.execute(scenario)]


def mistranslate(scenario, old, new):
    def wrong(stage):
        data = stage.source.data.replace(old.encode(), new.encode())
        return replace(stage, source=replace(stage.source, data=data))

    steps = [
        replace(step, stages={name: wrong(stage) for name, stage in step.stages.items()})
        for step in scenario.steps
    ]
    assert steps != scenario.steps
    return replace(scenario, steps=steps)


@pytest.fixture
def examine(tmp_path):
    def examine(source, mistranslation=None, change=None):
        (tmp_path / "a.wgsl").write_text(source, encoding="utf-8")
        warm = Tampered(mistranslation, change)
        file = SourceFile("a.wgsl", source.encode(), tmp_path)
        shader = warm.workshop.shader(file, warm.workshop.ways({})[0].route)
        ((name, stage),) = shader.entry_points.items()
        examine.subject = Subject("a.wgsl", Variant(), name, stage, shader)
        return Examiner(warm, tmp_path, tmp_path, 0).examine(examine.subject)

    return examine


SHADERS = {
    "compute": (
        kernel(
            "if i < limits.count { dst[i] = src[order[i]] * scale + push.y; }",
            """struct Limits { count: u32 }
            @group(0) @binding(2) var<uniform> limits: Limits;
            @group(0) @binding(3) var<storage> order: array<u32>;
            var<immediate> push: vec2f;
            override scale: f32;
            override unused = scale * 2;""",
        ),
        ("push.y", "push.x"),
    ),
    "vertex": (
        """@group(0) @binding(0) var<uniform> view: mat4x4f;
        struct Out {
            @location(3) uv: vec2f, @builtin(position) at: vec4f, @location(1) normal: vec3f,
            @location(0) @interpolate(flat) id: i32, @location(5) @interpolate(linear) fog: f32,
        }
        @vertex fn main(@location(0) at: vec3f, @location(2) id: i32) -> Out {
            return Out(at.xy, view * vec4(at, 1), at.zyx, id, at.z);
        }""",
        ("at.zyx", "at.zyy"),
    ),
    "fragment": (
        """@group(0) @binding(0) var t: texture_2d<f32>;
        @group(0) @binding(1) var s: sampler;
        @group(0) @binding(2) var sky: texture_cube<f32>;
        struct Out { @location(1) color: vec4f, @location(0) id: u32 }
        @fragment fn main(
            @location(0) a: vec2f, @location(1) b: vec2f, @location(4) @interpolate(flat) id: u32,
        ) -> Out {
            return Out(textureSample(t, s, a) + textureSample(sky, s, b.xyx), id);
        }""",
        ("s, a)", "s, b)"),
    ),
    "depth": (
        """@group(0) @binding(0) var t: texture_depth_2d_array;
        @group(0) @binding(1) var c: sampler_comparison;
        @fragment fn main(@location(0) at: vec3f) -> @builtin(frag_depth) f32 {
            return textureSampleCompare(t, c, at.xy, 1, at.z);
        }""",
        ("xy, 1", "xy, 0"),
    ),
    "second source": (
        """enable dual_source_blending;
        struct Out { @location(0) @blend_src(0) a: vec4f, @location(0) @blend_src(1) b: vec4f }
        @fragment fn main(@location(0) v: vec4f) -> Out { return Out(v, v.wzyx); }""",
        ("v.wzyx", "v.xyzw"),
    ),
    "storage texture": (
        """@group(0) @binding(0) var t: texture_3d<u32>;
        @group(0) @binding(1) var image: texture_storage_2d<rgba8unorm, write>;
        @compute @workgroup_size(4, 4) fn main(@builtin(global_invocation_id) id: vec3u) {
            textureStore(image, id.xy, vec4f(textureLoad(t, id.yxx, 0)) / 255);
        }""",
        ("id.yxx", "id.xyx"),
    ),
}


@pytest.mark.parametrize("name", SHADERS)
def test_a_right_translation_agrees(examine, name):
    finding = examine(SHADERS[name][0])
    assert (finding.verdict, finding.reason, finding.notes) == ("agrees", "", [])


@pytest.mark.parametrize("name", SHADERS)
def test_a_wrong_translation_differs_and_its_saved_test_is_the_same_test(examine, name, tmp_path):
    finding = examine(*SHADERS[name])
    assert finding.verdict == "differs"
    path = save_test(examine.subject, finding.draft, tmp_path, tmp_path / "saved")
    assert tomllib.loads(path.read_text())["test"][0]["shader"] == "../../a.wgsl"
    (spec,) = read_tests(path, tmp_path)
    assert session().run(spec).status == "passed"

    def mistranslated(preparation):
        return mistranslate(spec.prepare(preparation), *SHADERS[name][1])

    again = session().run(replace(spec, prepare=mistranslated))
    assert again.status == "failed"
    assert [run.mismatches for run in again.runs] == [run.mismatches for run in finding.runs]


@pytest.mark.parametrize(
    "source",
    [
        kernel("if src[i] > 100 { dst[i] = 1; }"),
        kernel("dst[i] = dst[i];"),
        "@compute @workgroup_size(1) fn main() {}",
        "@vertex fn main() -> @builtin(position) vec4f { return vec4(9, 9, 0, 1); }",
        "@fragment fn main() -> @location(0) f32 { discard; return 1; }",
    ],
)
def test_writing_nothing_is_inconclusive(examine, source):
    finding = examine(source)
    assert finding.verdict == "inconclusive"
    assert "nothing" in finding.reason


def test_a_zero_that_is_written_counts_but_is_said_to_show_little(examine):
    finding = examine("@fragment fn main() -> @location(0) vec4f { return vec4f(); }")
    assert (finding.verdict, finding.notes) == (
        "agrees",
        ["it wrote only zeros and ones, so this shows little"],
    )


def test_a_target_that_writes_nothing_differs(examine):
    assert examine(kernel("dst[i] = src[i];"), ("dst[i] = src[i]", "dst[i] += 0 * src[i]")).draft


@pytest.mark.parametrize("reference", [False, True])
def test_a_run_that_differs_from_itself_is_inconclusive(examine, reference):
    turns = itertools.count(1)

    def unsteady(run):
        if run.reference != reference:
            return run
        return replace(run, outputs={"dst": run.outputs["dst"][:-1] + bytes([next(turns) + 60])})

    finding = examine(kernel("dst[i] = src[i];"), change=unsteady)
    assert finding.verdict == "inconclusive"
    assert finding.reason.endswith("differs from itself when repeated")


@pytest.mark.parametrize("reference", [False, True])
def test_a_run_that_does_not_finish_is_inconclusive(examine, reference):
    def stopped(run):
        late = replace(run, status="crashed", message="the run did not finish", outputs={})
        return late if run.reference == reference else run

    finding = examine(kernel("dst[i] = src[i];"), change=stopped)
    assert finding.verdict == "inconclusive"
    assert finding.reason.endswith(": the run did not finish")


@pytest.mark.parametrize(
    ("body", "mistranslation", "reason"),
    [
        ("dst[i] = sqrt(-2 - src[i]);", ("sqrt(", "("), "an infinity or a NaN"),
        ("dst[i] = sqrt(-2 - src[i]);", None, "infinite or NaN"),
        (
            "dst[i] = fract(sin(src[i] * 1e4 + 3) * 1e5);",
            ("1e4 + 3", "1e4 + 3.002"),
            "a rounding error in the inputs",
        ),
        ("dst[i] = src[i + 100000] + 2;", ("+ 2", "+ 2 + src[i + 100000]"), "out of bounds"),
    ],
)
def test_what_the_language_leaves_open_is_inconclusive(examine, body, mistranslation, reason):
    finding = examine(kernel(body), mistranslation)
    assert finding.verdict == "inconclusive"
    assert reason in finding.reason


def test_a_real_difference_is_not_excused_by_a_sensitive_value_beside_it(examine):
    source = kernel("dst[i] = fract(sin(src[i] * 1e4) * 1e5); dst[i + 99] = src[i] * 2;")
    assert examine(source, ("* 2", "* 3")).verdict == "differs"


@pytest.mark.parametrize(("factor", "verdict"), [("3.000001", "inconclusive"), ("3.5", "differs")])
def test_the_bits_of_a_float_may_differ_by_rounding_but_not_by_more(examine, factor, verdict):
    declarations = "@group(0) @binding(2) var<storage, read_write> words: array<u32>;"
    source = kernel("words[i] = bitcast<u32>(src[i] * 3);", declarations)
    assert examine(source, ("* 3", f"* {factor}")).verdict == verdict


def test_a_difference_that_cannot_be_saved_is_a_clear_error(examine, tmp_path):
    finding = examine(kernel("dst[i] = src[i] * 2;"), ("* 2", "* 3"))
    with pytest.raises(UsageError, match="cannot save the difference in"):
        save_test(examine.subject, finding.draft, tmp_path, tmp_path / "a.wgsl")


def test_what_no_reference_runs_is_unsupported(examine):
    finding = examine(
        """enable chromium_experimental_pixel_local;
        struct Tile { count: u32 }
        var<pixel_local> tile: Tile;
        @fragment fn main() { tile.count++; }"""
    )
    assert (finding.verdict, finding.broken) == ("unsupported", False)
    assert "pixel_local" in finding.reason
