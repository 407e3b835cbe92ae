"""The Vulkan runner, on hand-written HLSL with a hand-written reflection."""

import struct
from contextlib import closing
from dataclasses import replace

import pytest

from dxc import compile_hlsl
from gpu import TIMEOUT, assert_passed, runner, session
from shaderbuild.plugin import Buffer, ComputePass, Program, RunJob, RunnerRequest
from shaderbuild.testing.processes import RunnerProcess
from shaderbuild.testing.reading.files import spec_from


def resource(name, register, space=0):
    kind = "uniform_buffer" if register[0] == "b" else "storage_buffer"
    target = {"class": register[0], "register": int(register[1:]), "space": space}
    access = "read_write" if register[0] == "u" else "read"
    return {"name": name, "kind": kind, "access": access, "target": target}


def program(code, bindings, hidden=(), **options):
    binary = compile_hlsl(code, format="spirv", **options)
    return Program(
        code=binary, function="main", reflection={"bindings": bindings, "hidden": hidden}
    )


def step(program, workgroups=(1, 1, 1), immediates=b"", **bindings):
    bindings = bindings or {each["name"]: each["name"] for each in program.reflection["bindings"]}
    return ComputePass(
        program=program, workgroups=workgroups, bindings=bindings, immediates=immediates
    )


def run(*passes, timeout=TIMEOUT, **buffers):
    resources = {name: Buffer(words(*values)) for name, values in buffers.items()}
    return runner().run(RunJob(resources=resources, passes=passes, outputs=list(buffers)), timeout)


def words(*values):
    return struct.pack(f"<{len(values)}I", *values)


DST = [resource("dst", "u0")]
HEAD = "RWByteAddressBuffer dst : register(u0);\n"
MAIN = "[numthreads(1, 1, 1)] void main()"


def test_nothing_guards_a_division_by_zero():
    code = HEAD + MAIN + "{ dst.Store(0, 7u / dst.Load(0)); dst.Store(4, 7u / dst.Load(4)); }"
    by_zero, by_two = struct.unpack("<2I", run(step(program(code, DST)), dst=[0, 2]).outputs["dst"])
    assert by_zero != 7
    assert by_two == 3


def test_classes_may_share_a_register_and_spaces_may_be_large():
    code = f"""{HEAD}
        ByteAddressBuffer src : register(t0);
        cbuffer near : register(b0) {{ uint4 a; }};
        cbuffer far : register(b900, space70) {{ uint4 b; }};
        {MAIN} {{ dst.Store3(0, uint3(src.Load(0), a.x, b.y)); }}"""
    bindings = [*DST, resource("src", "t0"), resource("near", "b0"), resource("far", "b900", 70)]
    result = run(step(program(code, bindings)), dst=[0, 0, 0], src=[1], near=[2], far=[0, 3])
    assert result.outputs["dst"] == words(1, 2, 3)


def test_hidden_cbuffers_are_filled():
    code = f"""{HEAD}
        cbuffer counts : register(b1) {{ uint3 groups; }};
        cbuffer pushed : register(b2) {{ uint4 raw[2]; }};
        {MAIN} {{ dst.Store4(0, uint4(groups, raw[1].x)); }}"""
    hidden = [resource("num_workgroups", "b1"), resource("immediates", "b2")]
    one = step(program(code, DST, hidden), (2, 3, 4), words(0, 0, 0, 0, 9))
    assert run(one, dst=[0] * 4).outputs["dst"] == words(2, 3, 4, 9)


def test_immediate_data_reaches_push_constants():
    code = f"""{HEAD}
        struct Raw {{ uint4 raw[2]; }};
        [[vk::push_constant]] Raw pushed;
        {MAIN} {{ dst.Store(0, pushed.raw[1].x); }}"""
    one = step(program(code, DST), immediates=words(0, 0, 0, 0, 9))
    assert run(one, dst=[0]).outputs["dst"] == words(9)
    assert run(step(program(code, DST)), dst=[0]).status == "refused"


def test_a_pass_sees_what_the_one_before_wrote():
    code = (
        f"{HEAD} ByteAddressBuffer src : register(t1); {MAIN} {{ dst.Store(0, src.Load(0) * 3); }}"
    )
    triple = program(code, [*DST, resource("src", "t1")])
    result = run(step(triple, src="a", dst="b"), step(triple, src="b", dst="a"), a=[5], b=[0])
    assert result.outputs == {"a": words(45), "b": words(15)}


def test_a_storage_buffer_has_its_exact_size():
    code = HEAD + MAIN + "{ uint size; dst.GetDimensions(size); dst.Store(0, size); }"
    assert run(step(program(code, DST)), dst=[0] * 5).outputs["dst"][:4] == words(20)


