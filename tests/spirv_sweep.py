"""Take the corpus's SPIR-V to each target, and have that target's own compiler judge it."""

import csv
import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import dxc
import glslang
from shaderbuild import ShaderError, check, translate
from spirv import module_of, run_tool

_FLAGS = {
    "--separate-shader-objects": {"separate_shader_objects": True},
    "--relax-nan-checks": {"relax_nan": True},
    "--force-zero-initialized-variables": {"zero_variables": True},
    "--emit-line-directives": {"line_directives": True},
    "--glsl-force-flattened-io-blocks": {"flatten_io_blocks": True},
    "--glsl-emit-push-constant-as-ubo": {"immediates": "uniform_buffer"},
    "--disable-storage-image-qualifier-deduction": {"deduce_image_access": False},
    "--glsl-ext-framebuffer-fetch-noncoherent": {"coherent_fetch": False},
    "--es": {"es": True},
}


@dataclass(frozen=True)
class Row:
    path: str
    file: Path
    build: str
    flags: str
    gl: bool
    vk: bool


def rows_of(corpus, set):
    with open(corpus / "index.tsv", encoding="utf-8", newline="") as file:
        listed = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    for row in (each for each in listed if each["set"] == set):
        note = dict(item.split("=", 1) for item in row["note"].split("; ") if "=" in item)
        verdicts = [note[f"spirv_cross_{api}"] == "ok" for api in ("gl", "vk")]
        flags = note.get("spirv_cross_flags", "")
        yield Row(row["path"], corpus / row["path"], note["build"], flags, *verdicts)


@cache
def binary_of(row):
    if row.build == "none":
        return row.file.read_bytes()
    tool, *arguments = row.build.replace("glslangValidator", "glslang").split()
    return run_tool(tool, *arguments, given=row.file.read_bytes(), suffix=row.file.suffix)


def opengl_options(row):
    """Our options for the row's flags of SPIRV-Cross. With no version there, it is 460."""
    version = re.search(r"--version (\d+)", row.flags)
    options = {"version": int(version[1]) if version else 460}
    for flag in row.flags.split():
        options |= _FLAGS.get(flag, {})
    fetches = re.findall(r"framebuffer-fetch (\d) (\d)", row.flags)
    options["subpass_colors"] = [{"index": int(i), "location": int(at)} for i, at in fetches]
    if "--flatten-ubo" in row.flags:
        variables = module_of(binary_of(row)).variables
        options["flatten_blocks"] = [each.name for each in variables if each.space == "uniform"]
    return options


def verdict(binary, target, options):
    """ "" if every entry point is accepted, else "refused: ..." or "invalid: ..."."""
    try:
        module_of(binary)
        translations = translate(binary, target, options=options)
    except ShaderError as error:
        return "refused: " + error.diagnostics[0].message
    for made in translations:
        if target == "wgsl":
            try:
                check(made.code)
            except ShaderError as error:
                return "invalid: " + error.diagnostics[0].message
            continue
        if target == "glsl":
            compiled = glslang.try_translation(made)
        else:
            needs = made.reflection["requirements"]
            compiled = dxc.try_hlsl(made.code, made.function, made.stage, "dxil", needs)
        if compiled.binary is None:
            errors = [each.message for each in compiled.messages if each.severity == "error"]
            return "invalid: " + "; ".join(errors[:2])
    return ""
