"""Each branch of the subgroup `#if` chain compiles."""

import pytest

from glsl_sources import bound, compute
from glslang import assert_holds, glsl, try_glsl
from shaderbuild import ir

CALLS = [
    f"{name}(x{', 1u' if len(overloads[0].parameters) == 2 else ''})"
    for name, overloads in ir.BUILTINS.items()
    if overloads[0].traits & ir.traits.SUBGROUP and overloads[0].result == "S<T>"
]


def every_call(type):
    calls = [
        c
        for c in CALLS
        if "f" not in type or not c.startswith(("subgroupAnd", "subgroupOr", "subgroupXor"))
    ]
    body = "".join(f"x = {call};" for call in calls)
    body += "n = subgroupBallot(subgroupAll(subgroupAny(subgroupElect()))).x + a + b + c + d;"
    parameters = "@builtin(subgroup_size) a: u32, @builtin(subgroup_invocation_id) b: u32,"
    parameters += "@builtin(subgroup_id) c: u32, @builtin(num_subgroups) d: u32"
    buffers = bound(f"<storage, read_write> x: {type}", "<storage, read_write> n: u32")
    enables = "enable subgroups, f16; diagnostic(off, subgroup_uniformity);"
    return compute(body, enables + buffers, parameters)


@pytest.mark.parametrize("vendor", ["KHR", "ARB", "AMD"])
@pytest.mark.parametrize("type", ["u32", "vec3<i32>", "vec2<f32>", "f16"])
def test_branches_that_glslang_knows(vendor, type):
    made = glsl(every_call(type), subgroup_extensions=[vendor])
    assert any(name.startswith(f"GL_{vendor}_shader") for name in made.reflection["extensions"])


def test_the_nvidia_branch_against_stand_ins():
    made = glsl(every_call("vec2<f32>"), subgroup_extensions=["NV"], validated=False)
    stand_ins = """
        #define gl_WarpSizeNV 32u
        #define gl_ThreadInWarpNV gl_LocalInvocationIndex
        uint ballotThreadNV(bool b) { return uint(b); }
        vec2 shuffleNV(vec2 x, uint index, uint width) { return x; }
    """
    code = made.code.replace("#extension GL_NV", "//").replace(
        "\nlayout(local", stand_ins + "layout(local"
    )
    compiled = try_glsl(code)
    assert compiled.binary and compiled.validated, compiled.messages


def test_the_chain():
    source = compute(
        "x = subgroupAdd(x);", "enable subgroups;" + bound("<storage, read_write> x: u32")
    )
    made = glsl(source)
    khr = ["GL_KHR_shader_subgroup_basic", "GL_KHR_shader_subgroup_arithmetic"]
    assert made.reflection["extensions"] == khr
    ((first, *others),) = made.reflection["extension_choices"]
    assert first == khr
    assert [names[-1].split("_")[1] for names in others] == ["NV", "AMD", "ARB"]
    assert_holds(made, f"#if defined({khr[0]}) && defined({khr[1]})", "#elif defined(GL_NV_")
    for options in [{"vulkan": True}, {"es": True}]:
        plain = glsl(source, **options)
        assert (plain.reflection["extensions"], "#if" in plain.code) == (khr, False)
