import pytest

from hlsl import hlsl
from transforming import assert_transforms, assert_unchanged
from wide_hlsl import refusal_of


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


@pytest.mark.parametrize(
    "loop",
    [
        "for (var i = n; i >= 0; i--) { n++; }",
        "loop { n++; if n > 9 { continue; } if stop { break; } }",
        "loop { switch n { case 1 { n = 3; break; } default { n++; } } if stop { break; } }",
    ],
)
def test_dxc_accepts_a_loop_whose_only_exit_is_never_taken(loop):
    hlsl(f"""
        override stop = false;
        @group(0) @binding(0) var<storage, read_write> n: u32;
        @compute @workgroup_size(1) fn main() {{ if n != 0 {{ {loop} }} }}""")


@pytest.mark.parametrize(
    "body",
    [
        "n++;",
        "if (n > 3u) continue; n++;",
        "switch (n) { case 1: n = 3u; break; default: n++; }",
        "for (;;) { if (n++ > 3u) break; }",
    ],
)
def test_a_loop_with_no_way_out_is_refused(body):
    source = f"layout(binding = 0) buffer B {{ uint n; }}; void main() {{ for (;;) {{ {body} }} }}"
    assert refusal_of(source) == "this loop has no way out, and DXC refuses a loop that never ends"