@pytest.mark.parametrize(
    ("type", "code", "value"),
    [
        ("int16_t", "h", -300),
        ("uint16_t", "H", 30000),
        ("float16_t", "e", 1.5),
        ("int64_t", "q", -(1 << 40)),
        ("uint64_t", "Q", 1 << 62),
        ("double", "d", 1 + 2**-40),
    ],
)
def test_each_width_of_scalar(type, code, value):
    source = (
        f"RWStructuredBuffer<{type}> dst : register(u0); {MAIN} {{ dst[1] = dst[0] + dst[0]; }}"
    )
    one = step(program(source, DST, requirements={"16bit_types": True}))
    job = RunJob(
        resources={"dst": Buffer(struct.pack(f"<2{code}", value, 0))}, passes=[one], outputs=["dst"]
    )
    assert struct.unpack(f"<2{code}", runner().run(job, TIMEOUT).outputs["dst"]) == (
        value,
        2 * value,
    )


def test_subgroups():
    code = HEAD + "[numthreads(4, 1, 1)] void main() { dst.Store(0, WaveActiveSum(3u)); }"
    assert run(step(program(code, DST)), dst=[0]).outputs["dst"] == words(12)


@pytest.mark.parametrize(
    ("declaration", "named"),
    [
        ("RWStructuredBuffer<uint> mine : register(u3, space1)", "'mine' at register 3 of space 1"),
        ("RWBuffer<uint> mine : register(u0)", "typed buffer 'mine'"),
    ],
)
def test_a_descriptor_that_the_source_lacks_is_refused(declaration, named):
    result = run(step(program(f"{declaration}; {MAIN} {{ mine[0] = 1; }}", DST)), dst=[0])
    assert result.status == "refused"
    assert named in result.message
    assert "'dst' at register(u0, space0)" in result.message


def test_a_dispatch_past_the_limit_is_unsupported():
    one = step(program(HEAD + MAIN + "{ dst.Store(0, 1); }", DST), (1, 2**32 - 1, 1))
    result = run(one, dst=[0])
    assert result.status == "unsupported"
    assert "the dispatch's y is 4294967295" in result.message


def test_more_workgroup_memory_than_the_device_has_is_unsupported():
    code = f"""{HEAD} struct Pair {{ uint2 a; float2x2 b; }}; groupshared Pair big[50000];
        {MAIN} {{ big[dst.Load(0)].a = 1; dst.Store(0, big[dst.Load(4)].a.x); }}"""
    result = run(step(program(code, DST)), dst=[0, 0])
    assert result.status == "unsupported"
    assert "the workgroup's memory is 1200000" in result.message


def test_the_validation_layer_objects_however_often_a_rule_is_broken():
    session(validate=True)
    sound = program(HEAD + MAIN + "{ dst.Store(0, 1); }", DST)
    without_its_extension = words(2 << 16 | 17, 4431)
    wrong = replace(sound, code=sound.code[:20] + without_its_extension + sound.code[20:])
    job = RunJob(resources={"dst": Buffer(words(0))}, passes=[step(wrong)], outputs=["dst"])
    request = RunnerRequest(device=runner().device, validate=True)
    with closing(RunnerProcess("vulkan", request=request)) as strict:
        assert all("SubgroupVoteKHR" in strict.run(job, TIMEOUT).message for _ in range(12))


def test_eight_bit_storage_is_enabled(tmp_path):
    (tmp_path / "a.comp").write_text("""#version 450
        #extension GL_EXT_shader_8bit_storage : require
        layout(local_size_x = 1) in;
        layout(binding = 0) buffer Data { uint8_t small[4]; uint wide; } data;
        void main() { data.wide = uint(data.small[2]); }""")
    keys = {"inputs": {"data": {"small": [1, 2, 200, 4]}}, "expect": {"data": {"wide": 200}}}
    warm = session("glsl", (), validate=True)
    spec = spec_from({"shader": "a.comp", "options": {"vulkan": True}, **keys}, tmp_path)
    assert {run.result for run in assert_passed(warm.run(spec)).runs} == {"agrees"}


def test_what_is_not_spirv_is_refused():
    wrong = Program(code=b"DXBC" * 8, function="main", reflection={"bindings": [], "hidden": []})
    assert run(step(wrong)).status == "refused"


def test_a_run_past_its_time_limit_fails_alone():
    if runner().device.kind != "software":
        pytest.skip("this would stall a real GPU")
    slow = HEAD + MAIN + "{ uint old; dst.InterlockedAdd(0, 1, old); }"
    result = run(step(program(slow, DST), (65535, 65535, 1)), timeout=0.5, dst=[0])
    assert (result.status, result.message) == ("crashed", "the run did not finish in 0.5 s")
    assert run(step(program(slow, DST), (3, 1, 1)), dst=[0]).outputs["dst"] == words(3)
