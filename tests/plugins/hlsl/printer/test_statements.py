import pytest

from dxc import try_hlsl
from hlsl import hlsl


@pytest.mark.parametrize(
    ("wgsl", "expected"),
    [
        ("n += 1;", "n++;"),
        ("n = n - 1;", "n--;"),
        ("n = 1 - n;", "n = 1u - n;"),
        ("v.x += 1;", "v.x += 1.0f;"),
        ("v.x = v.y + 1;", "v.x = v.y + 1.0f;"),
        ("v -= v - v;", "v -= v - v;"),
        ("v *= m;", "v = mul(m, v);"),
        ("v = v.x * v;", "v = v.x * v;"),
    ],
)
def test_compound_assignment(wgsl, expected):
    source = f"fn f(m: mat2x2f) {{ var n = 0u; var v = m[0]; {wgsl} }}"
    assert hlsl(source).code.partition("m[0];")[2].split("}")[0].strip() == expected


@pytest.mark.parametrize(("version", "second"), [(2021, "i"), (2018, "i_1")])
def test_a_counter_keeps_its_name_only_where_it_has_a_scope(version, second):
    loop = "for (var i = 0; i < 2; i++) {}"
    made = hlsl(f"fn f() {{ {loop} {loop} }}", hlsl_version=version)
    assert made.code.split("for (")[2].startswith(f"int {second} = 0;")
    requirements = made.reflection["requirements"]
    assert not try_hlsl(made.code, made.function, requirements=requirements).messages
