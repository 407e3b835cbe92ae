"""With `binding_preset`, read each read-only storage texture as a plain one.

SDL3's Vulkan driver gives such a texture the descriptor of a sampled image.

    imageLoad(image, at)   ->   texelFetch(image, at, 0)
"""

from __future__ import annotations

from typing import Final, final

from shaderbuild import ir
from shaderbuild.plugin import Context
from shaderbuild_glsl.writer.rewriting import Pass
from shaderbuild_glsl.writer.target import Target, target_of

_PLAIN: Final = {
    "imageLoad": "texelFetch",
    "imageSize": "textureSize",
    "imageSamples": "textureSamples",
}


def run(module: ir.Module, context: Context) -> None:
    if not context.options["binding_preset"]:
        return
    reads = _Reads(target_of(module, context))
    for index, variable in enumerate(module.variables):
        store = variable.store
        if isinstance(store, ir.Texture) and store.kind == "storage" and store.access == "read":
            plain = ir.texture(
                "sampled", store.dimension, store.texel, store.arrayed, store.multisampled
            )
            made = module.variables[index] = variable.remade("handle", plain, "read")
            reads.textures[variable] = made
    if reads.textures:
        reads.run()


@final
class _Reads(Pass):
    def __init__(self, target: Target) -> None:
        super().__init__(target, ir.traits.TEXTURE | ir.traits.HANDLE)
        self.textures: dict[ir.Expr, ir.Variable] = {}

    def leave(self, node: ir.Expr) -> ir.Expr:
        if not isinstance(node, ir.Intrinsic) or not node.arguments:
            return node
        texture = self.textures.get(node.arguments[0])
        if texture is None:
            return node
        if node.name not in _PLAIN:
            message = (
                f"SDL3's GPU API binds '{texture.name}' as a texture, which has no {node.name}"
            )
            raise self.module.error(message, self.position_of(node))
        self.require("samplerless", node)
        arguments: list[ir.Expr] = [texture, *node.arguments[1:]]
        if isinstance(texture.store, ir.Texture) and not texture.store.multisampled:
            arguments.append(ir.constant(ir.I32, 0))
        return ir.Intrinsic(_PLAIN[node.name], node.type, arguments, node.own, False, node.pos)
