from transforming import assert_transforms, assert_unchanged


def test_counts_wrap():
    assert_transforms(
        "shift_counts",
        """
        fn f(a: i32, v: vec2u, n: u32) { let b = a << n; let c = v >> v; }
        """,
        """
        fn f(a: i32, v: vec2<u32>, n: u32) {
          let b = a << (n & 31u)
          let c = v >> (v & vec2<u32>(31))
        }
        """,
    )


def test_known_to_be_small():
    assert_unchanged(
        "shift_counts",
        """
        fn f(a: i32, n: u32) { _ = a << 31; _ = a >> (n % 4 * 8); }
        """,
    )
