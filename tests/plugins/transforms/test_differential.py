"""Random programs through HLSL on Vulkan, against results worked out in Python.

SHADERBUILD_SEEDS=1000:5000 runs another range of seeds.
"""

import os

import pytest

from gpu import run_wgsl
from random_expressions import FLOATS, INPUTS, ITEM
from random_programs import random_program

BUFFERS = {"inputs": INPUTS, "floats": FLOATS}
SEEDS = range(*map(int, os.environ.get("SHADERBUILD_SEEDS", "0:16").split(":")))


@pytest.mark.parametrize("seed", SEEDS)
def test_random_program_gives_the_specified_result(seed):
    program = random_program(seed)
    buffers = run_wgsl(
        program.source,
        BUFFERS,
        options={"keep_overrides": seed % 4 == 3},
    )
    items = [[item[name] for name in ITEM] for item in buffers["items"]]
    assert (buffers["result"], items) == (program.trace, program.items), program.source
