"""The corpus's SPIR-V is translated to code that compiles, or is clearly refused.

With `-s`, each test prints its figure.
"""

import pytest

from spirv import optimised
from spirv_sweep import binary_of, opengl_options, rows_of, verdict

pytestmark = pytest.mark.corpus

VULKAN = {"vulkan": True, "version": 460, "keep_overrides": True}

# The start of each verdict, by file name. A listed file that passes fails the test too.
KNOWN_ON_VULKAN = {
    "workgroup-size-spec-constant-array.vk.comp": "refused: Vulkan GLSL cannot give",
}
KNOWN_ON_OPENGL = {
    "bfloat16.vk.nocompat.comp": "refused: word 211: OpTypeFloat: bfloat16",
    "int-attribute.legacy.vert": "refused: GLSL ES 100 has no integer inputs",
}
KNOWN_IN_HLSL = {
    "device-group.nocompat.vk.vert": "refused: HLSL has no built-in value 'device_index'",
    "inf-nan-constant-double.asm.frag": (
        "refused: the HLSL back end cannot pass f64 in or out of a stage"
    ),
    "post-depth-coverage-es.frag": (
        "refused: the HLSL back end has no execution mode `post_depth_coverage`"
    ),
    "post-depth-coverage.frag": (
        "refused: the HLSL back end has no execution mode `post_depth_coverage`"
    ),
    "shader-arithmetic-8bit.nocompat.vk.frag": "refused: HLSL has no 8-bit integers",
    "small-storage.vk.vert": "refused: HLSL has no 8-bit integers",
    "transform-feedback-decorations.vert": (
        "refused: the HLSL back end has no `xfb_buffer` qualifier"
    ),
    "unity_webgpu_0000014C8759A070.vs.spv": "refused: 'UnityInstancing_Terrain' has 951920 bytes",
    "unity_webgpu_0000014D83B59020.vs.spv": "refused: 'UnityInstancing_Terrain' has 951920 bytes",
}


def failures_of(rows, target, options, prepare=lambda binary: binary):
    verdicts = {row: verdict(prepare(binary_of(row)), target, options(row)) for row in rows}
    failures = {row.file.name: text for row, text in verdicts.items() if text}
    passed = sum(not text for text in verdicts.values())
    print(f"\n{target}: {passed} of {len(rows)}")
    return failures


def assert_known(failures, known):
    assert {name: text[: len(known.get(name, text))] for name, text in failures.items()} == known


def invalid(failures):
    return {name: text for name, text in failures.items() if not text.startswith("refused")}


@pytest.mark.parametrize(("set", "known"), [("spirv", KNOWN_ON_VULKAN), ("stages", {})])
def test_vulkan_glsl(corpus, set, known):
    rows = [row for row in rows_of(corpus, set) if row.vk]
    assert_known(failures_of(rows, "glsl", lambda row: VULKAN), known)


def test_no_options_are_enough_for_any_stage(corpus):
    rows = [row for row in rows_of(corpus, "stages") if row.vk]
    assert failures_of(rows, "glsl", lambda row: {}) == {}


def test_vulkan_glsl_of_the_other_rows_is_valid_or_refused(corpus):
    rows = [row for set in ("spirv", "stages") for row in rows_of(corpus, set) if not row.vk]
    assert invalid(failures_of(rows, "glsl", lambda row: VULKAN)) == {}


def test_vulkan_glsl_after_optimisation(corpus):
    rows = [row for row in rows_of(corpus, "spirv") if row.vk and "glslang" in row.build]
    rows += [row for row in rows_of(corpus, "spirv") if row.build == "none"]
    known = {"workgroup-size-spec-constant-array.vk.comp": "refused: Vulkan GLSL cannot give two"}
    assert_known(failures_of(rows, "glsl", lambda row: VULKAN, optimised), known)


def test_opengl_with_each_rows_flags(corpus):
    rows = [row for row in rows_of(corpus, "spirv") if row.gl]
    assert_known(failures_of(rows, "glsl", opengl_options), KNOWN_ON_OPENGL)


def test_hlsl(corpus):
    rows = [row for row in rows_of(corpus, "spirv") if row.vk]
    assert_known(failures_of(rows, "hlsl", lambda row: {}), KNOWN_IN_HLSL)
