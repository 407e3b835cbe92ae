from transforming import assert_transforms


def test_an_override_that_divides_is_never_zero():
    source = """#version 460
        layout(constant_id = 0) const uint N = 2u;
        void main() { uint x = 8u; x = x / N; }"""
    expected = """
        fn main() {
          var x: u32 = 8u
          x = x / select(N, 1u, N == 0u)
        }"""
    options = {"keep_overrides": True}
    assert_transforms(
        "guard_override_expressions",
        source,
        expected,
        function="main",
        language="comp",
        options=options,
        target="wgsl",
    )
