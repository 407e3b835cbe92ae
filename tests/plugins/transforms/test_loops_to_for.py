from transforming import assert_transforms, assert_unchanged


def test_declaration_and_update():
    assert_transforms(
        "loops_to_for",
        """
        fn f(n: i32) {
          var i = 0;
          loop { if i >= n { break; } if i == 2 { continue; } continuing { i++; } }
          var j = 0;
          loop { if j < n {} else { break; } j += 2; }
        }
        """,
        """
        fn f(n: i32) {
          loop {
            setup {
              var i: i32 = 0
            }
            while i < n
            if i == 2 {
              continue
            }
            continuing {
              i = i + 1
            }
          }
          loop {
            setup {
              var j: i32 = 0
            }
            while j < n
            continuing {
              j = j + 2
            }
          }
        }
        """,
    )


def test_a_variable_that_is_used_later_stays_outside():
    assert_transforms(
        "loops_to_for",
        """
        fn f() -> i32 { var i = 0; loop { if i > 3 { break; } i++; } return i; }
        """,
        """
        fn f() -> i32 {
          var i: i32 = 0
          loop {
            while i <= 3
            continuing {
              i = i + 1
            }
          }
          return i
        }
        """,
    )


def test_a_step_that_continue_skips_stays_in_the_body():
    assert_transforms(
        "loops_to_for",
        """
        fn f(c: bool) { var i = 0; loop { if i > 3 { break; } if c { i = 9; continue; } i++; } }
        """,
        """
        fn f(c: bool) {
          var i: i32 = 0
          loop {
            while i <= 3
            if c {
              i = 9
              continue
            }
            i = i + 1
          }
        }
        """,
    )


def test_a_test_after_other_work():
    assert_unchanged(
        "loops_to_for",
        """
        fn f() { var i = 0; loop { i++; if i > 3 { break; } } }
        """,
    )
