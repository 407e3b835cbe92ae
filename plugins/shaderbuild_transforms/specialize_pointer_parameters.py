"""Leave only the pointer parameters that `inout` can stand for.

`inout` copies a value in and back out. That is wrong for memory that others can see, and it cannot
name a buffer. So a function is copied for each global place that it is given, and is passed only
the indices.

    fn f(p: ptr<storage, T>) { use(*p); }   ->   fn f(p_index: u32) { use(data.items[p_index]); }
    f(&data.items[i]);                           f(i);

A pointer to a local variable stays if the function writes through it: WGSL's alias rules then keep
every other parameter away from that variable. Otherwise it becomes a value, so that no stale copy
is written back.

A library may hold a function that nothing calls. Its pointers to private memory are treated as
pointers to locals. With a pointer to any other global memory it has no form, and is left out.
"""

from __future__ import annotations

from typing import Final, final

from shaderbuild import ir
from shaderbuild.plugin import Context
from shaderbuild_transforms.walking.lowering import recast
from shaderbuild_transforms.walking.search import count_writes, holds

_MAX_COPIES: Final = 10_000


def run(module: ir.Module, context: Context) -> None:
    spaces = 0
    for function in module.functions:
        spaces |= _pointer_traits(function)
    if spaces & _GLOBAL_SPACES:
        _Specializer(module).specialize()
    if spaces & (ir.traits.FUNCTION | ir.traits.PRIVATE):
        _ByValue(module).run()


_SHARED_SPACES: Final = (
    ir.traits.WORKGROUP
    | ir.traits.UNIFORM
    | ir.traits.STORAGE
    | ir.traits.IMMEDIATE
    | ir.traits.OTHER_SPACE
)
_GLOBAL_SPACES: Final = _SHARED_SPACES | ir.traits.PRIVATE


def _pointer_traits(function: ir.Function) -> int:
    bits = 0
    for parameter in function.parameters:
        bits |= parameter.traits
    return bits


def _steps(place: ir.Expr) -> list[ir.Expr]:
    """The accesses that make up a place, from its root outwards."""
    steps: list[ir.Expr] = []
    while isinstance(place, (ir.Index, ir.Field)):
        steps.append(place)
        place = place.base
    steps.reverse()
    return steps


@final
class _Specializer(ir.Rewriter):
    """Works from callers to callees, so that every argument starts from a variable."""

    def __init__(self, module: ir.Module) -> None:
        super().__init__(module, ir.traits.CALL)
        self.copies: dict[ir.Function, dict[object, ir.Function]] = {}
        self.pending: list[ir.Function] = []
        self.count = 0

    def specialize(self) -> None:
        module = self.module
        for function in module.functions:
            if _pointer_traits(function) & _GLOBAL_SPACES:
                self.copies[function] = {}
            else:
                self.pending.append(function)
        self._drain()
        if module.library:
            for function in reversed(list(self.copies)):
                if not self.copies[function] and not _pointer_traits(function) & _SHARED_SPACES:
                    self.copies[function][None] = self._copy(function, {})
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
            if holds(function.body, ir.traits.CALL):
                function.body = self.block(function.body)

    def leave(self, node: ir.Expr) -> ir.Expr:
        if not isinstance(node, ir.Call) or node.function not in self.copies:
            return node
        callee = node.function
        places: dict[ir.Expr, ir.Expr] = {}
        shape: list[object] = []
        arguments: list[ir.Expr] = []
        for index, argument in enumerate(node.arguments):
            if not argument.type.traits & _GLOBAL_SPACES:
                arguments.append(argument)
                shape.append(None)
                continue
            places[callee.parameters[index]] = argument
            shape.append(ir.root_of(argument))
            for step in _steps(argument):
                shape.append(step.index if isinstance(step, ir.Field) else -1)
                if isinstance(step, ir.Index):
                    arguments.append(recast(step.index, ir.U32))
        copies, key = self.copies[callee], tuple(shape)
        if key not in copies:
            copies[key] = self._copy(callee, places)
        return ir.Call(copies[key], arguments, node.pos)

    def _copy(self, original: ir.Function, places: dict[ir.Expr, ir.Expr]) -> ir.Function:
        self.count += 1
        if self.count > _MAX_COPIES:
            message = f"functions with pointer parameters need more than {_MAX_COPIES} copies"
            raise self.module.error(message + ", one for each set of variables", original.pos)
        cloner, name = ir.Cloner(), original.name
        parameters: list[ir.Parameter] = []
        for old in original.parameters:
            if old in places:
                place = ir.root_of(places[old])
                assert isinstance(place, ir.Variable), "pointer lets must be inlined first"
                name += "_" + place.name
                cloner.symbols[old] = _rebuilt(old.name, places[old], parameters)
            else:
                type = old.type
                if isinstance(type, ir.Pointer):
                    type = ir.pointer("function", type.store)
                made = cloner.symbols[old] = ir.Parameter(old.name, type, None, old.pos)
                made.relaxed, made.precise = old.relaxed, old.precise
                parameters.append(made)
        copy = cloner.function(original)
        copy.name, copy.parameters = name, parameters
        self.pending.append(copy)
        return copy


def _rebuilt(name: str, argument: ir.Expr, parameters: list[ir.Parameter]) -> ir.Expr:
    """The place `argument` as its callee names it, with a new parameter for each index."""
    place = ir.root_of(argument)
    for step in _steps(argument):
        if isinstance(step, ir.Field):
            place = ir.Field(place, step.index)
        else:
            parameters.append(ir.Parameter(name + "_index", ir.U32))
            place = ir.Index(place, parameters[-1])
    return place


@final
class _ByValue(ir.Rewriter):
    """Works from callees to callers, so that it knows which calls write through an argument."""

    def __init__(self, module: ir.Module) -> None:
        super().__init__(module, ir.traits.CALL)

    def begin_function(self, function: ir.Function) -> bool:
        if holds(function.body, ir.traits.CALL):
            function.body = self.block(function.body)
        if _pointer_traits(function) & ir.traits.FUNCTION:
            writes = count_writes(function.body)
            reader = _Reader(self.module)
            for index, old in enumerate(function.parameters):
                if isinstance(old.type, ir.Pointer) and old not in writes:
                    made = ir.Parameter(old.name, old.type.store, None, old.pos)
                    function.parameters[index] = reader.values[old] = made
            if reader.values:
                function.body = reader.block(function.body)
        return False

    def leave(self, node: ir.Expr) -> ir.Expr:
        if not isinstance(node, ir.Call) or not node.traits & ir.traits.FUNCTION:
            return node
        arguments = node.arguments.copy()
        for index, argument in enumerate(arguments):
            if not isinstance(argument.type, ir.Pointer):
                continue
            if not isinstance(node.function.parameters[index].type, ir.Pointer):
                arguments[index] = ir.Load(argument, argument.pos)
            elif argument.traits & ir.traits.READS:
                # The copy back must go where the value came from, whatever the call changes.
                arguments[index] = self.out.keep(argument)
        return ir.Call(node.function, arguments, node.pos)


@final
class _Reader(ir.Rewriter):
    def __init__(self, module: ir.Module) -> None:
        super().__init__(module, ir.traits.POINTER_SYMBOL)
        self.values: dict[ir.Expr, ir.Expr] = {}

    def enter(self, node: ir.Expr) -> ir.Expr | None:
        if isinstance(node, ir.Load) and ir.root_of(node.place) in self.values:
            return self.expression(node.place)
        return self.values.get(node)
