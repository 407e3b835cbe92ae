"""Translate WGSL to HLSL that DXC has accepted."""

from textwrap import dedent

import pytest

from dxc import compile_translation
from shaderbuild import ShaderError, translate


def hlsl(source, entry_point=None, overrides=None, **options):
    """The one Translation. It compiles to DXIL, or with `vulkan` to SPIR-V."""
    (translation,) = translate(
        dedent(source), "hlsl", entry_point=entry_point, overrides=overrides, options=options
    )
    compile_translation(translation, "spirv" if options.get("vulkan") else "dxil")
    return translation


def refusal(source, **options):
    """The error for a valid shader that the back end cannot write."""
    with pytest.raises(ShaderError) as caught:
        translate(dedent(source), "hlsl", options=options)
    (diagnostic,) = caught.value.diagnostics
    return diagnostic


def places(translation):
    """Each resource's register as text, such as "t3 space1", by name."""
    return {
        entry["name"]: "{class}{register} space{space}".format(**entry["target"])
        for key in ("bindings", "hidden")
        for entry in translation.reflection[key]
    }
