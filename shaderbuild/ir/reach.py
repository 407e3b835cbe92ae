"""Cut a module down to what its entry points use."""

from __future__ import annotations

from shaderbuild.ir import traits
from shaderbuild.ir.expressions import Call, Expr
from shaderbuild.ir.module import Function, Module
from shaderbuild.ir.statements import Declare
from shaderbuild.ir.symbols import Override, Variable
from shaderbuild.ir.types import Array, Struct, Type, store_of
from shaderbuild.ir.walk import nodes_in, nodes_of, statements_in


def extract(module: Module, entry_point: str | None) -> Module:
    """The part that one entry point reaches, or with None the whole, as a library.

    It shares its functions and variables with `module`: `clone` it to keep that one unchanged.
    """
    result = Module(module.sources)
    result.entry_points = [entry for entry in module.entry_points if entry.name == entry_point]
    result.library = entry_point is None
    result.wide, result.guarded = module.wide, module.guarded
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
    if module.wide and any(each.is_length() for each in module.overrides):
        _note_all_lengths(module, used)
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


def _note_all_lengths(module: Module, used: set[Expr]) -> None:
    """In a wide module, an array of any type in use may have an override for its length."""
    waiting = [store_of(each.type) for each in module.variables if each in used]
    for function in module.functions:
        waiting += [function.result, *[store_of(each.type) for each in function.parameters]]
        waiting += [store_of(each.type) for each in nodes_in(function.body)]
        for statement in statements_in(function.body):
            if isinstance(statement, Declare):
                waiting.append(statement.variable.store)
    seen: set[Type] = set()
    while waiting:
        type = waiting.pop()
        if type not in seen:
            seen.add(type)
            if isinstance(type, Struct):
                waiting += [member.type for member in type.members]
            elif isinstance(type, Array):
                waiting.append(type.element)
                if type.length is not None:
                    used.add(type.length)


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
