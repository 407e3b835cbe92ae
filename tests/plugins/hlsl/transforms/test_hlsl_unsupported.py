import pytest

from hlsl import hlsl, refusal

FETCH = "enable chromium_experimental_framebuffer_fetch;\n"


@pytest.mark.parametrize(
    "source",
    [
        "@fragment fn main(@color(2) last: vec4f) {}",
        "struct In { @color(2) last: vec4f }\n@fragment fn main(v: In) {}",
    ],
)
def test_framebuffer_fetch_is_refused_by_name(source):
    error = refusal(FETCH + source)
    assert "no framebuffer fetch" in error.message
    assert "@color(2)" in error.message
    assert error.line == 2


def test_another_entry_point_of_the_file_still_translates():
    source = FETCH + "@fragment fn a(@color(0) last: f32) {}\n@fragment fn b() {}"
    assert hlsl(source, "b").function == "b"


@pytest.mark.parametrize(
    ("attributes", "message"),
    [
        ("@workgroup_size(n, 33)", "not 32 x 33 x 1"),
        ("@workgroup_size(1, 1, 65)", "not 1 x 1 x 65"),
        ("@workgroup_size(n) @subgroup_size(2)", "from 4 to 128 invocations, not 2"),
    ],
)
def test_sizes_that_dxc_does_not_take(attributes, message):
    head = "enable subgroups, subgroup_size_control; override n = 32;"
    assert message in refusal(f"{head} @compute {attributes} fn main() {{}}").message
    hlsl(f"{head} @compute @workgroup_size(n, 32) fn main() {{}}")
