from shaderbuild import ir
from shaderbuild.lowering import Binding, binding_plan
from transforming import run_transforms

SOURCE = """@group(1) @binding(2) var<uniform> u: f32;
    var<private> x: f32;
    @compute @workgroup_size(1) fn main() { x = u; }"""


def test_a_binding_reaches_the_reflection_when_the_plan_is_written():
    module, context = run_transforms([], SOURCE)
    (entry,) = context.reflection["bindings"]
    binding_plan(context).find(module.variables[0]).binding = Binding(3, 4, "b")
    assert "target" not in entry
    binding_plan(context).write()
    assert entry["target"] == {"class": "b", "register": 4, "space": 3}


def test_a_remade_variable_is_the_same_resource_and_a_private_one_is_none():
    module, context = run_transforms([], SOURCE)
    plan, (uniform, private) = binding_plan(context), module.variables
    assert plan.find(uniform).kind == "uniform_buffer"
    assert plan.find(uniform.remade("uniform", ir.U32, "read")) is plan.find(uniform)
    assert plan.find(private) is None


def test_a_hidden_resource_is_listed_once():
    _, context = run_transforms([], SOURCE)
    plan, variable = binding_plan(context), ir.Variable("sizes", "uniform", ir.U32, "read")
    plan.hide(variable, "uniform_buffer", {"size": 4}).binding = Binding(0, 1000)
    plan.write()
    plan.write()
    entry = {"name": "sizes", "kind": "uniform_buffer", "access": "read", "size": 4}
    assert context.reflection["hidden"] == [{**entry, "target": {"set": 0, "binding": 1000}}]
