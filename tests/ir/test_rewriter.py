from textwrap import dedent

from shaderbuild import ir

N = ir.Parameter("n", ir.I32)
TOTAL = ir.Variable("total", "private", ir.I32)


class NameQuotients(ir.Rewriter):
    def __init__(self, module):
        super().__init__(module, ir.traits.INT_DIVIDE)
        self.entered = []

    def leave(self, node):
        self.entered.append(ir.to_text(node))
        return self.out.let("q", node) if isinstance(node, ir.Binary) and node.op == "/" else node


def module_of(*body):
    module = ir.Module([])
    module.variables, module.functions = [TOTAL], [ir.Function("f", [N], effects=True)]
    module.functions[0].body = list(body)
    return module


def rewritten(*body):
    module = module_of(*body)
    NameQuotients(module).run()
    ir.validate(module)
    return ir.to_text(module.functions[0].body)


def divides(number):
    return ir.binary(">", ir.binary("/", number, N), 0)


def branch(condition, number):
    return ir.Branch(condition, [ir.Store(TOTAL, ir.constant(ir.I32, number))])


def test_only_trees_of_interest_are_entered():
    rewriter = NameQuotients(module_of(ir.Evaluate(ir.binary("+", N, 1)), ir.Evaluate(divides(8))))
    rewriter.run()
    assert rewriter.entered == ["8 / n", "q > 0"]


def test_a_short_circuit_still_guards_what_a_hook_writes():
    assert rewritten(ir.Evaluate(ir.binary("&&", ir.binary("!=", N, 0), divides(8)))) == dedent("""\
        var both: bool = n != 0
        if both {
          let q = 8 / n
          both = q > 0
        }
        _ = both
        """)


def test_a_loop_runs_it_in_each_iteration():
    assert rewritten(ir.Loop([], divides(1), [], [], divides(2))) == dedent("""\
        loop {
          let q = 1 / n
          if q <= 0 {
            break
          }
          continuing {
            let q_1 = 2 / n
          }
          break if q_1 > 0
        }
        """)


def test_an_else_if_runs_it_only_when_reached():
    chain = ir.If([branch(ir.binary("==", N, 0), 1), branch(divides(8), 2)], [])
    assert rewritten(chain) == dedent("""\
        if n == 0 {
          total = 1
        } else {
          let q = 8 / n
          if q > 0 {
            total = 2
          }
        }
        """)


def test_a_long_chain_of_else_ifs_does_not_nest():
    text = rewritten(ir.If([branch(divides(number), number) for number in range(1000)], []))
    assert text.count("if pending {") == 999
    assert "\n      " not in text


def test_a_helper_is_made_once_and_ahead_of_its_caller():
    class CallHelper(ir.Rewriter):
        def leave(self, node):
            function, body = self.helper("same", {"a": node.type}, node.type)
            if body is not None:
                body.return_(function.parameters[0])
            return ir.Call(function, [node])

    module = module_of(ir.Store(TOTAL, N), ir.Store(TOTAL, N))
    CallHelper(module, ir.traits.PARAMETER).run()
    ir.validate(module)
    assert [function.name for function in module.functions] == ["same", "f"]


def test_changing_a_clone_leaves_the_original():
    out = ir.Writer([])
    counter, body = out.for_range(0, 4)
    x = body.let("x", N)
    body.if_(divides(8)).store(TOTAL, x)
    body.add(ir.Switch(counter, [ir.Case([1], True, [ir.Continue()])]))
    module = module_of(*out.body)
    before, copy = ir.to_text(module), ir.clone(module)
    assert ir.to_text(copy) == before

    ir.substitute(copy, {copy.functions[0].parameters[0]: ir.constant(ir.I32, 2)})
    ir.validate(copy)
    assert ir.to_text(copy) == before.replace("/ n", "/ 2").replace("= n", "= 2") != before
    assert ir.to_text(module) == before
