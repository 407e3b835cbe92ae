import struct

import pytest

from dxc import compile_hlsl, make_job, try_hlsl
from shaderbuild import UsageError
from shaderbuild_compilers.dxc.container import digest

COMPUTE = """RWByteAddressBuffer data : register(u1, space2);
[numthreads(1, 1, 1)] void main() {
  data.Store(0, VALUE);
}
"""
VALID = COMPUTE.replace("VALUE", "data.Load(4) * 2 * 3")
HALF = COMPUTE.replace("VALUE", "asuint16(data.Load<float16_t>(4) * float16_t(3))")
SIXTEEN_BITS = {"shader_model": "6.2", "16bit_types": True}


def parts(container):
    (count,) = struct.unpack_from("<I", container, 28)
    offsets = struct.unpack_from(f"<{count}I", container, 32)
    return {container[at : at + 4].decode(): container[at + 8 :] for at in offsets}


def profile(container):
    (version,) = struct.unpack_from("<I", parts(container)["DXIL"])
    kind = ["ps", "vs", "gs", "hs", "ds", "cs"][version >> 16]
    return f"{kind}_{version >> 4 & 15}_{version & 15}"


def errors(compiled):
    assert compiled.binary is None
    return [message for message in compiled.messages if message.severity == "error"]


def test_a_container_has_its_hash_and_no_warning_about_signing():
    compiled = try_hlsl(VALID)
    assert compiled.binary[:4] == b"DXBC"
    assert compiled.binary[4:20] == digest(compiled.binary[20:])
    assert list(compiled.messages) == []


@pytest.mark.parametrize(
    ("stage", "code", "expected"),
    [
        ("vertex", "float4 go() : SV_Position { return 1; }", "vs_6_0"),
        ("fragment", "float4 go() : SV_Target { return 1; }", "ps_6_0"),
        ("compute", "[numthreads(1, 1, 1)] void go() {}", "cs_6_0"),
    ],
)
def test_each_stage_gets_its_profile(stage, code, expected):
    assert profile(compile_hlsl(code, "go", stage)) == expected


def test_a_stage_with_no_profile_is_refused():
    assert "'kernel'" in errors(try_hlsl(VALID, stage="kernel"))[0].message


def test_the_default_model_is_the_lowest_needed():
    assert profile(compile_hlsl(VALID, requirements={"shader_model": "6.1"})) == "cs_6_1"
    assert profile(compile_hlsl(HALF, requirements=SIXTEEN_BITS)) == "cs_6_2"
    assert profile(compile_hlsl(HALF, requirements={"16bit_types": True})) == "cs_6_2"


@pytest.mark.parametrize("spelling", ["6.5", "6_5", 6.5])
def test_a_higher_model_can_be_chosen(spelling):
    container = compile_hlsl(HALF, requirements=SIXTEEN_BITS, shader_model=spelling)
    assert profile(container) == "cs_6_5"


def test_a_model_below_the_need_names_both():
    (error,) = errors(try_hlsl(HALF, requirements=SIXTEEN_BITS, shader_model="6.0"))
    assert "needs shader model 6.2 for its 16-bit types" in error.message
    assert "'shader_model' is 6.0" in error.message


@pytest.mark.parametrize(
    "options",
    [
        {"shader_model": "5.1"},
        {"shader_model": "cs_6_0"},
        {"shader_model": 6},
        {"shader_model": 6.10},
        {"optimization": 4},
        {"debug": "yes"},
        {"extra_flags": "-Gis"},
        {"extra_flags": [3]},
        {"vulkan_version": "2.0"},
    ],
    ids=str,
)
def test_a_wrong_option_is_named(options):
    with pytest.raises(UsageError, match=f"option '{next(iter(options))}'"):
        make_job(VALID, format="spirv", **options)


def test_the_language_version_reaches_dxc():
    code = COMPUTE.replace("VALUE", "(data.Load2(4) > 1 ? 2u : 3u).y")
    assert "select" in errors(try_hlsl(code))[0].message
    assert try_hlsl(code, requirements={"hlsl_version": 2018}).binary


def test_optimization_changes_the_code():
    assert len(compile_hlsl(VALID, optimization=0)) > len(compile_hlsl(VALID))


def test_extra_flags_reach_dxc():
    assert "'VALUE'" in errors(try_hlsl(COMPUTE))[0].message
    assert try_hlsl(COMPUTE, extra_flags=["-DVALUE=7"]).binary


@pytest.mark.parametrize(("flag", "said"), [("-bogus", "'-bogus'"), ("-fcgl", "'extra_flags'")])
def test_a_flag_that_spoils_the_run_is_an_error(flag, said):
    assert said in errors(try_hlsl(VALID, extra_flags=[flag]))[0].message


def test_debug_information_is_embedded_by_option():
    assert "ILDB" not in parts(compile_hlsl(VALID))
    assert "ILDB" in parts(compile_hlsl(VALID, debug=True))
    assert compile_hlsl(VALID + "// a") == compile_hlsl(VALID + "// b")
    assert compile_hlsl(VALID + "// a", debug=True) != compile_hlsl(VALID + "// b", debug=True)
    assert b"data.Load(4) * 2 * 3" in compile_hlsl(VALID, format="spirv", debug=True)


@pytest.mark.parametrize("format", ["dxil", "spirv"])
def test_debug_information_does_not_depend_on_the_folder(format, tmp_path, monkeypatch):
    code = VALID.replace("  data.Store", '#line 40 "a.wgsl"\n  data.Store')
    first = compile_hlsl(code, format=format, debug=True)
    for name in ("shader.hlsl", "a.wgsl"):
        (tmp_path / name).write_text("// A file with a name that DXC has heard.")
    monkeypatch.chdir(tmp_path)
    assert compile_hlsl(code, format=format, debug=True) == first


@pytest.mark.parametrize("format", ["dxil", "spirv"])
@pytest.mark.parametrize("head", ["// plain", '#line 40 "my: shaders/a.wgsl"', "# line 1"])
def test_an_error_is_at_its_line_of_the_code(format, head):
    code = f"{head}\n" + COMPUTE.replace("VALUE", "/* é */ nothing")
    (error,) = errors(try_hlsl(code, format=format))
    assert (error.line, error.column) == (4, 25)
    assert error.message == "use of undeclared identifier 'nothing'"


def test_a_warning_comes_with_the_binary_that_has_the_line_directives():
    code = '#line 40 "a.wgsl"\n' + COMPUTE.replace("data.Store", "uint x = uint2(1, 2); data.Store")
    compiled = try_hlsl(code.replace("VALUE", "x"), format="spirv", debug=True)
    assert [(m.severity, m.line) for m in compiled.messages] == [("warning", 4)]
    assert b"a.wgsl" in compiled.binary


def test_a_source_line_is_not_taken_for_a_message():
    (error,) = errors(try_hlsl("/*\nerror: */ nothing x;\n" + VALID))
    assert error.line == 2


def test_the_validator_is_heard():
    code = "groupshared uint big[100000];\n" + COMPUTE.replace("VALUE", "big[data.Load(0)]++")
    assert any("exceeded 32768" in error.message for error in errors(try_hlsl(code)))
