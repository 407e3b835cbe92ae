import pytest

from shaderbuild import UsageError, translate

PLACE = {"space": 0, "register": 0}
MOVE = {"group": 0, "binding": 0, **PLACE}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"hlsl_version": 2016}, "must be one of 2018, 2021"),
        ({"immediates": {"space": 0}}, "'immediates.register' is missing"),
        ({"immediates": {**PLACE, "regsiter": 1}}, "did you mean 'register'"),
        ({"first_index": {"space": -1, "register": 0}}, ".space' must be an integer from 0"),
        ({"num_workgroups": {"space": 0, "register": True}}, ".register' must be an integer"),
        ({"bindings": [3]}, "must be a list of tables"),
        ({"bindings": [{"group": 0, **PLACE}]}, "'bindings[0].binding' is missing"),
        ({"bindings": [{"name": [], **PLACE}]}, ".name' must be a string"),
        ({"bindings": [MOVE, MOVE]}, "two entries have group = 0, binding = 0"),
        ({"pixel_local": {"members": []}}, ".members' must be a table"),
        ({"pixel_local": {"members": {"a": {}}}}, "members.a.register' is missing"),
        ({"pixel_local": {"members": {"a": {"register": 0, "format": "r32flaot"}}}}, "'r32float'"),
    ],
)
def test_a_wrong_value_names_the_option_and_the_cause(options, message):
    with pytest.raises(UsageError) as caught:
        translate("", "hlsl", options=options)
    assert f"option '{next(iter(options))}'" in str(caught.value)
    assert message in str(caught.value)
