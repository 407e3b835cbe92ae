import pytest

from dxil_machine import run_dxil
from hlsl import hlsl
from transforming import assert_transforms


def test_only_what_the_callee_can_reach_is_copied():
    source = """
        alias Pair = array<u32, 2>;
        var<private> common_pair: Pair;
        fn write(p: ptr<function, Pair>, a: Pair, b: Pair, c: Pair) { p[0] = 1; }
        fn read(a: Pair) -> u32 { return a[0]; }
        fn f() -> u32 {
            var own: Pair;
            var other: Pair;
            write(&own, own, other, common_pair);
            return read(common_pair);
        }"""
    expected = """
        fn f() -> u32 {
          var own: array<u32, 2> = array<u32, 2>()
          var other: array<u32, 2> = array<u32, 2>()
          let own_copy = own
          let common_pair_copy = common_pair
          write(&own, own_copy, other, common_pair_copy)
          return read(common_pair)
        }"""
    assert_transforms("copy_arguments", source, expected, function="f")


@pytest.mark.parametrize("space", ["private", "workgroup", "function"])
@pytest.mark.parametrize(
    ("type", "leaf"),
    [
        ("array<f32, 4>", "[n]"),
        ("S", ".a[n]"),
        ("S", ".x"),
        ("array<S, 2>", "[n].x"),
        ("mat2x2f", "[n][n]"),
        ("vec2f", "[n]"),
    ],
)
def test_a_value_stays_as_it_was_in_the_dxil(space, type, leaf):
    is_local = space == "function"
    target, pointer, given = (
        ("(*p)", f"p: ptr<function, {type}>", "&v") if is_local else ("v", "", "")
    )
    source = f"""
        struct S {{ a: array<f32, 4>, x: f32 }}
        @group(0) @binding(0) var<storage, read_write> seen: array<f32, 8>;
        {"" if is_local else f"var<{space}> v: {type};"}
        fn change(n: u32, value: {type}, {pointer}) -> f32 {{
            {target}{leaf} += 1;
            return value{leaf};
        }}
        fn swap(n: u32, {pointer}) -> {type} {{
            let old = {target};
            {target}{leaf} += 1;
            return old;
        }}
        fn leaf_of(n: u32, value: {type}) -> f32 {{ return value{leaf}; }}
        @compute @workgroup_size(1) fn main() {{
            let n = u32(seen[7]);
            {f"var v: {type};" * is_local}
            let first = v;
            var second = v;
            seen[0] = change(n, v, {given});
            seen[1] = swap(n, {given}){leaf};
            let third = v;
            for (var i = n; i < 2; i++) {{
                let before = v;
                v{leaf} += 1;
                seen[2 + i] = leaf_of(n, before);
            }}
            seen[4] = first{leaf} + second{leaf};
            seen[5] = third{leaf};
            v = first;
            v{leaf} += 1;
            seen[6] = first{leaf};
        }}"""
    seen = run_dxil(hlsl(source), {"seen": bytes(32)})["seen"]
    assert memoryview(seen).cast("f").tolist() == [0, 1, 2, 3, 0, 2, 0, 0]
