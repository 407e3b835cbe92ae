"""A quick set of the random shaders. `docs/random-programs.md` has the long run."""

import pytest

from random_runs import BATCH, case_of, failures, runs_of, session_for, targets_of

COMPUTE = 36
"""The seed of a compute shader."""


@pytest.mark.parametrize("batch", range(4))
def test_each_target_gives_the_answers(batch):
    with session_for(targets_of(batch)) as session:
        for seed in range(batch * BATCH + 3, batch * BATCH + 9):
            runs = runs_of(session, *case_of(seed))
            assert not failures(runs), seed
            assert ("DXIL via Vulkan (dxil)", "agrees") in [(run.title, run.result) for run in runs]


def test_a_wrong_answer_fails_on_each_target():
    shader, answers, options = case_of(COMPUTE)
    answers["result"][0] ^= 1
    with session_for(targets_of(COMPUTE // BATCH)) as session:
        runs = runs_of(session, shader, answers, options)
    assert len(runs) >= 5 and {run.result for run in runs} == {"differs"}
