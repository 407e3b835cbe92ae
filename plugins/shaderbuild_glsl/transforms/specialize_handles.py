"""Copy each function for the textures and samplers that it is given, so that it names them itself.

OpenGL has no sampler apart from a texture, so each pair must be known where it is used. On Vulkan
storage textures need this, since a parameter cannot state a format, and depth textures, so that
the reflection can say which are compared.

    fn f(t: texture_2d<f32>, s: sampler) {...}   ->   fn f_albedo_linear() {...}
    f(albedo, linear);                                f_albedo_linear();

In a library, a function that nothing calls gets a variable for each such parameter.
"""

from __future__ import annotations

from typing import Final, final

from shaderbuild import ir
from shaderbuild.plugin import Context
from shaderbuild_glsl.rewriting import Pass, innermost
from shaderbuild_glsl.target import Target, target_of

_MAX_COPIES: Final = 10_000


def run(module: ir.Module, context: Context) -> None:
    target = target_of(module, context)
    takers = [f for f in module.functions if any(_is_bound(target, p) for p in f.parameters)]
    if takers:
        _Specializer(target, takers).specialize()


def _is_bound(target: Target, node: ir.Expr) -> bool:
    if not node.type.traits & ir.traits.HANDLE:
        return False
    type = innermost(node.type)
    if isinstance(type, ir.Texture) and (type.kind != "sampled" or type.combined):
        return True
    return not target.vulkan


@final
class _Specializer(Pass):
    """Works from callers to callees, so that every argument starts from a variable."""

    def __init__(self, target: Target, takers: list[ir.Function]) -> None:
        super().__init__(target, ir.traits.CALL)
        self.copies: dict[ir.Function, dict[object, ir.Function]] = {each: {} for each in takers}
        self.pending = [each for each in self.module.functions if each not in self.copies]
        self.count = 0

    def specialize(self) -> None:
        module = self.module
        self._drain()
        for function in reversed(list(self.copies)) if module.library else []:
            if not self.copies[function]:
                self.copies[function][None] = self._copy(function, self._stand_ins(function))
                self._drain()
        functions: list[ir.Function] = []
        for function in module.functions:
            made = list(self.copies[function].values()) if function in self.copies else [function]
            if len(made) == 1:
                made[0].name = function.name
            functions.extend(made)
        module.functions = functions

    def _drain(self) -> None:
        while self.pending:
            function = self.pending.pop()
            if self.begin_function(function):
                function.body = self.block(function.body)

    def _stand_ins(self, function: ir.Function) -> dict[ir.Expr, ir.Expr]:
        handles: dict[ir.Expr, ir.Expr] = {}
        for each in function.parameters:
            if _is_bound(self.target, each):
                name = f"{function.name}_{each.name}"
                made = handles[each] = ir.Variable(name, "handle", each.type, "read", each.pos)
                self.module.variables.append(made)
        return handles

    def leave(self, node: ir.Expr) -> ir.Expr:
        if not isinstance(node, ir.Call) or node.function not in self.copies:
            return node
        handles: dict[ir.Expr, ir.Expr] = {}
        shape: list[object] = []
        arguments: list[ir.Expr] = []
        for index, argument in enumerate(node.arguments):
            if not _is_bound(self.target, argument):
                arguments.append(argument)
                continue
            handles[node.function.parameters[index]] = argument
            shape.append(ir.root_of(argument))
            if isinstance(argument, ir.Index):
                # OpenGL may take only a constant as the index of an array of textures.
                at = argument.index
                shape.append(at.value if isinstance(at, ir.Constant) else at.type)
                if not isinstance(at, ir.Constant):
                    arguments.append(at)
        copies, key = self.copies[node.function], tuple(shape)
        if key not in copies:
            copies[key] = self._copy(node.function, handles)
        return ir.Call(copies[key], arguments, node.pos)

    def _copy(self, original: ir.Function, handles: dict[ir.Expr, ir.Expr]) -> ir.Function:
        self.count += 1
        if self.count > _MAX_COPIES:
            message = f"functions that take textures need more than {_MAX_COPIES} copies"
            raise self.module.error(message + ", one for each set of textures", original.pos)
        cloner, name = ir.Cloner(), original.name
        parameters: list[ir.Parameter] = []
        for old in original.parameters:
            handle = handles.get(old)
            if handle is None:
                made = cloner.symbols[old] = ir.Parameter(old.name, old.type, None, old.pos)
                made.relaxed, made.precise = old.relaxed, old.precise
                parameters.append(made)
                continue
            root = ir.root_of(handle)
            if not isinstance(root, ir.Variable):
                raise self.module.error("GLSL cannot pass this texture or sampler", handle.pos)
            name += "_" + root.name
            if isinstance(handle, ir.Index) and not isinstance(handle.index, ir.Constant):
                parameters.append(ir.Parameter(old.name + "_index", handle.index.type))
                handle = ir.Index(handle.base, parameters[-1])
            cloner.symbols[old] = handle
        copy = cloner.function(original)
        copy.name, copy.parameters = name, parameters
        self.pending.append(copy)
        return copy
