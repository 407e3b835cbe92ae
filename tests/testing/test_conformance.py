import pytest

from gpu import CASES, run_case


@pytest.mark.parametrize("name", CASES)
def test_case_gives_its_answers_through_hlsl(name):
    run_case(name)
