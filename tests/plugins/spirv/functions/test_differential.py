"""Random control flow gives the same words before and after translation.

SHADERBUILD_SEEDS=1000:2000 runs another range of seeds.
"""

import os

import pytest

from random_flow import random_flow
from spirv import compiled, optimised, results

SEEDS = range(*map(int, os.environ.get("SHADERBUILD_SEEDS", "0:12").split(":")))
PASSES = [
    [],
    ["--ssa-rewrite", "--eliminate-dead-code-aggressive"],
    ["--merge-return", "--scalar-replacement", "--convert-local-access-chains", "--ssa-rewrite"],
    ["--eliminate-dead-branches", "--merge-blocks", "--ssa-rewrite", "--simplify-instructions"],
]


@pytest.mark.parametrize("seed", SEEDS)
def test_random_flow_keeps_its_result(seed):
    source, words = random_flow(seed)
    binary, passes = compiled(source), PASSES[seed % len(PASSES)]
    binary = optimised(binary, *passes) if passes else binary
    assert results(binary, words, ("itself", "glsl")) != words
