"""What this plugin registers: the back end, and each transform with the reasons for its place."""

from __future__ import annotations

from shaderbuild import hookimpl
from shaderbuild.plugin import BackEnd, Transform, lazy
from shaderbuild_glsl.options import OPTIONS, checked_version

_MAIN = {"glsl_entry_point": "it works on the stage's variables, or adds to `main`"}
_NO_LETS = {"inline_pointer_lets": "each place and handle must show its variable"}
_ROOTS = {**_NO_LETS, "specialize_pointer_parameters": "each place must start from its variable"}

# GLSL's signed integers wrap as WGSL's do, so `signed_overflow` is not among these.
_PIPELINE: dict[str, dict[str, str]] = {
    "glsl_plan_slots": {},
    "library_constants": {},
    "substitute_overrides": {},
    "empty_entry_point": {},
    "drop_unused_values": {},
    "fold_lets": {},
    "loops_to_for": {},
    "glsl_check_version": {"empty_entry_point": "a library's entry point is a compute shader"},
    "glsl_zero_variables": {},
    "glsl_wide_stages": {"empty_entry_point": "it declares the entry point's modes"},
    "bounds_checks": {},
    "inline_pointer_lets": {},
    "specialize_pointer_parameters": {},
    "external_textures": {},
    "saturating_conversions": {},
    "integer_division": {},
    "shift_counts": {},
    "float_remainder": {},
    "integer_clamp": {},
    "bit_builtins": {},
    "pack_builtins": {},
    "zero_workgroup_memory": {},
    "glsl_wide_operations": {
        **_ROOTS,
        "glsl_wide_stages": "that gives payloads their locations",
        "integer_division": "the remainders that it writes are GLSL's own",
    },
    "demote_to_helper": {},
    "glsl_specialize_handles": {**_NO_LETS, "external_textures": "that adds such parameters"},
    "glsl_entry_point": {
        "zero_workgroup_memory": "that may add a built-in parameter",
        "demote_to_helper": "that discards where the entry point returns",
    },
    "glsl_library": {"glsl_specialize_handles": "it marks the functions that will be printed"},
    "glsl_initializers": _MAIN,
    "glsl_wide_open_arrays": {"substitute_overrides": "it is for the lengths that are left"},
    "glsl_wide_interlock": _MAIN,
    "glsl_flatten_io_blocks": _ROOTS,
    "glsl_wide_whole_blocks": {"glsl_flatten_io_blocks": "that leaves fewer blocks"},
    "glsl_mask_outputs": {**_MAIN, "glsl_flatten_io_blocks": "a member is masked as a variable"},
    "glsl_pixel_local": {**_MAIN, "glsl_mask_outputs": "a masked colour is not written"},
    "glsl_framebuffer_fetch": {**_MAIN, "glsl_specialize_handles": "a load must name its input"},
    "glsl_clip_space": _MAIN,
    "glsl_discards": _MAIN,
    "glsl_builtin_variables": {
        "glsl_clip_space": "that finds the position by its interface",
        "glsl_discards": "that finds the sample mask by its interface",
    },
    "glsl_wide_own_vertex": {"glsl_builtin_variables": "that converts `gl_InvocationID`"},
    "glsl_varyings": {
        "glsl_builtin_variables": "all inputs and outputs that are left are varyings"
    },
    "glsl_wide_interface": {"glsl_varyings": "it adds to those declarations"},
    "glsl_wide_images": {"glsl_framebuffer_fetch": "that takes the loads of subpass inputs"},
    "glsl_textures": {"bounds_checks": "that adds size queries"},
    "glsl_sdl3_images": dict.fromkeys(
        ["glsl_textures", "glsl_wide_images"], "it replaces the loads that that makes"
    ),
    "glsl_storage_textures": {"glsl_textures": "it looks for the loads and stores that that makes"},
    "glsl_combine_samplers": {
        "glsl_textures": "that pairs the textures with their samplers",
        "glsl_specialize_handles": "both of a pair must be variables",
    },
    "glsl_subgroups": {},
    "glsl_atomics": {"zero_workgroup_memory": "that adds atomic stores and a barrier"},
    "glsl_flatten_arrays": _ROOTS,
    "glsl_builtins": {"glsl_flatten_arrays": "that divides an array's length"},
    "glsl_row_major_wrapper": _ROOTS,
    "glsl_wide_references": _ROOTS,
    "glsl_buffer_layouts": {
        "glsl_wide_references": "that makes them look like arrays of buffers",
        "glsl_atomics": "it moves the places of GLSL's own atomics",
        "glsl_builtins": "it moves the places whose `length()` is taken",
        "glsl_row_major_wrapper": "that finds the source's own members",
    },
    "glsl_bitcasts": {"glsl_buffer_layouts": "raw words are read by bitcasts"},
    "glsl_legacy_remainder": {"glsl_buffer_layouts": "that finds a component by a remainder"},
    "glsl_temporaries": {"glsl_bitcasts": "it names GLSL's operations, not WGSL's"},
    "promote_initializers": {},
    "glsl_zero_values": _MAIN,
    "glsl_legacy_arrays": {
        "promote_initializers": "an array must be constructed only where it is declared",
        "glsl_zero_values": "an array of zeros needs no copy",
    },
    "continue_in_switch": {},
    "glsl_legacy_switch": {"continue_in_switch": "its loop would catch a `continue`"},
    "lower_continuing": {},
    "glsl_legacy_loops": {"lower_continuing": "it takes loops in the form of C's `for`"},
    "glsl_bind_resources": {
        "glsl_buffer_layouts": "that decides which buffers are blocks",
        "glsl_combine_samplers": "that makes the textures that are bound",
    },
    "sdl3_bindings": {},
}
"""In order. For each of this plugin's own, what it must follow, and why."""

_BEFORE = {
    "glsl_wide_operations": {"demote_to_helper": "that takes the demotions that are left"},
    "glsl_wide_images": {"glsl_storage_textures": "that looks for the loads and stores"},
    "glsl_sdl3_images": {"glsl_storage_textures": "what it makes plain needs no format"},
    "glsl_bind_resources": {"sdl3_bindings": "that moves what this places"},
    "glsl_plan_slots": {"substitute_overrides": "it reads the source as it was written"},
    "glsl_check_version": {"bounds_checks": "the unsigned indices that that adds are allowed"},
    "glsl_zero_variables": {"zero_workgroup_memory": "that zeroes what this asks to be zero"},
    "glsl_legacy_arrays": {"lower_continuing": "it may add statements to a loop's update"},
    "glsl_temporaries": {"lower_continuing": "it may add statements to a loop's update"},
}


@hookimpl
def shaderbuild_transforms() -> list[Transform]:
    return [
        Transform(name, lazy(_module_of(name)), after=after, before=_BEFORE.get(name, {}))
        for name, after in _PIPELINE.items()
        if name.startswith("glsl_")
    ]


@hookimpl
def shaderbuild_back_ends() -> list[BackEnd]:
    return [
        BackEnd(
            "glsl",
            lazy(f"{__package__}.printing.document", "print_module"),
            suffix=".glsl",
            transforms=list(_PIPELINE),
            options=OPTIONS,
            sees_whole=True,
            check_options=checked_version,
        )
    ]


def _module_of(name: str) -> str:
    path = "transforms." + name.removeprefix("glsl_")
    return f"{__package__}.{path.replace('transforms.wide_', 'wide.')}"
