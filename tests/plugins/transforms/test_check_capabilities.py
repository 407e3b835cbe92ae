import pytest

from shaderbuild import ShaderError
from transforming import assert_unchanged, transformed


def test_only_what_the_back_end_does_not_take_is_refused():
    source = """#version 460
        layout(binding = 0) coherent buffer Data { uint n; } data;
        void main() { data.n = 1u; }"""
    assert_unchanged("check_capabilities", source, language="comp", target="hlsl")
    message = "the WGSL back end has no coherent or volatile memory, which 'data' needs"
    with pytest.raises(ShaderError, match=message):
        transformed("check_capabilities", source, language="comp", target="wgsl")
