import pytest

from dxil_machine import run_dxil
from hlsl import hlsl
from transforming import assert_transforms, assert_unchanged
from wide_hlsl import hlsl_of, listing_of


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
def test_a_loop_with_no_way_out_compiles(body):
    made = hlsl_of(f"""
        layout(binding = 0) buffer B {{ uint n; }} b;
        #define n b.n
        uint spin() {{ for (;;) {{ {body} }} return 0u; }}
        void main() {{ n = n == 77u ? spin() : 1u; }}""")
    assert "rounds" in made.code
    assert run_dxil(made, {"b": bytes(4)})["b"] == bytes([1, 0, 0, 0])


@pytest.mark.parametrize("version", [2018, 2021])
@pytest.mark.parametrize(
    "loop",
    [
        "while i >= i { i += 1; n = i; }",
        "for (; (i | 1) != 0; i++) { n += i; }",
        "loop { n += 1; i = i * 2 + 1; if i % 2 == 0 { return; } }",
        "while at_most(i, i) { for (var j = 0u; j < i; j++) { n += j; } i++; }",
    ],
)
def test_a_loop_that_only_the_optimiser_finds_endless_compiles(loop, version):
    source = f"""
        @group(0) @binding(0) var<storage, read_write> n: u32;
        fn at_most(a: u32, b: u32) -> bool {{ return a <= b; }}
        @compute @workgroup_size(1) fn main() {{
            var i = n;
            if i == 77 {{ {loop} }}
            for (; i < 9; i++) {{ if i == 6 {{ continue; }} n += i; }}
            while n % 5 != 0 {{ n++; }}
        }}"""
    made = hlsl(source, hlsl_version=version)
    assert "rounds" not in made.code
    assert run_dxil(made, {"n": bytes([4, 0, 0, 0])})["n"] == bytes([30, 0, 0, 0])


def test_an_ordinary_loop_gets_no_counter_in_the_dxil():
    made = hlsl("""
        @group(0) @binding(0) var<storage, read_write> n: u32;
        @compute @workgroup_size(1) fn main() { while n > 9 { n >>= 1; } }""")
    assert " add " not in listing_of(made)
