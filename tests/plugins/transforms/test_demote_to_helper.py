from transforming import assert_transforms, assert_unchanged


def test_writes_are_guarded_until_the_end():
    assert_transforms(
        "demote_to_helper",
        """
        struct Data { count: atomic<u32>, slope: f32 }
        @group(0) @binding(0) var<storage, read_write> data: Data;
        fn cut(x: f32) { if x < 0 { discard; } }
        @fragment fn main(@location(0) x: f32) -> @location(0) f32 {
          cut(x);
          data.slope = dpdx(x);
          let old = atomicAdd(&data.count, 1);
          return dpdy(x);
        }
        """,
        """
        struct Data { count: atomic<u32>, slope: f32 }
        @group(0) @binding(0) var<storage, read_write> data: Data
        var<private> discarded: bool = false

        fn cut(x: f32) {
          if x < 0.0 {
            discarded = true
          }
        }

        @fragment
        fn main(@location(0) x: f32) -> @location(0) f32 {
          cut(x)
          let value = dpdx(x)
          if !discarded {
            data.slope = value
          }
          var result: u32 = u32()
          if !discarded {
            let old = atomicAdd(&data.count, 1u)
            result = old
          }
          let old_1 = result
          let value_1 = dpdy(x)
          if discarded {
            discard
          }
          return value_1
        }
        """,
    )


def test_a_loop_brings_an_earlier_derivative_after_it():
    assert_transforms(
        "demote_to_helper",
        """
        @fragment fn main(@location(0) x: f32) {
          for (var i = 0; i < 2; i++) { if dpdx(x) > 0 { discard; } }
        }
        """,
        """
        fn main(@location(0) x: f32) {
          loop {
            setup {
              var i: i32 = 0
            }
            while i < 2
            if dpdx(x) > 0.0 {
              discarded = true
            }
            continuing {
              i = i + 1
            }
          }
          if discarded {
            discard
          }
        }
        """,
        function="main",
    )


def test_nothing_needs_a_helper():
    assert_unchanged(
        "demote_to_helper",
        """
        @fragment fn main(@location(0) x: f32) -> @location(0) f32 {
          if dpdx(x) < 0 { discard; }
          return x;
        }
        """,
    )
