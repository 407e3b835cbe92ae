"""Cut a module down to what its entry points use."""

from __future__ import annotations

from typing import Final, TypeVar

from shaderbuild.ir import traits
from shaderbuild.ir.expressions import Call, Expr
from shaderbuild.ir.module import EntryPoint, Function, Module
from shaderbuild.ir.statements import Declare
from shaderbuild.ir.symbols import Override, Variable
from shaderbuild.ir.types import Array, Struct, Type, store_of
from shaderbuild.ir.walk import nodes_in, nodes_of, statements_in

_NAMED: Final = traits.GLOBAL | traits.OVERRIDE | traits.CALL
_S = TypeVar("_S", bound=Expr)


def extract(module: Module, entry_point: str | None) -> Module:
    """The part that one entry point reaches, or with None the whole, as a library.

    It shares its functions and variables with `module`: `clone` it to keep that one unchanged.
    """
    result = Module(module.sources)
    result.rules, result.guarded = module.rules, module.guarded
    result._conditional, result._source_variables = module._conditional, module.variables
    if entry_point is None:
        result.library = True
        result.structs, result.constants = module.structs.copy(), module.constants.copy()
        result.overrides = module.overrides.copy()
        result.variables = module.variables.copy()
        result.functions = module.functions.copy()
    else:
        result.entry_points = [_entry_point(module, entry_point)]
        _keep_reached(module, result)
    return result


def prune(module: Module) -> None:
    """Put callees first, and except in a library drop all that no entry point reaches."""
    if module.library:
        roots = module.functions + [each.function for each in module.entry_points]
        module.functions = _callees_first(roots, set())
    else:
        _keep_reached(module, module)


def _entry_point(module: Module, name: str) -> EntryPoint:
    entries = module.entry_points
    index = module._indices.get(name, len(entries))
    if index >= len(entries) or entries[index].name != name:
        module._indices.update({entry.name: index for index, entry in enumerate(entries)})
        index = [entry.name for entry in entries].index(name)
    return entries[index]


def _keep_reached(module: Module, result: Module) -> None:
    """Give `result` what its entry points reach of `module`, at no cost for the rest."""
    used: set[Expr] = set()
    result.functions = _callees_first([each.function for each in result.entry_points], used)
    for entry in result.entry_points:
        for size in [*entry.workgroup_size, entry.subgroup_size]:
            if size is not None:
                _note(nodes_of(size, traits.OVERRIDE), used)
    if any(each.is_length() for each in module.overrides):
        _note(_all_lengths(result.functions, used), used)
    variables = [each for each in used if isinstance(each, Variable)]
    overrides = [each for each in used if isinstance(each, Override)]
    result.variables = _in_order(variables, module.variables, module._indices)
    result.overrides = _in_order(overrides, module.overrides, module._indices)


def _in_order(some: list[_S], every: list[_S], indices: dict[object, int]) -> list[_S]:
    found = [indices.get(each, len(every)) for each in some]
    if all(at < len(every) and every[at] is some[number] for number, at in enumerate(found)):
        return [every[at] for at in sorted(found)]
    indices.update({each: at for at, each in enumerate(every)})
    wanted = set(some)
    return [each for each in every if each in wanted]


def _note(nodes: list[Expr], used: set[Expr]) -> list[Function]:
    """Add the globals among `nodes` to `used`, with all that they are made from.

    It uses the list up, and returns the functions that are called on the way, last first.
    """
    called: list[Function] = []
    while nodes:
        node = nodes.pop()
        initializer: Expr | None = None
        if isinstance(node, Call):
            called.append(node.function)
        elif isinstance(node, Variable) and node not in used:
            used.add(node)
            initializer, store = node.initializer, node.store
            if isinstance(store, Array) and store.length is not None:
                nodes.append(store.length)
        elif isinstance(node, Override) and node not in used:
            used.add(node)
            initializer = node.initializer
        if initializer is not None:
            nodes.extend(nodes_of(initializer, _NAMED))
    return called


def _all_lengths(functions: list[Function], used: set[Expr]) -> list[Expr]:
    """An array of any type in use may have an override for its length."""
    waiting = [store_of(each.type) for each in used]
    for function in functions:
        waiting += [function.result, *[store_of(each.type) for each in function.parameters]]
        waiting += [store_of(each.type) for each in nodes_in(function.body)]
        for statement in statements_in(function.body):
            if isinstance(statement, Declare):
                waiting.append(statement.variable.store)
    lengths: list[Expr] = []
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
                    lengths.append(type.length)
    return lengths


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
            for callee in _note(nodes_in(function.body, _NAMED), used):
                stack.append((callee, False))
    return ordered
