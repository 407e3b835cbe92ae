"""What a test does when something that it needs is not on the machine."""

import os

import pytest


def missing(reason):
    """Skip on a developer's machine. In CI a missing tool, driver or corpus is a failure."""
    if os.environ.get("CI"):
        pytest.fail(reason)
    pytest.skip(reason)
