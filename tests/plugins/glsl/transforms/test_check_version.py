import pytest

from shaderbuild import ShaderError
from transforming import assert_unchanged, transformed


def test_a_compute_shader_needs_a_version_that_has_them():
    source = "@compute @workgroup_size(1) fn main() {}"
    assert_unchanged("glsl_check_version", source, target="glsl", options={"version": 310})
    with pytest.raises(ShaderError, match="GLSL ES 300 has no compute"):
        transformed("glsl_check_version", source, target="glsl", options={"version": 300})


def test_a_struct_whose_members_double_at_each_level_is_refused():
    structs = "".join(f"struct S{n + 1} {{ a: S{n}, b: S{n} }}" for n in range(24))
    source = "struct S0 { a: u32 }" + structs + "@fragment fn main() { var tree: S24; }"
    with pytest.raises(ShaderError, match="limit"):
        transformed("glsl_check_version", source, target="glsl")
