"""The WESL community's test suite, at the step before type checking."""

import json
import re

import pytest

from shaderbuild import ShaderError
from shaderbuild.plugin import Files, ReadRequest, Source
from shaderbuild_wgsl.reader.read import parse_and_link
from shaderbuild_wgsl.reader.reporting import Reporter


def linked(folder, sources):
    for name, text in sources.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    source = Source("main.wgsl", sources["./main.wgsl"])
    request = ReadRequest(source=source, options={}, files=Files(folder, {"package": "."}))
    parse_and_link(request, Reporter(source))
    return request.standalone() if request.standalone else source.text


def declarations(text):
    """Each as its tokens, in no order, and without trailing commas."""
    tokens = " ".join(re.findall(r"\w+|\S", re.sub(r"/\*.*?\*/|//[^\n]*", "", text, flags=re.S)))
    found, depth = [[]], 0
    for token in re.sub(r", ([})])", r"\1", tokens).split():
        found[-1].append(token)
        depth += (token == "{") - (token == "}")
        if depth == 0 and token in ";}":
            found.append([])
    return sorted(found)


@pytest.mark.parametrize(
    ("suite", "count"), [("importCases", 40), ("conditionalTranslationCases", 54)]
)
def test_linking(corpus, tmp_path, suite, count):
    cases = json.loads((corpus / "wesl" / f"{suite}.json").read_text())
    assert len(cases) == count
    for number, case in enumerate(cases):
        text = linked(tmp_path / str(number), case["weslSrc"])
        assert declarations(text) == declarations(case["expectedWgsl"]), case["name"]


def test_import_syntax(corpus, tmp_path):
    cases = json.loads((corpus / "wesl" / "importSyntaxCases.json").read_text())
    assert len(cases) == 33
    for case in cases:
        try:
            linked(tmp_path, {"./main.wgsl": case["src"]})
        except ShaderError:
            assert case.get("fails"), case["src"]
        else:
            assert not case.get("fails"), case["src"]
