"""The known-answer cases, with the options that change the code most."""

import pytest

from gpu import CASES, run_case


@pytest.mark.parametrize("name", [name for name in CASES if name.startswith("uniform_")])
def test_typed_cbuffers(name):
    run_case(name, options={"typed_cbuffers": True})


@pytest.mark.parametrize(
    "name", [name for name in CASES if name.startswith(("short_", "select_", "bool_", "kernel_"))]
)
def test_hlsl_2018(name):
    run_case(name, options={"hlsl_version": 2018})
