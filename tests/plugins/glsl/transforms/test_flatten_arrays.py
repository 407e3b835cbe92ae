from transforming import assert_transforms


def test_two_indices_become_one():
    source = """
        var<private> grid: array<array<f32, 3>, 2>;
        @compute @workgroup_size(1) fn main() { var i = 1; grid[i][2] = 1; }"""
    expected = """
        var<private> grid: array<f32, 6> = array<f32, 6>()

        @compute @workgroup_size(1, 1, 1)
        fn main() {
          var i: i32 = 1
          grid[(u32(i) * 3u) + 2u] = 1.0
        }"""
    options = {"flatten_arrays": True}
    assert_transforms("glsl_flatten_arrays", source, expected, target="glsl", options=options)
