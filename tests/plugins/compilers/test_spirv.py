"""The flags that make DXC's SPIR-V behave as its DXIL does, read back from the instructions."""

import struct

import pytest

from dxc import compile_hlsl

EXTENSION, DECORATE, MEMBER_DECORATE, F_DIV, KILL, DEMOTE = 10, 71, 72, 136, 252, 5380
BINDING, DESCRIPTOR_SET, OFFSET = 33, 34, 35


def instructions(module):
    """Each opcode's operand lists."""
    words = struct.unpack(f"<{len(module) // 4}I", module)
    found, at = {}, 5
    while at < len(words):
        found.setdefault(words[at] & 0xFFFF, []).append(words[at + 1 : at + (words[at] >> 16)])
        at += words[at] >> 16
    return found


def extensions(found):
    names = found.get(EXTENSION, [])
    return {struct.pack(f"<{len(name)}I", *name).rstrip(b"\0").decode() for name in names}


def fragment(body, head="", **options):
    code = f"{head}\nfloat4 main(float4 p : SV_Position) : SV_Target {{ {body} }}"
    return compile_hlsl(code, "main", "fragment", "spirv", **options)


@pytest.mark.parametrize("version", ["1.0", "1.1", "1.2", "1.3"])
def test_discard_is_a_demotion(version):
    found = instructions(fragment("if (p.x > 1) discard; return ddx(p);", vulkan_version=version))
    assert DEMOTE in found
    assert KILL not in found


@pytest.mark.parametrize(
    ("options", "minor"), [({}, 3), ({"vulkan_version": 1.0}, 0), ({"vulkan_version": "1.3"}, 6)]
)
def test_the_vulkan_version_sets_the_spirv_version(options, minor):
    assert fragment("return p;", **options)[4:8] == bytes([0, minor, 1, 0])


def test_position_w_is_the_clip_w():
    assert F_DIV in instructions(fragment("return p.w;"))


def test_a_register_and_its_space_are_the_binding_and_the_set():
    module = fragment("return t.Load(0);", "Texture2D t : register(t7, space3);")
    decorations = {operands[1:] for operands in instructions(module)[DECORATE]}
    assert {(BINDING, 7), (DESCRIPTOR_SET, 3)} <= decorations


def test_a_cbuffer_is_packed_as_on_d3d():
    # Vulkan's own rules would round the array's size up, and put `last` at 32.
    head = "cbuffer c : register(b0) { float list[2]; float last; }"
    found = instructions(fragment("return list[1] + last;", head))
    assert [operands[3] for operands in found[MEMBER_DECORATE] if operands[2] == OFFSET] == [0, 20]


def test_a_wave_operation_asks_for_no_vendor_extension():
    assert extensions(instructions(fragment("return WaveActiveSum(p);"))) == set()


def test_a_rasterizer_ordered_view_is_an_interlock():
    head = "RasterizerOrderedTexture2D<uint> view : register(u0);"
    module = fragment("view[uint2(p.xy)] += 1; return p;", head)
    assert extensions(instructions(module)) == {"SPV_EXT_fragment_shader_interlock"}
