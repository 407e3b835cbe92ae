"""Cut a module down to what its entry points use."""

from __future__ import annotations

from shaderbuild.ir import traits
from shaderbuild.ir.expressions import Call, Expr
from shaderbuild.ir.module import Function, Module
from shaderbuild.ir.symbols import Override, Variable
from shaderbuild.ir.types import Array, store_of
from shaderbuild.ir.walk import nodes_in, nodes_of


def extract(module: Module, entry_point: str | None) -> Module:
    """The part that one entry point reaches, or with None the whole, as a library.

    It shares its functions and variables with `module`: `clone` it to keep that one unchanged.
    """
    result = Module(module.sources)
    result.entry_points = [entry for entry in module.entry_points if entry.name == entry_point]
    result.library = entry_point is None
    result.structs = module.structs.copy() if result.library else []
    result.overrides = module.overrides.copy()
    result.variables = module.variables.copy()
    result.functions = module.functions.copy()
    if not result.library:
        prune(result)
    return result


def prune(module: Module) -> None:
    """Put callees first, and except in a library drop all that no entry point reaches."""
    used: set[Expr] = set()
    roots = module.functions.copy() if module.library else []
    module.functions = _callees_first(roots + [each.function for each in module.entry_points], used)
    if module.library:
        return
    for entry in module.entry_points:
        for size in [*entry.workgroup_size, entry.subgroup_size]:
            _note_globals(size, used)
    for variable in reversed(module.variables):
        if variable in used:
            _note_globals(variable.initializer, used)
            _note_length(variable, used)
    for override in reversed(module.overrides):
        if override in used:
            _note_globals(override.initializer, used)
    module.variables = [variable for variable in module.variables if variable in used]
    module.overrides = [override for override in module.overrides if override in used]


def _note_globals(root: Expr | None, used: set[Expr]) -> None:
    if root is not None:
        used.update(nodes_of(root, traits.GLOBAL | traits.OVERRIDE))


def _note_length(symbol: Expr, used: set[Expr]) -> None:
    store = store_of(symbol.type)
    if isinstance(store, Array) and store.length is not None:
        used.add(store.length)


def _callees_first(roots: list[Function], used: set[Expr]) -> list[Function]:
    """Walks with a stack of its own, since a chain of calls can be any length."""
    ordered: list[Function] = []
    seen: set[Function] = set()
    stack = [(function, False) for function in reversed(roots)]
    while stack:
        function, finished = stack.pop()
        if finished:
            ordered.append(function)
        elif function not in seen:
            seen.add(function)
            stack.append((function, True))
            nodes = nodes_in(function.body, traits.GLOBAL | traits.OVERRIDE | traits.CALL)
            for node in reversed(nodes):
                if isinstance(node, Call):
                    stack.append((node.function, False))
                elif isinstance(node, Variable):
                    if node not in used:
                        used.add(node)
                        stack.extend([(callee, False) for callee in _initial_calls(node)])
                elif isinstance(node, Override):
                    used.add(node)
    return ordered


def _initial_calls(variable: Variable) -> list[Function]:
    if variable.initializer is None:
        return []
    nodes = nodes_of(variable.initializer, traits.CALL)
    return [node.function for node in nodes if isinstance(node, Call)]
