"""Every known-answer case, through Vulkan GLSL and glslang."""

import pytest

from gpu import CASES, run_case


@pytest.mark.parametrize("name", CASES)
def test_through_vulkan_glsl(name):
    run_case(name, format="glsl", options={"vulkan": True})
