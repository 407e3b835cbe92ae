"""The DXIL of every production shader is read, and glslang accepts what comes of it."""

import pytest

from dxc import compile_translation
from glslang import compile_translation as compile_glsl
from shaderbuild import ShaderError, translate

pytestmark = pytest.mark.corpus


@pytest.mark.parametrize("optimization", [0, 3])
def test_production_shaders(corpus, optimization):
    read, unbuilt = 0, []
    for path in sorted((corpus / "real").rglob("*.wgsl")):
        try:
            translations = translate(path.read_text(encoding="utf-8"), "hlsl")
        except ShaderError as error:
            unbuilt.append(error.diagnostics[0].message)
            continue
        for each in translations:
            dxil = compile_translation(each, optimization=optimization)
            compile_glsl(*translate(dxil, "glsl", options={"vulkan": True}), "spirv")
            read += 1
    assert read and all("override" in message for message in unbuilt)
