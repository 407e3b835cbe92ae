"""The verdicts of the WebGPU conformance suite."""

import gzip
import json

import pytest

from shaderbuild import ShaderError
from wgsl import module_of

KNOWN_DISAGREEMENTS = set()


def accepts(source):
    try:
        module_of(source)
    except ShaderError:
        return False
    return True


@pytest.mark.corpus
def test_every_verdict_agrees(corpus):
    with gzip.open(corpus / "validation.jsonl.gz") as lines:
        cases = [json.loads(line) for line in lines]
    assert len(cases) == 12_000
    wrong = {case["id"] for case in cases if accepts(case["source"]) != case["valid"]}
    assert wrong == KNOWN_DISAGREEMENTS
