"""Read each subpass input as a texture, at the fragment's own position.

    imageRead(last)   ->   imageFetch(last, vec2i(position.xy))

The engine binds the attachment as a texture, and so must end the pass that draws it.
"""

from __future__ import annotations

from typing import final

from shaderbuild import ir
from shaderbuild.plugin import Context


def run(module: ir.Module, context: Context) -> None:
    inputs = [each for each in module.variables if _is_subpass(each.store)]
    if not inputs or context.reflection["stage"] != "fragment":
        return
    textures: dict[ir.Expr, ir.Expr] = {}
    for variable in inputs:
        made = textures[variable] = variable.remade("handle", _plain(variable.store), "read")
        made.decorations = {
            k: v for k, v in made.decorations.items() if k != "input_attachment_index"
        }
        module.variables[module.variables.index(variable)] = made
    for entry in context.reflection["bindings"]:
        if entry["kind"] == "subpass_texture":
            entry["kind"] = "texture"
    _Reads(module, textures, _position(module)).run()


def _is_subpass(type: ir.Type) -> bool:
    return isinstance(type, ir.Texture) and type.kind == "subpass"


def _plain(type: ir.Type) -> ir.Type:
    assert isinstance(type, ir.Texture)
    return ir.texture("sampled", "2d", type.texel, False, type.multisampled)


def _position(module: ir.Module) -> ir.Variable:
    made = ir.Variable("position", "input", ir.vector(ir.F32, 4), "read")
    made.io = ir.Interface(builtin="position")
    for variable in module.variables:
        if variable.type is made.type and variable.io and variable.io.builtin == "position":
            return variable
    module.variables.append(made)
    return made


@final
class _Reads(ir.Rewriter):
    def __init__(
        self, module: ir.Module, textures: dict[ir.Expr, ir.Expr], position: ir.Variable
    ) -> None:
        super().__init__(module, ir.traits.HANDLE)
        self.textures = textures
        self.position = position

    def begin_function(self, function: ir.Function) -> bool:
        for index, old in enumerate(function.parameters):
            if _is_subpass(old.type):
                made = ir.Parameter(old.name, _plain(old.type), None, old.pos)
                function.parameters[index] = self.textures[old] = made
        return True

    def enter(self, node: ir.Expr) -> ir.Expr | None:
        if isinstance(node, ir.Builtin) and node.name == "imageRead":
            if node.arguments[0] in self.textures:
                names, values = node.overload.parameters, self.expressions(node.arguments)
                named = {name: values[index] for index, name in enumerate(names)}
                named["coords"] = ir.convert(ir.Swizzle(ir.Load(self.position), "xy"), ir.I32)
                return ir.image_operation("imageFetch", node.type, named, node.pos)
        return self.textures.get(node)
