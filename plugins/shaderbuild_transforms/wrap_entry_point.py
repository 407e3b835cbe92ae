"""Give the entry point a wrapper with one parameter for each input, and one `return`.

    fn main(v: Vertex) -> Out { ... }   ->   fn main_body(v: Vertex) -> Out { ... }
                                             fn main(position: vec3f, uv: vec2f) -> Out {
                                               let result = main_body(Vertex(position, uv))
                                               return result
                                             }

The transforms that follow add, correct and replace inputs there, and never walk the shader itself.
An entry point with no input, no output and no pixel-local storage needs no wrapper.
"""

from __future__ import annotations

from shaderbuild import ir
from shaderbuild.lowering import wrap_entry
from shaderbuild.plugin import Context


def run(module: ir.Module, context: Context) -> None:
    body = module.entry_points[0].function
    if not body.parameters and body.result is ir.VOID:
        if not any(variable.space == "pixel_local" for variable in module.variables):
            return
    wrapper, body = wrap_entry(module, body.name, body.name + "_body")
    wrapper.result, wrapper.effects = body.result, body.effects
    wrapper.result_io, body.result_io = body.result_io, None
    out = ir.Writer(wrapper.body, body.pos)
    arguments: list[ir.Expr] = []
    for parameter in body.parameters:
        type = parameter.type
        if isinstance(type, ir.Struct):
            members = [
                ir.Parameter(each.name, each.type, each.io, each.pos) for each in type.members
            ]
            wrapper.parameters += members
            arguments.append(out.let(parameter.name, ir.Construct(type, list(members))))
        else:
            wrapper.parameters.append(
                ir.Parameter(parameter.name, type, parameter.io, parameter.pos)
            )
            arguments.append(wrapper.parameters[-1])
            parameter.io = None
    call = ir.Call(body, arguments, body.pos)
    if body.result is ir.VOID:
        out.evaluate(call)
    else:
        out.return_(out.let("result", call))
