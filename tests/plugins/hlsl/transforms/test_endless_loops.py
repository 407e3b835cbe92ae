import pytest

from hlsl import hlsl
from transforming import assert_transforms, assert_unchanged


def test_a_test_that_never_changes_gets_a_counter():
    source = "fn f(flag: bool) { while flag {} }"
    expected = """
        fn f(flag: bool) {
          var rounds: u32 = 0u
          loop {
            while flag
            rounds = rounds + 1u
            if rounds == 0u {
              break
            }
          }
        }"""
    assert_transforms("endless_loops", source, expected)


@pytest.mark.parametrize(
    "loop",
    [
        "for (var i = 0; i < n; i++) {}",
        "loop { v++; if v > n { break; } }",
        "loop { let next = v + 1; v = next; if next > n { return; } }",
        "while v < n { bump(&v); }",
        "while p < n { p++; }",
        "loop { if n > 0 { break; } v++; break; }",
    ],
)
def test_other_loops_are_left_alone(loop):
    head = "var<private> p: i32; fn bump(v: ptr<function, i32>) { *v += 1; }"
    assert_unchanged("endless_loops", f"{head} fn f(n: i32) {{ var v = 0; {loop} }}")


def test_dxc_accepts_a_loop_that_an_override_makes_endless():
    hlsl("""
        override stop = false;
        @group(0) @binding(0) var<storage, read_write> n: u32;
        @compute @workgroup_size(1) fn main() {
            if n == 0 { return; }
            loop { n++; let done = stop; if done { break; } }
        }""")
