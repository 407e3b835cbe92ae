"""Switch off each transform on the way to HLSL or Vulkan GLSL, and a shipped case shows it.

Each table gives, for a transform, a part of that case's name. `docs/conformance.md` lists them.
"""

import pytest

from gpu import CASES, SPECS, case_outcome, session
from shaderbuild.errors import PluginError
from shaderbuild.testing.specs import Preparation

WRONG_ANSWER = {
    "bounds_checks": "a load from far outside a local array",
    "first_index": "vertex_index includes the first vertex",
    "integer_division": "int_divide_by_zero_and_overflow",
    "numeric_builtins": "float_round_sign_and_fract",
    "position_w": "position has the pixel's centre",
    "saturating_conversions": "float_to_int_saturates",
    "signed_overflow": "int_signed_overflow_wraps",
    "uniform_buffers": "kernel_ray_sphere",
    "zero_workgroup_memory": "workgroup_memory_starts_at_zero",
}
DOES_NOT_BUILD = {
    "array_length": "array_length_after_header",
    "assign_registers": "bindings_in_several_groups",
    "barrier_functions": "array_copy_between_address_spaces",
    "bit_builtins": "bits_extract_and_insert",
    "drop_unused_values": "a phony assignment",
    "entry_point_io": "both stages use one struct",
    "external_textures": "two planes are converted",
    "generalize_barriers": "array_copy_between_address_spaces",
    "generalize_textures": "textures/2d.test.toml: textureLoad",
    "immediate_data": "immediate_matrices",
    "inline_pointer_lets": "kernel_tiled_matmul",
    "interlocked_atomics": "atomic_compare_exchange",
    "linear_indices": "global_invocation_index",
    "lower_continuing": "a loop's continuing block",
    "num_workgroups": "compute_builtins_in_struct",
    "pack_builtins": "pack_normalized_floats",
    "pixel_local": "each type of member",
    "promote_initializers": "array_constant_indexed_at_run_time",
    "resizing_bitcasts": "f16_bitcast",
    "shader_requirements": "f16_arithmetic",
    "specialize_pointer_parameters": "pointer_parameter_storage",
    "storage_buffers": "array_copy_between_address_spaces",
    "subgroup_inputs": "subgroup_size and subgroup_invocation_id agree",
    "substitute_overrides": "given values replace the defaults",
    "texture_methods": "textures/2d.test.toml: textureLoad",
    "wave_operations": "subgroupShuffleUp",
    "workgroup_uniform_load": "workgroup_uniform_load",
    "wrap_entry_point": "compute_builtins_in_struct",
}
RIGHT_BY_LUCK = {
    "continue_in_switch": "switch_continue_inside_loop",
    "copy_arguments": "passed by value keeps it",
    "endless_loops": "a loop that would never end",
    "polyfill_smoothstep": "smoothstep falls",
    "final_return": "functions that end in a loop",
    "float_remainder": "float_remainder_truncates",
    "integer_clamp": "an integer clamp with crossed limits",
    "keep_copies": "array_copy_between_address_spaces",
    "shift_counts": "int_shift_count_wraps",
}
"""HLSL or SPIR-V leaves the result open, or another compiler errs. Here it comes out right."""
FOR_READERS = ("fold_lets", "loops_to_for")

GLSL = {
    "differs": {
        "bounds_checks": "a store outside a workgroup array",
        "demote_to_helper": "helpers finish a loop",
        "integer_division": "int_divide_by_zero_and_overflow",
        "saturating_conversions": "float_to_int_saturates",
    },
    "refused": {
        "float_remainder": "float_remainder_truncates",
        "glsl_atomics": "atomic_compare_exchange",
        "glsl_bind_resources": "bindings_in_several_groups",
        "glsl_bitcasts": "f16_bitcast",
        "glsl_buffer_layouts": "uniform_matcx2_members",
        "glsl_builtin_variables": "position has the pixel's centre",
        "glsl_builtins": "float_modf_frexp_ldexp",
        "glsl_combine_samplers": "a texture and a sampler pass through two functions",
        "glsl_entry_point": "both stages use one struct",
        "glsl_pixel_local": "each type of member",
        "glsl_specialize_handles": "a fragment shader stores through a parameter",
        "glsl_storage_textures": "textureStore to 2d clamps",
        "glsl_subgroups": "subgroupAdd, with its scans",
        "glsl_textures": "textures/2d.test.toml: textureLoad",
        "glsl_varyings": "both stages use one struct",
    },
}
"""By the run's result: GLSL's own transforms, and shared ones that show more there."""


def case(part):
    return next(name for name in CASES if part in name)


def translations(name, without=()):
    programs = session(references=()).programs
    scenario = SPECS[name].prepare(Preparation(programs))
    way = programs.paths({**scenario.options, "disable_transforms": list(without)})[0]
    return [programs.translate(s, way) for step in scenario.steps for s in step.stages.values()]


def result_without(transform, part, format="hlsl", **options):
    assert case_outcome(case(part), format=format, options=options).status == "passed"
    options["disable_transforms"] = [transform]
    try:
        run = case_outcome(case(part), format=format, options=options).runs[0]
    except PluginError:  # A later transform, or the printer, meets what it counts on being gone.
        return "refused"
    return run.result


def need_llvmpipe():
    if "llvmpipe" not in session(references=()).device.name:
        pytest.skip("what another driver does with undefined behaviour is its own affair")


@pytest.mark.parametrize(("transform", "part"), WRONG_ANSWER.items())
def test_a_case_gives_a_wrong_answer_without(transform, part):
    need_llvmpipe()
    assert result_without(transform, part) == "differs"


@pytest.mark.parametrize(("transform", "part"), DOES_NOT_BUILD.items())
def test_a_case_does_not_build_without(transform, part):
    assert result_without(transform, part) == "refused"


@pytest.mark.parametrize(("transform", "part"), RIGHT_BY_LUCK.items())
def test_mesa_gives_the_right_answer_to_other_code_without(transform, part):
    need_llvmpipe()
    (usual,), (bare,) = translations(case(part)), translations(case(part), [transform])
    assert usual.code != bare.code
    assert result_without(transform, part) == "agrees"


@pytest.mark.parametrize(
    ("transform", "part", "result"),
    [(*row, result) for result, rows in GLSL.items() for row in rows.items()],
)
def test_a_case_fails_through_glsl_without(transform, part, result):
    need_llvmpipe()
    assert result_without(transform, part, "glsl", vulkan=True) == result


def test_no_other_transform_changes_any_case_in_hlsl():
    """The rest are for libraries, for other languages, or for options that are off."""
    listed = {*WRONG_ANSWER, *DOES_NOT_BUILD, *RIGHT_BY_LUCK, *FOR_READERS}
    way = session(references=()).programs.paths({})[0]
    others = [each.name for each in way.route.transforms if each.name not in listed]

    def code(name, without=()):
        return [each.code for each in translations(name, without)]

    for name in CASES:
        if (usual := code(name)) != code(name, others):
            culprits = [each for each in others if code(name, [each]) != usual]
            pytest.fail(f"list {culprits} in a table above, with the case '{name}'")
