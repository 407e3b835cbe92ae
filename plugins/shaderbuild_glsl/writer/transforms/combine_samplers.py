"""Make each pair of a texture and a sampler one of OpenGL's combined samplers.

    texture(sampler2D(albedo, linear), uv)   ->   texture(albedo_linear, uv)

A depth texture that is compared, sampled and loaded gives three, of which one is a shadow sampler.
A texture's size is asked of any pair that it is in. Vulkan keeps the two apart, and needs no
sampler to load a texel. The reflection lists the pairs, and marks each texture that is compared.
"""

from __future__ import annotations

from typing import final

from shaderbuild import ir
from shaderbuild.lowering import rerooted, with_element
from shaderbuild_glsl.writer.declaration import declaration_of
from shaderbuild_glsl.writer.functions import COMBINED_SAMPLER
from shaderbuild_glsl.writer.resources import NO_SAMPLER, key_of, kind_of, pair_name, resource_of
from shaderbuild_glsl.writer.rewriting import Pass
from shaderbuild_glsl.writer.target import Target
from shaderbuild_glsl.writer.transforms.plan_slots import unit_of
from shaderbuild_glsl.writer.transforms.textures import handle


def run(module: ir.Module, target: Target) -> None:
    if not target.vulkan:
        target.reflection["combined_samplers"] = []
    parts = [each for each in module.variables if kind_of(each) in ("texture", "sampler")]
    if not parts and not module.library:
        return
    for variable in parts:
        details = resource_of(target, variable).details
        if kind_of(variable) == "texture":
            details["comparison"] = False
        if not target.vulkan:
            details["target"] = {"slots": []}
    combiner = _Combiner(target)
    combiner.combine()
    for variable in parts if module.library and not target.vulkan else []:
        if variable not in combiner.replaced and isinstance(variable.store, ir.Texture):
            combiner.leave(handle(variable, None, False))
    replaced = combiner.replaced if target.vulkan else set(parts)
    module.variables = [each for each in module.variables if each not in replaced]


def _is_pair(node: ir.Expr) -> bool:
    return isinstance(node, ir.Intrinsic) and node.name == COMBINED_SAMPLER


@final
class _Combiner(Pass):
    def __init__(self, target: Target) -> None:
        super().__init__(target, ir.traits.TEXTURE | ir.traits.HANDLE)
        self.pairs: dict[object, ir.Variable] = {}
        self.first_pairs: dict[ir.Expr, ir.Variable] = {}
        self.replaced: set[ir.Variable] = set()
        self.sizes_wait = True
        self.has_sizes = False

    def combine(self) -> None:
        self.run()
        if self.has_sizes:
            self.sizes_wait = False
            self.run()

    def enter(self, node: ir.Expr) -> ir.Expr | None:
        if not isinstance(node, ir.Intrinsic) or node.name != "textureSize":
            return None
        if self.target.vulkan:
            # A `textureBuffer` can be fetched from without the extension, but not measured.
            parts = node.arguments[0].operands() if _is_pair(node.arguments[0]) else []
            own = ir.innermost(parts[0].type) if len(parts) == 1 else None
            if isinstance(own, ir.Texture) and not own.combined:
                self.require("samplerless", node)
            return None
        pair, rest = node.arguments[0], self.expressions(node.arguments[1:])
        # A sampler that takes no mipmaps may hide the sizes of other levels.
        if rest and not (isinstance(rest[0], ir.Constant) and rest[0].value == 0):
            pair = self.expression(pair)
        elif self.sizes_wait:
            self.has_sizes = True
        elif _is_pair(pair):
            texture = pair.operands()[0]
            known = self.first_pairs.get(ir.root_of(texture))
            pair = self.expression(pair) if known is None else rerooted(texture, known)
        return ir.Intrinsic(node.name, node.type, [pair, *rest], node.own, False, node.pos)

    def leave(self, node: ir.Expr) -> ir.Expr:
        if not _is_pair(node):
            return node
        type, parts = node.type, node.operands()
        assert isinstance(type, ir.Texture)
        texture = parts[0]
        root = ir.root_of(texture)
        if type.kind == "depth" and isinstance(root, ir.Variable):
            resource_of(self.target, root).details["comparison"] = True
        if self.target.vulkan and len(parts) == 2:
            return node
        own = ir.innermost(texture.type)
        if self.target.vulkan and isinstance(own, ir.Texture) and not own.combined:
            if own.dimension != "buffer":
                self.require("samplerless", node)
            return texture
        sampler = parts[1] if len(parts) == 2 else None
        if not isinstance(root, ir.Variable) or not isinstance(sampler, ir.Variable | None):
            message = f"{self.target.title()} cannot combine a texture with an array of samplers"
            raise self.target.needs_vulkan(message, self.position_of(node))
        return rerooted(texture, self._pair(root, sampler, type))

    def _pair(
        self, texture: ir.Variable, sampler: ir.Variable | None, type: ir.Texture
    ) -> ir.Variable:
        target, compares = self.target, type.kind == "depth"
        other = NO_SAMPLER if sampler is None else key_of(sampler)
        key = (key_of(texture), other, compares)
        if key in self.pairs:
            return self.pairs[key]
        made = self.pairs[key] = texture.remade("handle", with_element(texture.store, type), "read")
        self.first_pairs.setdefault(texture, made)
        self.replaced.add(texture)
        self.module.variables.append(made)
        if target.vulkan:
            return made
        name = target.names[made] = target.name(key, pair_name(key[0], other))
        slot = declaration_of(made).slot = unit_of(target, texture, other, compares)
        for part in [texture, sampler]:
            if part is not None:
                resource_of(target, part).details["target"]["slots"].append(slot)
        target.reflection["combined_samplers"].append(
            {
                "name": name,
                "slot": slot,
                "texture": texture.name,
                "sampler": None if sampler is None else sampler.name,
                "comparison": compares,
                "dimension": "2d" if target.es and type.dimension == "1d" else type.dimension,
            }
        )
        return made
