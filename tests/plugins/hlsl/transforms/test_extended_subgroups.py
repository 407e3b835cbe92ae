import pytest

from gpu import run_translation
from wide_hlsl import agrees, hlsl_of, model_of

KINDS = "arithmetic ballot clustered vote shuffle"
NEEDS = " ".join(f"KHR_shader_subgroup_{each}" for each in KINDS.split())
SCANS = [
    f"subgroup{scan}{operation}({value})"
    for scan in ("Inclusive", "Exclusive")
    for operation, value in [("Min", "n"), ("Max", "u"), ("And", "n"), ("Or", "u"), ("Xor", "u")]
] + [f"floatBitsToUint(subgroupExclusive{each}(float(n)))" for each in ("Min", "Max")]
CLUSTERS = [f"subgroupClustered{each}(n, 4u)" for each in "Add Mul Min Max And Or Xor".split()]
BALLOTS = [
    *[f"subgroupBallot{each}(ballot)" for each in ("BitCount", "FindLSB", "FindMSB")],
    *[f"subgroupBallot{each}BitCount(ballot)" for each in ("Inclusive", "Exclusive")],
    "subgroupInverseBallot(ballot)",
    "subgroupBallotBitExtract(ballot, u % gl_SubgroupSize)",
    *[f"(gl_Subgroup{each}Mask.x & all)" for each in ("Eq", "Ge", "Gt", "Le", "Lt")],
]


def kernel(values, active):
    stores = [f"data.results[i][{n}] = uint({each});" for n, each in enumerate(values)]
    return f"""layout(local_size_x = 32) in;
        layout(binding = 0) buffer Data {{ uint results[32][{len(values)}]; }} data;
        void main() {{
            uint i = gl_LocalInvocationIndex, u = i * 37u % 29u; int n = int(u) - 11;
            uvec4 ballot = subgroupBallot(i % 3u == 1u);
            uint all = subgroupBallot(true).x;
            subgroupBarrier();
            if ({active}) {{ {" ".join(stores)} }}
        }}"""


@pytest.mark.parametrize("values", [SCANS, CLUSTERS, BALLOTS], ids=["scans", "clusters", "ballots"])
def test_with_some_lanes_inactive(values):
    assert model_of(agrees(kernel(values, "i % 5u != 2u"), needs=NEEDS)) == "6.0"


def test_rotation():
    """Mesa's own shuffle is the reference, since a device need not have rotation."""
    lane = "gl_SubgroupInvocationID"
    same = [
        f"subgroupRotate(u, 3u) == subgroupShuffle(u, ({lane} + 3u) % gl_SubgroupSize)",
        f"subgroupClusteredRotate(u, 3u, 4u) == subgroupShuffle(u, {lane} & ~3u | (i + 3u) % 4u)",
    ]
    made = hlsl_of(kernel(same, "true"), needs=NEEDS + " KHR_shader_subgroup_rotate")
    assert run_translation(made)["data"] == {"results": [[1, 1]] * 32}


def test_a_quad_vote():
    source = """layout(location = 0) out float o;
        void main() { o = float(subgroupQuadAny(gl_FragCoord.x > 1.0)); }"""
    made = hlsl_of(source, "frag", "KHR_shader_subgroup_vote EXT_shader_quad_control")
    assert "QuadAny(" in made.code and model_of(made) == "6.7"
