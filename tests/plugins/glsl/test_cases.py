"""The known-answer cases: all through Vulkan GLSL, and on OpenGL all that the driver can run."""

import re
from pathlib import Path

import pytest

from gpu import CASES, assert_passed, case_outcome, run_case
from shaderbuild.testing.terminal import show_outcome

COMPUTE = [name for name in CASES if "/" not in name]

NEED_HALF_FLOATS = {
    "f16_arithmetic",
    "f16_bitcast",
    "f16_neighbouring_stores",
    "f16_storage_layout",
}
"""Mesa's OpenGL has no 16-bit floats. No other compute case may be skipped."""

_ROWS = Path(__file__).with_name("cases_by_version.txt").read_text("utf-8").splitlines()[1:]
VERSIONS = {name: rest.split() for name, _, rest in (row.partition("\t") for row in _ROWS)}
"""Of the other cases. Any other version, or the driver, lacks what the case needs."""


@pytest.mark.parametrize(
    "name", [n if n in COMPUTE else pytest.param(n, marks=pytest.mark.corpus) for n in CASES]
)
def test_through_vulkan_glsl(name):
    run_case(name, format="glsl", options={"vulkan": True})


@pytest.mark.parametrize("version", [460, pytest.param(310, marks=pytest.mark.corpus)])
@pytest.mark.parametrize("name", COMPUTE)
def test_compute_on_opengl(name, version):
    outcome = case_outcome(name, format="glsl", options={"version": version})
    if name in NEED_HALF_FLOATS and outcome.status == "skipped":
        assert re.search(r"the driver lacks GL_\w+_(float16|half_float)", outcome.message)
        pytest.skip(outcome.message)
    assert_passed(outcome)


@pytest.mark.corpus
@pytest.mark.parametrize("version", [460, 320, 330, 300, 120, 100])
def test_the_rest_on_opengl(version):
    passed = set()
    for name in CASES:
        if name not in COMPUTE:
            outcome = case_outcome(name, format="glsl", options={"version": version})
            is_refused = re.search(
                "the first version that|both it and a colour", show_outcome(outcome)
            )
            if outcome.status not in ("known", "skipped") and not is_refused:
                assert_passed(outcome)
                passed.add(name)
    assert passed == {name for name, versions in VERSIONS.items() if str(version) in versions}
