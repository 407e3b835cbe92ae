from transforming import assert_transforms


def test_a_swap_gets_its_khr_name():
    source = """
        enable subgroups;
        @compute @workgroup_size(1) fn main() { let x = quadSwapX(1.0); }"""
    expected = """
        @compute @workgroup_size(1, 1, 1)
        fn main() {
          let x = $subgroupQuadSwapHorizontal(1.0)
        }"""
    assert_transforms("glsl_subgroups", source, expected, target="glsl")
