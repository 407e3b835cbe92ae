import pytest

from shaderbuild import ir

FLAG = ir.Override("flag", ir.BOOL, None)
TRUE = ir.constant(ir.BOOL, True)
LOCAL = ir.Variable("local", "function", ir.BOOL)
USE = [ir.Break(), ir.Evaluate(FLAG)]

PLACES = {
    "bind": ir.Bind(ir.Let("copy", ir.BOOL), FLAG),
    "declare": ir.Declare(LOCAL, FLAG),
    "stored value": ir.Store(LOCAL, FLAG),
    "evaluate": ir.Evaluate(FLAG),
    "return": ir.Return(FLAG),
    "block": ir.Block(USE),
    "else if": ir.If([ir.Branch(TRUE, []), ir.Branch(FLAG, [])], []),
    "branch": ir.If([ir.Branch(TRUE, []), ir.Branch(TRUE, USE)], []),
    "else": ir.If([ir.Branch(TRUE, [])], USE),
    "selector": ir.Switch(ir.convert(FLAG, ir.I32), [ir.Case([], True, [])]),
    "case": ir.Switch(ir.u32(0), [ir.Case([1], False, []), ir.Case([], True, USE)]),
    "loop setup": ir.Loop(USE, None, [], []),
    "loop condition": ir.Loop([], FLAG, [], []),
    "loop body": ir.Loop([], None, USE, []),
    "continuing": ir.Loop([], None, [], USE),
    "break if": ir.Loop([], None, [], [], FLAG),
}


@pytest.mark.parametrize("place", PLACES)
def test_an_expression_is_found_wherever_it_stands(place):
    body = [ir.Declare(LOCAL, None), ir.Block([PLACES[place]]), ir.Return()]
    assert ir.holds(body, ir.traits.OVERRIDE | ir.traits.TEXTURE)
    assert not ir.holds(body, ir.traits.TEXTURE)
    assert ir.traits_in(body) & ir.traits.OVERRIDE
    assert FLAG in ir.nodes_in(body, ir.traits.OVERRIDE)


def test_the_places_cover_each_statement_that_holds_anything():
    bare = {ir.Break, ir.Continue, ir.Discard}
    assert set(map(type, PLACES.values())) | bare == set(ir.Stmt.__subclasses__())
