import pytest

from hlsl import hlsl
from shaderbuild_hlsl.writer import keywords
from wgsl import is_wgsl_name


@pytest.fixture(scope="module")
def names():
    extra = ["WGSL_SPEC_CONSTANT_0", "RAY_FLAG_NONE", "a__b", "größe"]
    return [*filter(is_wgsl_name, sorted(keywords.SYMBOLS | keywords.INTRINSICS)), *extra]


@pytest.mark.parametrize(
    "template",
    [
        "fn NAME(x: f32) -> f32 { return x; } fn user#(x: f32) -> f32 { return NAME(x); }",
        "struct NAME { x: f32 } fn user#(x: NAME) -> NAME { return x; }",
        "var<private> NAME: f32; fn user#() -> f32 { return NAME; }",
        "struct Holder# { NAME: f32 } fn user#(NAME: Holder#) -> f32 { return NAME.NAME; }",
    ],
)
def test_every_reserved_name_can_be_used(names, template):
    usable = [name for name in names if name not in template]
    hlsl("\n".join(template.replace("NAME", e).replace("#", str(n)) for n, e in enumerate(usable)))


def test_other_names_survive():
    code = hlsl("""
        struct Hit { distance: f32, min: f32 }
        fn f(dst: Hit, noise: f32, lerp: f32) -> f32 { return dst.distance + mix(noise, 1, lerp); }
        """).code
    assert "return dst.distance + lerp(noise, 1.0f, lerp_1);" in code


def test_a_member_does_not_hide_a_type():
    hlsl(
        "struct A { x: f32 } struct B { A: A, other: array<A, 2> } fn f(B: B) -> A { return B.A; }"
    )


def test_a_struct_or_a_constant_that_is_met_late_does_not_take_a_name_in_use():
    hlsl("""
        struct S { x: f32 }
        const K = 2f;
        fn first() -> f32 { return K * S(first_value()).x; }
        fn first_value() -> f32 { let K = 1f; var S = K; return S; }
        @fragment fn main() -> @location(0) f32 { var K = first(); var S = K; return S; }""")


def test_an_entry_point_with_a_reserved_name_reports_its_new_one():
    made = hlsl("@compute @workgroup_size(1) fn float4() {}")
    assert (made.entry_point, made.function) == ("float4", "float4_1")
