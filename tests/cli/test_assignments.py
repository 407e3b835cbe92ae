import pytest

from shaderbuild import UsageError
from shaderbuild.cli.assignments import read_assignments


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("true", True),
        ("0x10", 16),
        ("-1.5", -1.5),
        ("'12'", "12"),
        ("plain words", "plain words"),
        ("a=b", "a=b"),
        ("2024-01-02", "2024-01-02"),
        ('["-DA=1"]', ["-DA=1"]),
        ("{space = 1, register = 2}", {"space": 1, "register": 2}),
    ],
)
def test_a_value_is_toml_or_else_a_string(text, value):
    assert repr(read_assignments("--option", [f"name={text}"])) == repr({"name": value})


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["a"], "takes NAME=VALUE"),
        (["a="], "takes NAME=VALUE"),
        (["=1"], "takes NAME=VALUE"),
        (["a=[1"], "not valid TOML"),
        (["a=1", "a=2"], "gives 'a' twice"),
    ],
)
def test_a_malformed_word_is_refused(words, said):
    with pytest.raises(UsageError, match=said):
        read_assignments("--option", words)
