import codecs

import pytest

from shaderbuild import UsageError
from shaderbuild.builder.config import Target, load_config

PROJECT = '[project]\nsources = ["a/*.wgsl"]\n'
VARIANTS = PROJECT + '[[variants]]\nsources = ["a/x.wgsl"]\n'
WHOLE = """\
[project]
sources = ['shäders\\**\\*.wgsl', "more/*.wesl"]
root = "shäders"
output = "../built here"
plugins = ["tools/stamp.py"]

[targets.mobile]
format = "glsl"
options = { version = 310, es = true }
"""


@pytest.fixture
def load(tmp_path):
    def load(content):
        data = content if isinstance(content, bytes) else content.encode()
        (tmp_path / "shaderbuild.toml").write_bytes(data)
        return load_config(tmp_path)

    return load


def test_paths_are_relative_to_the_file(load, tmp_path):
    config = load(WHOLE)
    assert config.sources == ("shäders/**/*.wgsl", "more/*.wesl")
    assert (config.root, config.output) == (tmp_path / "shäders", tmp_path.parent / "built here")
    assert config.plugins == (tmp_path / "tools" / "stamp.py",)
    assert config.targets == {"mobile": Target("mobile", "glsl", {"version": 310, "es": True})}


@pytest.mark.parametrize(
    "content",
    [
        codecs.BOM_UTF8 + WHOLE.encode(),
        WHOLE.replace("\n", "\r\n").encode(),
        codecs.BOM_UTF16_LE + WHOLE.replace("\n", "\r\n").encode("utf-16-le"),
        codecs.BOM_UTF16_BE + WHOLE.encode("utf-16-be"),
    ],
    ids=["mark", "crlf", "utf-16-le", "utf-16-be"],
)
def test_the_encoding_changes_nothing(load, content):
    assert load(content) == load(WHOLE)


def test_variants_are_the_product_of_their_values(load):
    (table,) = load(VARIANTS + "overrides = { B = [1, 1, 2.5], A = [false, true], C = 7 }").variants
    assert table.expand() == [{"A": a, "B": b, "C": 7} for a in (False, True) for b in (1, 2.5)]


def test_a_shared_cache_is_a_warning(load):
    (warning,) = load(PROJECT + '[cache]\nurl = "http://cache.invalid/"').warnings
    assert "[cache] is not supported yet" in warning


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "'project.sources' is missing"),
        ("[project", "not valid TOML: .*at end of document"),
        ('[project]\nsources = ["a\\*.wgsl"]', "line 2.*write paths with /"),
        ('[project]\nsources = ["a\\b.wgsl"]', "'project.sources' has a control character"),
        (b"[project]\n# caf\xe9", "line 2 is not valid UTF-8"),
        ('sources = ["a"]', r"'sources' belongs in the \[project\] table"),
        (PROJECT + 'ouput = "x"', "unknown key 'project.ouput'; did you mean 'output'"),
        (PROJECT + "[target.x]", "unknown key 'target'; did you mean 'targets'"),
        (PROJECT + "[targets.x]\nfromat = 1", "'targets.x.fromat'; did you mean 'format'"),
        (PROJECT + "[targets.x]", "'targets.x.format' is missing"),
        (PROJECT + '[targets]\nformat = "dxil"', r"headed \[targets.NAME\]"),
        (PROJECT + "output = 3", "'project.output' must be a path, not 3"),
        (PROJECT + "timeout = true", "'project.timeout' must be a number.*not true"),
        (PROJECT + '[targets.x]\nformat = "a"\noptions.b = 2020-01-01', "'targets.x.options.b'"),
        (PROJECT + "[variants]", r"each headed \[\[variants\]\]"),
        (VARIANTS + "features = { A = [true] }", r"'variants\[0\].features' is not supported yet"),
        (VARIANTS + "overrides = { A = [] }", r"'variants\[0\].overrides.A' needs at least one"),
        (VARIANTS + 'overrides = { A = ["4"] }', "must be finite numbers, or true or false"),
        (VARIANTS + "overrides = { A = [nan] }", "must be finite numbers"),
        (VARIANTS + "".join(f"overrides.A{n} = [0, 1]\n" for n in range(40)), "limit is 65,536"),
    ],
    ids=lambda value: str(value)[-30:],
)
def test_a_mistake_names_its_key(load, content, message):
    with pytest.raises(UsageError, match=f"^shaderbuild.toml: .*{message}"):
        load(content)


def test_a_missing_config_points_to_init(tmp_path):
    with pytest.raises(UsageError, match=r"no shaderbuild\.toml in .*`shaderbuild init`"):
        load_config(tmp_path)
