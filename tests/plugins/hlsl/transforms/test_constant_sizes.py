import pytest

from gpu import run_wgsl
from hlsl import hlsl, refusal
from transforming import assert_transforms

KEEP = {"keep_overrides": True}


def test_only_what_a_size_needs_is_changed():
    source = """
        override n = 4u;
        override width = max(n, 3);
        override other = min(n, 2);
        @compute @workgroup_size(width) fn main() { let x = other; }"""
    expected = """
        override n: u32 = 4u
        override width: u32 = select(3u, n, n > 3u)
        override other: u32 = min(n, 2u)

        @compute @workgroup_size(width, 1u, 1u)
        fn main() {
          let x = other
        }"""
    assert_transforms(["substitute_overrides", "constant_sizes"], source, expected, options=KEEP)


@pytest.mark.parametrize(
    ("size", "value"),
    [
        ("max(n, 5u)", 5),
        ("n / 3 + n % 3", 2),
        ("u32(f32(n) * 1.5)", 6),
        ("clamp(n, 1, 3) << 1", 6),
        ("abs(1 - bitcast<i32>(n))", 3),
        ("select(1u, 2u, n > 2)", 2),
    ],
)
def test_dxc_finds_the_size(size, value):
    source = f"""
        override n = 4u;
        var<workgroup> cells: array<u32, {size}>;
        @group(0) @binding(0) var<storage, read_write> count: atomic<u32>;
        @compute @workgroup_size({size}) fn main() {{ atomicAdd(&count, cells[0] + 1); }}"""
    hlsl(source, **KEEP)
    assert run_wgsl(source, options=KEEP)["count"] == value


def test_another_built_in_is_refused():
    source = "override n = 4u; @compute @workgroup_size(u32(sqrt(f32(n)))) fn main() {}"
    assert "cannot compute a size with 'sqrt'" in refusal(source, **KEEP).message


def test_a_float_override_is_refused_until_it_has_a_value():
    source = """
        override scale = 1.5;
        override width = u32(scale * 2);
        @compute @workgroup_size(width) fn main() {}"""
    assert "the float override 'scale'" in refusal(source, **KEEP).message
    hlsl(source, overrides={"scale": 4}, **KEEP)
