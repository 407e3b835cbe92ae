import re
from pathlib import Path

from shaderbuild import ir

ROOT = Path(__file__).parents[2]


def test_the_manual_has_every_public_name():
    page = (ROOT / "docs" / "ir.md").read_text("utf-8")
    assert set(ir.__all__) - set(re.findall(r"`(?:ir\.)?(\w+)", page)) == set()


def test_plugins_use_only_public_names():
    code = "".join(path.read_text("utf-8") for path in (ROOT / "plugins").rglob("*.py"))
    used = set(re.findall(r"\bir\.(\w+)", code)) - {"md"}
    assert "Rewriter" in used
    assert used - set(ir.__all__) == set()
