"""Split each texture that carries its sampler into the two.

    imageSample(albedo, uv)   ->   imageSample(albedo, albedo_sampler, uv)

The sampler is added to the reflection's `bindings`, with `of` for its texture's name. Where a
target keeps samplers in registers of their own it has the texture's binding, or else 500 more.
"""

from __future__ import annotations

from typing import Final, final

from shaderbuild import ir
from shaderbuild.lowering import binding_plan, with_element
from shaderbuild.plugin import Context

_BINDING_SHIFT: Final = 500
_FILTERS: Final = ("Sample", "SampleProj", "Gather", "QueryLod")


def run(module: ir.Module, context: Context) -> None:
    combined = [each for each in module.variables if _is_combined(each.store)]
    if not combined and not module.library:
        return
    splitter = _Splitter(module)
    for variable in combined:
        texture = variable.remade("handle", _part(variable.store, False), "read")
        sampler = variable.remade("handle", _part(variable.store, True), "read")
        sampler.name += "_sampler"
        sampler.binding += 0 if binding_plan(context).has_register_classes else _BINDING_SHIFT
        index = module.variables.index(variable)
        module.variables[index : index + 1] = [texture, sampler]
        splitter.parts[variable] = (texture, sampler)
        _reflect(context, variable, sampler)
    splitter.run()


def _reflect(context: Context, combined: ir.Variable, sampler: ir.Variable) -> None:
    bindings = context.reflection["bindings"]
    index = [entry["name"] for entry in bindings].index(combined.name)
    inner = ir.innermost(sampler.store)
    compares = inner is ir.COMPARISON_SAMPLER
    bindings[index].pop("combined", None)
    entry = {
        **bindings[index],
        "name": sampler.name,
        "binding": sampler.binding,
        "of": combined.name,
    }
    entry["kind"] = "comparison_sampler" if compares else "sampler"
    entry["type"] = {"kind": "sampler", "name": inner.name, "comparison": compares}
    bindings.insert(index + 1, entry)


def _is_combined(type: ir.Type) -> bool:
    inner = ir.innermost(type)
    return isinstance(inner, ir.Texture) and inner.combined


def _part(type: ir.Type, is_sampler: bool) -> ir.Type:
    own = ir.innermost(type)
    assert isinstance(own, ir.Texture)
    if is_sampler:
        return with_element(type, ir.COMPARISON_SAMPLER if own.kind == "depth" else ir.SAMPLER)
    texture = ir.texture(own.kind, own.dimension, own.texel, own.arrayed, own.multisampled)
    return with_element(type, texture)


@final
class _Splitter(ir.Rewriter):
    def __init__(self, module: ir.Module) -> None:
        super().__init__(module, ir.traits.HANDLE)
        self.parts: dict[ir.Expr, tuple[ir.Expr, ir.Expr]] = {}

    def begin_function(self, function: ir.Function) -> bool:
        parameters: list[ir.Parameter] = []
        for old in function.parameters:
            if _is_combined(old.type):
                texture = ir.Parameter(old.name, _part(old.type, False), None, old.pos)
                sampler = ir.Parameter(old.name + "_sampler", _part(old.type, True), None, old.pos)
                self.parts[old] = (texture, sampler)
                parameters += [texture, sampler]
            else:
                parameters.append(old)
        function.parameters = parameters
        return True

    def split(self, handle: ir.Expr) -> tuple[ir.Expr, ir.Expr]:
        if not isinstance(handle, ir.Index):
            return self.parts[handle]
        (texture, sampler), index = self.split(handle.base), self.expression(handle.index)
        return ir.Index(texture, index, handle.pos), ir.Index(sampler, index, handle.pos)

    def enter(self, node: ir.Expr) -> ir.Expr | None:
        if isinstance(node, ir.Call):
            arguments: list[ir.Expr] = []
            for each in node.arguments:
                is_pair = _is_combined(each.type)
                arguments += self.split(each) if is_pair else [self.expression(each)]
            return ir.Call(node.function, arguments, node.pos)
        if isinstance(node, ir.Builtin) and node.arguments and _is_combined(node.arguments[0].type):
            names, (texture, sampler) = node.overload.parameters, self.split(node.arguments[0])
            named = {names[i]: self.expression(e) for i, e in enumerate(node.arguments) if i}
            named["texture"] = texture
            if node.name.endswith(_FILTERS):
                named["sampler"] = sampler
            return ir.image_operation(node.name, node.type, named, node.pos)
        return self.split(node)[0] if _is_combined(node.type) else None
