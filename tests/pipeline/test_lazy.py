import sys

from shaderbuild.plugin import lazy


def test_the_module_is_imported_by_the_first_call(tmp_path, monkeypatch):
    (tmp_path / "lazy_adder.py").write_text("def run(a, b): return a + b", encoding="utf-8")
    monkeypatch.syspath_prepend(tmp_path)
    add = lazy("lazy_adder")
    assert "lazy_adder" not in sys.modules
    assert add(2, 3) == 5
    assert sys.modules.pop("lazy_adder")
