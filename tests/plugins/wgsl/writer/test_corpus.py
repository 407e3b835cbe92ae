"""The corpus, written as WGSL, passes our own checker and wgpu. With `-s`, figures are printed."""

import csv

import pytest

from shaderbuild import ShaderError, check, translate
from spirv_sweep import binary_of, rows_of
from wgpu_modules import complaints

pytestmark = pytest.mark.corpus


def refused_by_wgpu(written):
    """`written` has a name and a text for each entry point."""
    found = zip(written, complaints([code for _, code in written]), strict=True)
    return {name: complaint for (name, _), complaint in found if complaint}


def test_from_wgsl(corpus):
    with open(corpus / "index.tsv", encoding="utf-8") as index:
        rows = list(csv.DictReader(index, delimiter="\t", quoting=csv.QUOTE_NONE))
    paths = [row["path"] for row in rows if row["set"] in ("wgsl", "real")]
    sources = [(path, (corpus / path).read_text("utf-8")) for path in paths]
    written, failures = [], {}
    for path, source in sources:
        try:
            for translation in translate(source, "wgsl"):
                check(translation.code)
                written.append((path, translation.code))
        except ShaderError as error:
            failures[path] = str(error)
    assert len(sources) == 2871
    assert failures == {}
    already = refused_by_wgpu(sources)
    print(f"\nwgpu accepts {len(sources) - len(already)} of {len(sources)} originals")
    assert len(already) < len(sources) / 4
    assert refused_by_wgpu([each for each in written if each[0] not in already]) == {}


def test_from_spirv(corpus):
    rows = [row for row in rows_of(corpus, "spirv") if row.vk]
    written, refused = [], 0
    for row in rows:
        try:
            translations = translate(binary_of(row), "wgsl")
        except ShaderError:
            refused += 1
            continue
        for translation in translations:
            check(translation.code)
            written.append((row.file.name, translation.code))
    print(f"\nwgsl: {len(rows) - refused} of {len(rows)}")
    assert len(rows) - refused >= 375
    assert refused_by_wgpu(written) == {}
