from transforming import assert_transforms, assert_unchanged


def test_through_two_switches():
    assert_transforms(
        "continue_in_switch",
        """
        fn f(a: i32) {
          var n = 0;
          while n < a {
            switch a { default { switch n { case 1 { continue; } default {} } n++; } }
            n++;
          }
        }
        """,
        """
        fn f(a: i32) {
          var n: i32 = 0
          loop {
            while n < a
            var skip: bool = false
            switch a {
              default {
                switch n {
                  case 1 {
                    skip = true
                    break
                  }
                  default {}
                }
                if skip {
                  break
                }
                n = n + 1
              }
            }
            if skip {
              continue
            }
            n = n + 1
          }
        }
        """,
    )


def test_at_the_end_of_the_loop():
    assert_transforms(
        "continue_in_switch",
        """
        fn f(a: i32) { while a > 0 { switch a { default { if a > 1 { continue; } return; } } } }
        """,
        """
        fn f(a: i32) {
          loop {
            while a > 0
            switch a {
              default {
                if a > 1 {
                  break
                }
                return
              }
            }
          }
        }
        """,
    )


def test_a_loop_inside_a_switch():
    assert_unchanged(
        "continue_in_switch",
        """
        fn f(a: i32) { while a > 0 { switch a { default { while a > 1 { continue; } } } } }
        """,
    )
