"""glslang accepts the corpus at version 460, and in older versions all that is not refused."""

import runpy
from pathlib import Path

import pytest

pytestmark = pytest.mark.corpus

_BENCHMARK = Path(__file__).parents[3] / "benchmarks" / "glsl_corpus.py"

KNOWN_FAILURES = {}
"""At version 460: the start of the cause, by path. A listed file that passes fails the test too."""

_ROWS = Path(__file__).with_name("corpus_by_version.txt").read_text("utf-8").splitlines()[1:]
VERSIONS = {path: versions for path, *versions in map(str.split, _ROWS)}
USUAL = ["310es", "vulkan"]


@pytest.fixture(scope="module")
def script():
    return runpy.run_path(str(_BENCHMARK))


def causes(verdicts, *kinds):
    return {path: cause for path, (verdict, cause) in verdicts.items() if verdict in kinds}


def test_version_460(corpus, script):
    paths = script["corpus_paths"](corpus)
    assert len(paths) > 2500
    (verdicts,) = script["sweep"](corpus, paths, {"460": script["route_of"]("460")}).values()
    failures = causes(verdicts, "invalid", "refused", "unvalidated")
    cut = {path: cause[: len(KNOWN_FAILURES.get(path, cause))] for path, cause in failures.items()}
    assert cut == KNOWN_FAILURES


def test_a_fifth_in_other_versions(corpus, script):
    paths = script["corpus_paths"](corpus)[::5]
    routes = {
        version: script["route_of"](version) for version in (*USUAL, "330", "300es", "100es", "120")
    }
    for version, verdicts in script["sweep"](corpus, paths, routes).items():
        assert causes(verdicts, "invalid") == {}, version
        assert all("the first version" in each for each in causes(verdicts, "refused").values())
        taken = {path for path in paths if version in VERSIONS.get(path, USUAL)}
        assert causes(verdicts, "valid").keys() == taken, version


def test_a_tenth_with_the_options_that_change_the_code_most(corpus, script):
    switches = "flatten_arrays temporaries line_directives plain_uniforms separate_shader_objects"
    options = dict.fromkeys([*switches.split(), "keep_overrides", "remap_depth"], True)
    route = script["route_of"]("450", {**options, "subgroup_extensions": ["ARB"]})
    (verdicts,) = script["sweep"](
        corpus, script["corpus_paths"](corpus)[3::10], {"": route}
    ).values()
    assert causes(verdicts, "invalid", "refused") == {}
