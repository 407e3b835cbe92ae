import pytest

from shaderbuild import ir
from transforming import transformed

BARRIER = (
    "var<workgroup> n: u32; @compute @workgroup_size(1) fn main() { n = 1; storageBarrier(); }"
)


def needed(module):
    return [(name, user and user.name) for name, user in ir.capabilities(module)]


def test_they_follow_what_a_transform_adds_and_removes():
    assert needed(transformed([], BARRIER)) == []
    general = transformed("generalize_barriers", BARRIER)
    assert needed(general) == [("general_barriers", "controlBarrier")]
    assert needed(transformed(["generalize_barriers", "barrier_functions"], BARRIER)) == []


def test_another_language_needs_only_what_it_uses():
    assert needed(transformed([], "#version 460\nvoid main() {}", language="comp")) == []
    source = "#version 460\nlayout(location = 0) in float x; void main() { bool b = isnan(x); }"
    module = transformed([], source, language="frag")
    assert needed(module) == [("stage_variables", "x"), ("extended_builtins", "isNan")]


def test_one_that_is_not_allowed_is_refused():
    module = transformed("generalize_barriers", BARRIER)
    ir.validate(module, ["general_barriers"])
    message = "'controlBarrier' needs the capability 'general_barriers'"
    for allowed in ([], ["image_operations"]):
        with pytest.raises(ir.ValidationError, match=message):
            ir.validate(module, allowed)


def test_a_mark_needs_its_capability():
    module = transformed([], BARRIER)
    module.variables[0].decorations = {"coherent": True}
    assert needed(module) == [("coherent_memory", "n")]


def test_a_misspelt_mark_is_refused():
    module = transformed([], BARRIER)
    module.variables[0].decorations = {"coherant": True}
    with pytest.raises(ir.ValidationError, match="there is no decoration 'coherant'"):
        ir.validate(module)
