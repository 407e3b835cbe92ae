"""DXC's command line for a job. The executable and the library take the same one."""

from __future__ import annotations

import re

from shaderbuild.plugin import CompileJob

SOURCE_NAME = "shader.hlsl"
"""What DXC calls every job's code. Debug information records it, so it names no folder."""
PROFILES = {
    "vertex": "vs",
    "fragment": "ps",
    "compute": "cs",
    "geometry": "gs",
    "tess_control": "hs",
    "tess_evaluation": "ds",
    "task": "as",
    "mesh": "ms",
}
LIBRARY_STAGES = "ray_generation intersection any_hit closest_hit miss callable library".split()
"""These are compiled as a library that exports the one function, or for the last all of them."""

# Naming one SPIR-V extension forbids each that is not named. So those outside KHR are listed here,
# by a word that shows the need for them: an old DXC refuses a name that it does not know.
_EXTENSIONS = {
    "SPV_EXT_demote_to_helper_invocation": ("discard", "clip", "ishelperlane"),
    "SPV_EXT_descriptor_indexing": ("nonuniformresourceindex", "[]"),
    "SPV_EXT_fragment_fully_covered": ("sv_innercoverage",),
    "SPV_EXT_fragment_shader_interlock": ("rasterizerordered", "shader_interlock"),
    "SPV_EXT_mesh_shader": ("setmeshoutputcounts", "dispatchmesh"),
    "SPV_EXT_shader_stencil_export": ("sv_stencilref",),
    "SPV_EXT_shader_viewport_index_layer": ("sv_rendertargetarrayindex", "sv_viewportarrayindex"),
    "SPV_NV_shader_subgroup_partitioned": ("wavematch", "wavemultiprefix"),
}

# These would change the preprocessing, the layouts or the language of code that was already read.
_READING_FLAG = re.compile(r"[-/](D|I|Zp[rc]|HV|T|E|enable.16bit.types|no.legacy.cbuf|Gec)")


class UnfitJobError(Exception):
    """No command line can compile the job as its options ask."""


def arguments_for(format: str, job: CompileJob) -> list[str]:
    """Every argument but the input and output files."""
    if job.stage not in PROFILES and job.stage not in LIBRARY_STAGES:
        raise UnfitJobError(f"there is no shader profile for the stage '{job.stage}'")
    major, minor = _shader_model(job)
    if "untranslated" in job.requirements:
        _check_untranslated(job, (major, minor))
    arguments = ["-T", f"{PROFILES.get(job.stage, 'lib')}_{major}_{minor}"]
    if job.stage != "library":
        arguments += ["-E" if job.stage in PROFILES else "-exports", job.function]
    arguments += ["-HV", str(job.requirements.get("hlsl_version", 2021))]
    arguments.append(f"-O{job.options['optimization']}")
    if job.requirements.get("16bit_types"):
        arguments.append("-enable-16bit-types")
    if format == "spirv":
        arguments += _spirv_arguments(job)
    if job.options["debug"]:
        arguments += ["-Zi"] if format == "spirv" else ["-Zi", "-Qembed_debug"]
    return [*arguments, *job.options["extra_flags"]]


def _check_untranslated(job: CompileJob, model: tuple[int, int]) -> None:
    for flag in job.options["extra_flags"]:
        if _READING_FLAG.match(flag):
            raise UnfitJobError(
                f"an HLSL source is preprocessed and reflected before the option 'extra_flags' "
                f"applies, so that cannot hold {flag}; use a source option or a #pragma"
            )
    read_as = job.requirements["shader_model"]
    if job.requirements["untranslated"]["reads_shader_model"] and model != _version(read_as):
        raise UnfitJobError(
            f"the source asks for its shader model, and was preprocessed for {read_as}; set its "
            f"source option 'shader_model' to the target's {model[0]}.{model[1]}"
        )


def _shader_model(job: CompileJob) -> tuple[int, int]:
    needed = _version(job.requirements.get("shader_model", "6.0"))
    reason = ""
    if job.requirements.get("16bit_types") and needed <= (6, 2):
        needed, reason = (6, 2), " for its 16-bit types"
    if job.options["shader_model"] is None:
        return needed
    chosen = _version(job.options["shader_model"])
    if chosen < needed:
        raise UnfitJobError(
            f"the shader needs shader model {needed[0]}.{needed[1]}{reason}, but the option "
            f"'shader_model' is {job.options['shader_model']}; raise it, or leave it out"
        )
    return chosen


def _version(text: str) -> tuple[int, int]:
    major, _, minor = text.partition(".")
    return int(major), int(minor)


def _spirv_arguments(job: CompileJob) -> list[str]:
    version = job.options["vulkan_version"]
    arguments = [
        "-spirv",
        f"-fspv-target-env=vulkan{version}",
        # The same HLSL must find a cbuffer's members at the offsets that it does on D3D12.
        "-fvk-use-dx-layout",
    ]
    if job.stage == "fragment":
        # D3D's SV_Position.w is the clip w, and Vulkan's FragCoord.w its reciprocal.
        arguments.append("-fvk-use-dx-position-w")
    # Left to choose, DXC declares an NVIDIA extension for any wave operation. Before Vulkan 1.3 it
    # also makes `discard` a kill, where D3D and WGSL keep the invocation as a helper.
    code = job.code.lower()
    needed = [name for name, words in _EXTENSIONS.items() if any(word in code for word in words)]
    return [*arguments, *(f"-fspv-extension={name}" for name in ("KHR", *needed))]
