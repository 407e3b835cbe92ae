from transforming import assert_transforms, assert_unchanged


def test_a_tree_is_converted_once():
    assert_transforms(
        "signed_overflow",
        """
        fn f(a: i32, v: vec2i, u: u32) -> u32 {
          let sum = a * 3 + i32(u);
          let scaled = -v * a;
          return u32(a - 1);
        }
        """,
        """
        fn f(a: i32, v: vec2<i32>, u: u32) -> u32 {
          let sum = i32((u32(a) * 3u) + u)
          let scaled = vec2<i32>((vec2<u32>(0) - vec2<u32>(v)) * u32(a))
          return u32(a) - 1u
        }
        """,
    )


def test_what_cannot_overflow():
    assert_unchanged(
        "signed_overflow",
        """
        fn f(n: i32, u: u32) -> u32 {
          for (var i = 0; i < n; i++) { for (var j = -2; j <= 2; j++) { _ = -j * j + (n & 255); } }
          return u * u;
        }
        """,
    )


def test_a_counter_that_may_wrap():
    assert_transforms(
        "signed_overflow",
        """
        fn f(n: i32) { for (var i = 0; i <= n; i++) {} }
        """,
        """
        fn f(n: i32) {
          loop {
            setup {
              var i: i32 = 0
            }
            while i <= n
            continuing {
              i = i32(u32(i) + 1u)
            }
          }
        }
        """,
    )
