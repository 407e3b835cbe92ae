import re

import pytest

from shaderbuild import ir

ONE, TRUE, HALF = ir.u32(1), ir.constant(ir.BOOL, True), ir.constant(ir.F32, 0.5)
VEC2 = ir.constant(ir.vector(ir.F32, 2), 1)
MAT3X2 = ir.Zero(ir.matrix(ir.F32, 3, 2))
COUNT = ir.Variable("count", "workgroup", ir.atomic(ir.U32))
TOTAL = ir.Variable("total", "private", ir.U32)
PLACE = ir.Variable("place", "private", VEC2.type)
LIMIT = ir.Variable("limit", "uniform", ir.U32, "read")
ADD = ir.builtin("atomicAdd", COUNT, 1)
X = ir.Let("x", ir.U32)


def module_of(body, effects=True, before=()):
    module = ir.Module([])
    function = ir.Function("f", [], effects=effects)
    function.body = body
    module.variables, module.functions = [COUNT, TOTAL, PLACE, LIMIT], [*before, function]
    return module


def refused(module, message):
    with pytest.raises(ir.ValidationError, match=re.escape(message)):
        ir.validate(module)


@pytest.mark.parametrize(
    ("node", "message"),
    [
        (ir.Constant(ir.F32, 1), "no value of f32"),
        (ir.Constant(ir.F32, 0.1), "no value of f32"),
        (ir.Constant(ir.U32, -1), "no value of u32"),
        (ir.Constant(VEC2.type, (1.0,)), "no value of vec2<f32>"),
        (ir.Constant(ir.ABSTRACT_INT, 1), "is abstract"),
        (ir.Zero(ir.array(ir.U32)), "no value of type array<u32>"),
        (ir.Binary("+", ONE, HALF), "from (u32, f32)"),
        (ir.Binary("<", VEC2, HALF), "from (vec2<f32>, f32)"),
        (ir.Binary("<<", ONE, ir.constant(ir.I32, 1)), "from (u32, i32)"),
        (ir.Binary("*", MAT3X2, VEC2), "from (mat3x2<f32>, vec2<f32>)"),
        (ir.Binary("&", HALF, HALF), "from (f32, f32)"),
        (ir.Unary("!", ONE), "from (u32)"),
        (ir.Index(VEC2, HALF), "an index cannot be f32"),
        (ir.Swizzle(VEC2, "xzy"), "no components 'xzy'"),
        (ir.Swizzle(PLACE, "xy"), "one component"),
        (ir.Construct(VEC2.type, [HALF, VEC2]), "from (f32, vec2<f32>)"),
        (ir.Construct(MAT3X2.type, [HALF] * 6), "cannot make mat3x2<f32>"),
        (ir.Convert(ir.U32, VEC2), "cannot make u32"),
        (ir.Bitcast(ir.U32, VEC2), "cannot make u32"),
        (ir.Builtin(ir.BUILTINS["sin"][0], ir.U32, [ONE]), "cannot make u32"),
        (ir.binary("+", ADD, 1), "an effect must be the whole value"),
        (ir.Call(ir.Function("g", []), []), "'g' is not earlier in the module"),
        (X, "'x' is not in scope"),
    ],
)
def test_wrong_expression(node, message):
    refused(module_of([ir.Evaluate(node)]), message)


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ([ir.Bind(X, HALF)], "'x' is u32, not f32"),
        ([ir.Bind(X, ONE), ir.Bind(X, ONE)], "declared twice"),
        ([ir.Block([ir.Bind(X, ONE)]), ir.Evaluate(X)], "not in scope"),
        ([ir.Store(TOTAL, HALF)], "expected u32, found f32"),
        ([ir.Store(TOTAL, ADD)], "an effect must be the whole value"),
        ([ir.Store(LIMIT, ONE)], "cannot be stored to"),
        ([ir.Declare(ir.Variable("v", "private", ir.U32), None)], "in the space 'function'"),
        ([ir.Discard()] * 2, "in two places"),
        ([ir.If([ir.Branch(ONE, [])], [])], "expected bool"),
        ([ir.Switch(ONE, [ir.Case([1], False, [])])], "exactly one default"),
        ([ir.Switch(ONE, [ir.Case([1, 1], True, [])])], "repeated"),
        ([ir.Switch(ONE, [ir.Case([-1], True, [])])], "does not fit u32"),
        ([ir.Switch(ONE, [ir.Case([], True, [ir.Continue()])])], "'continue' is not allowed"),
        ([ir.Break()], "'break' is not allowed"),
        ([ir.Loop([], None, [], [ir.Return()])], "'return' is not allowed"),
        ([ir.Loop([], None, [ir.Continue(), ir.Bind(X, ONE)], [ir.Evaluate(X)])], "not in scope"),
        ([ir.Return(ONE)], "expected void"),
    ],
)
def test_wrong_statement(body, message):
    refused(module_of(body), message)


def test_continuing_sees_what_every_continue_has_passed():
    inner = ir.Loop([], TRUE, [ir.Continue()], [])
    body = [inner, ir.Bind(X, ADD), ir.Continue()]
    ir.validate(module_of([ir.Loop([], None, body, [ir.Store(TOTAL, X)], ir.binary("<", X, 2))]))


@pytest.mark.parametrize("effect", [ir.Store(TOTAL, ONE), ir.Discard(), ir.Evaluate(ADD)])
def test_a_function_owns_up_to_its_effects(effect):
    ir.validate(module_of([effect]))
    refused(module_of([effect], effects=False), "`effects` is False")


def test_writing_its_own_variable_is_no_effect():
    out = ir.Writer([])
    out.store(out.let("p", out.var("v", ir.U32, 0)), 1)
    ir.validate(module_of(out.body, effects=False))


def test_a_call_that_is_older_than_its_function():
    callee = ir.Function("g", [])
    module = module_of([ir.Evaluate(ir.Call(callee, []))], before=[callee])
    ir.validate(module)
    callee.effects = True
    refused(module, "'g' now has effects")
    callee.result = ir.U32
    refused(module, "'g' now returns u32")
    callee.parameters.append(ir.Parameter("a", ir.F32))
    refused(module, "'g' takes (f32), not ()")


def test_the_message_names_the_function_and_shows_the_code():
    with pytest.raises(ir.ValidationError) as caught:
        ir.validate(module_of([ir.Store(TOTAL, ir.binary("+", X, 1))]))
    assert str(caught.value) == "function 'f': 'x' is not in scope\n    x + 1u"
