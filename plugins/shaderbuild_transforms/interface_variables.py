"""Make the entry point a `main` whose inputs and outputs are global variables.

    fn vs(@location(0) p: vec3f) -> Out   ->   void main() { Out r = vs(in_p); out_uv = r.uv; }

A function that takes nothing and has no `return` is `main` itself. Either way `main` then has no
`return`, so later transforms can add what must run last.
"""

from __future__ import annotations

from shaderbuild import ir
from shaderbuild.lowering import wrap_entry
from shaderbuild.plugin import Context


def run(module: ir.Module, context: Context) -> None:
    entry = module.entry_points[0]
    inner = entry.function
    if inner.result is ir.VOID and not inner.parameters:
        if inner.body and isinstance(inner.body[-1], ir.Return):
            inner.body.pop()
        if not any(isinstance(each, ir.Return) for each in ir.statements_in(inner.body)):
            return
    main, inner = wrap_entry(module, "main", inner.name)
    out = ir.Writer(main.body, inner.pos)
    arguments = [
        _input(module, each.name, each.type, each.io, each.pos) for each in inner.parameters
    ]
    for parameter in inner.parameters:
        parameter.io = None
    inner.effects = True
    result = ir.Call(inner, arguments, inner.pos)
    if inner.result is ir.VOID:
        out.evaluate(result)
        return
    name = "color" if entry.stage == "fragment" else "result"
    _output(module, out, name, out.let("result", result), inner.result_io, inner.pos)
    inner.result_io = None


def _variable(
    module: ir.Module, name: str, space: str, type: ir.Type, io: ir.Interface, pos: int
) -> ir.Variable:
    variable = ir.Variable(name, space, type, "read" if space == "input" else "read_write", pos)
    variable.io = io
    module.variables.append(variable)
    return variable


def _input(
    module: ir.Module, name: str, type: ir.Type, io: ir.Interface | None, pos: int
) -> ir.Expr:
    if io is not None:
        return ir.Load(_variable(module, "in_" + name, "input", type, io, pos), pos)
    assert isinstance(type, ir.Struct)
    parts = [_input(module, each.name, each.type, each.io, each.pos) for each in type.members]
    return ir.Construct(type, parts, pos)


def _output(
    module: ir.Module, out: ir.Writer, name: str, value: ir.Expr, io: ir.Interface | None, pos: int
) -> None:
    type = value.type
    if io is not None:
        out.store(_variable(module, "out_" + name, "output", type, io, pos), value)
        return
    assert isinstance(type, ir.Struct)
    for index, member in enumerate(type.members):
        _output(module, out, member.name, ir.Field(value, index), member.io, member.pos)
