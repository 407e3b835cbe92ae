"""Read each subpass input as a texture, at the fragment's own position.

    imageRead(last)   ->   imageFetch(last, vec2i(position.xy))

The engine binds the attachment as a texture, and so must end the pass that draws it.
"""

from __future__ import annotations

from typing import final

from shaderbuild import ir
from shaderbuild.lowering import Retyping, named_arguments
from shaderbuild.plugin import Context


def run(module: ir.Module, context: Context) -> None:
    inputs = [each for each in module.variables if _is_subpass(each.store)]
    if not inputs or context.reflection["stage"] != "fragment":
        return
    for variable in inputs:
        variable.decorations = variable.decorations.copy()
        variable.decorations.pop("input_attachment_index", None)
    for entry in context.reflection["bindings"]:
        if entry["kind"] == "subpass_texture":
            entry["kind"] = "texture"
    _Reads(module, _position(module)).run()


def _is_subpass(type: ir.Type) -> bool:
    return isinstance(type, ir.Texture) and type.kind == "subpass"


def _position(module: ir.Module) -> ir.Variable:
    made = ir.Variable("position", "input", ir.vector(ir.F32, 4), "read")
    made.io = ir.Interface(builtin="position")
    for variable in module.variables:
        if variable.type is made.type and variable.io and variable.io.builtin == "position":
            return variable
    module.variables.append(made)
    return made


@final
class _Reads(Retyping):
    def __init__(self, module: ir.Module, position: ir.Variable) -> None:
        super().__init__(module, lambda array, element: array)
        self.interest = ir.traits.HANDLE
        self.position = position

    def type(self, type: ir.Type) -> ir.Type:
        if isinstance(type, ir.Texture) and type.kind == "subpass":
            return ir.texture("sampled", "2d", type.texel, False, type.multisampled)
        return type

    def enter(self, node: ir.Expr) -> ir.Expr | None:
        if isinstance(node, ir.Builtin) and node.name == "imageRead":
            if node.arguments[0] in self.symbols:
                named = {name: self.expression(e) for name, e in named_arguments(node).items()}
                named["coords"] = ir.convert(ir.Swizzle(ir.Load(self.position), "xy"), ir.I32)
                return ir.image_operation("imageFetch", node.type, named, node.pos)
        return self.symbols.get(node)
