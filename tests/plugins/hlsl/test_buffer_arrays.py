"""Arrays of storage and uniform buffers, from SPIR-V."""

import re
import struct

import pytest

from dxil_machine import run_dxil
from wide_hlsl import back_in_glsl, hlsl_of, listing_of

NEEDS = "EXT_nonuniform_qualifier"
SOURCE = """layout(local_size_x = 2) in;
    struct Item { uvec2 a; uint b[2]; };
    layout(binding = 0) uniform Given { uint add; mat2 m; } given[2];
    layout(binding = 1) buffer Data { uint n, count; Item item; float f[]; } data[];
    #define AT nonuniformEXT(gl_LocalInvocationIndex)
    void main() {
        Item item = data[AT].item;
        item.b[1] += given[AT].add;
        data[nonuniformEXT(gl_LocalInvocationIndex + 2u)].item = item;
        atomicAdd(data[AT].n, 5u);
        data[AT].count = data[AT].f.length();
        data[AT].f[0] = determinant(given[AT].m);
    }"""


@pytest.mark.parametrize("options", [{}, {"typed_cbuffers": True}])
def test_each_invocation_reaches_its_own(options):
    given = [struct.pack("<I12x2f8x2f8x", 10 * n, n, 0, 0, 3) for n in (1, 2)]
    data = [struct.pack("<6I", n, 0, n, 2, 3, 4) + bytes(4 * n) for n in (1, 2, 3, 4)]
    made = hlsl_of(SOURCE, needs=NEEDS, **options)
    results = run_dxil(made, {"given": given, "data": data})["data"]
    assert [struct.unpack_from("<6If", each) for each in results] == [
        (6, 1, 1, 2, 3, 4, 3.0),
        (7, 2, 2, 2, 3, 4, 6.0),
        (3, 0, 1, 2, 3, 14, 0.0),
        (4, 0, 2, 2, 3, 24, 0.0),
    ]


@pytest.mark.parametrize("optimization", [0, 3])
def test_every_access_is_marked_as_not_uniform(optimization):
    listing = listing_of(hlsl_of(SOURCE, needs=NEEDS), optimization=optimization)
    assert set(re.findall(r"createHandle\(i32 57, .*, i1 (\w+)\)", listing)) == {"true"}
    code = back_in_glsl(hlsl_of(SOURCE, needs=NEEDS, vulkan=True))
    accesses = re.findall(r"\b(?:data|given)\[(\w+)", code.partition("void main")[2])
    assert set(accesses) == {"nonuniformEXT"}, code


def test_a_uniform_index_is_not_marked():
    source = "layout(binding = 0) buffer B { uint n; } b[4]; void main() { b[b[1].n].n = 2u; }"
    assert "b[b[1].Load(0u)].Store(0u, 2u);" in hlsl_of(source).code
