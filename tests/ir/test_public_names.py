import ast
import re
from pathlib import Path

import pytest

from shaderbuild import ir, lowering, plugin

ROOT = Path(__file__).parents[2]


def page(name):
    return (ROOT / "docs" / name).read_text("utf-8")


@pytest.mark.parametrize(
    ("package", "name"), [(ir, "ir.md"), (lowering, "lowering.md"), (plugin, "plugins.md")]
)
def test_the_manual_has_every_public_name(package, name):
    assert set(package.__all__) - set(re.findall(r"`(?:ir\.)?(\w+)", page(name))) == set()


def test_the_manual_has_every_polyfill_and_capability():
    assert [each for each in lowering.POLYFILLS if f"`{each}`" not in page("lowering.md")] == []
    assert [each for each in ir.CAPABILITIES if f"`{each}`" not in page("ir.md")] == []


def documented_fields():
    """By class, from the tables of classes. A row with no class continues the one above."""
    fields, names = {}, []
    for table in re.findall(
        r"^\| Class \| Fields .*?\n\n", page("ir.md"), re.MULTILINE | re.DOTALL
    ):
        for row in table.strip().splitlines()[2:]:
            first, second = (re.findall(r"`(\w+)`", cell) for cell in row.split("|")[1:3])
            names = first or names
            for name in names:
                fields.setdefault(name, set()).update(second)
    return fields


def test_the_manual_gives_each_node_its_fields():
    documented, checked = documented_fields(), set()
    inherited = {"pos", "name", "size", "align", "scalar", "width"}
    for file in ("expressions", "statements", "symbols", "module", "types", "interface"):
        for node in ast.parse((ROOT / f"shaderbuild/ir/{file}.py").read_text("utf-8")).body:
            if isinstance(node, ast.ClassDef) and node.name in ir.__all__:
                fields = set(re.findall(r"self\.([a-z]\w*)(?::[^=\n]+)? = ", ast.unparse(node)))
                if node.name not in ("Mapper", "Expr", "Stmt", "Symbol", "Type"):
                    assert fields - inherited <= documented[node.name], node.name
                    assert documented[node.name] - fields <= {"wide", "declared"}, node.name
                    checked.add(node.name)
    assert checked == documented.keys()


def test_plugins_use_only_public_names():
    code = "".join(path.read_text("utf-8") for path in (ROOT / "plugins").rglob("*.py"))
    used = set(re.findall(r"\bir\.(\w+)", code)) - {"md"}
    assert "Rewriter" in used
    assert used - set(ir.__all__) == set()
