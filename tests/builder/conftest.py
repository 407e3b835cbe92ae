import pytest

from toy_project import ToyProject, run_jobs_inline


@pytest.fixture
def project(tmp_path, monkeypatch):
    """Two sources with three entry points. Builds in this process use no workers."""
    run_jobs_inline(monkeypatch)
    return ToyProject(tmp_path / "game", a="first second", b="third")


@pytest.fixture
def trusted_stamps(monkeypatch):
    """Trust a stamp at once, as if every file were old. Only a test's own care makes that safe."""
    monkeypatch.setattr("shaderbuild.builder.tracking.file_states._FINE_TICK", -(10**9))
