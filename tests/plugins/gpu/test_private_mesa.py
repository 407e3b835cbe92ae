import sys

import pytest

from gpu import runner
from native import run
from shaderbuild_gpu import drivers


def test_it_leaves_the_shader_cache_of_the_systems_mesa_alone(tmp_path, monkeypatch):
    runner()
    if drivers.choose() != "private":
        pytest.skip("the system's driver serves")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.delenv("MESA_SHADER_CACHE_DIR", raising=False)
    for command in ("init", "test"):
        run(sys.executable, "-P", "-m", "shaderbuild", command, cwd=tmp_path)
    assert not list(tmp_path.glob("cache/mesa*"))
