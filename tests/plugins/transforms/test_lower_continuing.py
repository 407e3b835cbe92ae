from transforming import assert_transforms, assert_unchanged


def test_a_plain_for_loop():
    assert_unchanged(
        "lower_continuing",
        """
        fn f() { for (var i = 0; i < 4; i++) { if i == 1 { continue; } } }
        """,
    )


def test_with_no_continue_it_ends_the_body():
    assert_transforms(
        "lower_continuing",
        """
        fn f() { var i = 0; loop { let next = i + 1; continuing { i = next; break if i > 3; } } }
        """,
        """
        fn f() {
          var i: i32 = 0
          loop {
            let next = i + 1
            i = next
            if i > 3 {
              break
            }
          }
        }
        """,
    )


def test_with_a_continue_it_starts_the_next_round():
    assert_transforms(
        "lower_continuing",
        """
        fn f() {
          var i = 0;
          loop {
            let next = i + 1;
            var step: i32;
            if i == 1 { continue; }
            step = 2;
            continuing { i = next + step; break if i > 3; }
          }
        }
        """,
        """
        fn f() {
          var i: i32 = 0
          var last_next: i32
          var step: i32
          var started: bool = false
          loop {
            if started {
              i = last_next + step
              if i > 3 {
                break
              }
            }
            let next = i + 1
            last_next = next
            step = i32()
            if i == 1 {
              continue
            }
            step = 2
            continuing {
              started = true
            }
          }
        }
        """,
    )


def test_a_setup_that_is_no_simple_declaration():
    assert_transforms(
        "lower_continuing",
        """
        fn f() { for (var a = array(0, 1); a[0] < 4; a[0]++) {} }
        """,
        """
        fn f() {
          var a: array<i32, 2> = array<i32, 2>(0, 1)
          loop {
            while a[0] < 4
            continuing {
              a[0] = a[0] + 1
            }
          }
        }
        """,
    )
