from shaderbuild import ir
from shaderbuild.lowering import Lowering, find_nodes, find_statements, replace_statements
from transforming import transformed

SOURCE = """
    fn f(a: u32) -> u32 {
        var b = a;
        loop { b = b << a; if b > 9u { break; } }
        return b;
    }"""


def test_a_function_replaces_each_node_of_a_class():
    def doubled(rewriter, node):
        return rewriter.call("twice", {"x": node.left}, lambda out, x: ir.binary("+", x, x))

    module = transformed([], SOURCE)
    Lowering(module, ir.traits.SHIFT).replace(ir.Binary, doubled)
    ir.validate(module)
    assert [each.function.name for each in find_nodes(module, ir.Call, ir.traits.CALL)] == ["twice"]


def test_a_function_replaces_each_statement_of_a_class():
    module = transformed([], SOURCE)
    replace_statements(module, ir.Break, lambda out, statement: out.return_(ir.u32(0)))
    assert not find_statements(module, ir.Break)
    assert len(find_statements(module, ir.Return)) == 2


def test_a_declaration_that_lacks_the_traits_is_seen_only_on_request():
    def seen(sees_declarations):
        class Recording(Lowering):
            def statement(self, statement):
                found.append(type(statement))
                self.descend(statement)

        found = []
        recording = Recording(transformed([], SOURCE), ir.traits.SHIFT)
        recording.sees_declarations = sees_declarations
        recording.run()
        return found

    assert ir.Declare not in seen(False)
    assert ir.Declare in seen(True)
