"""Keep DXC from eliding a copy of an array or a struct, where the two sides may come to differ.

If one copy is all that a variable is given, DXC's DXIL path makes it an alias of the source. It
checks neither that the copy has run, nor that the source stays as it was. A variable with a second
store is safe, so these get one, which the optimiser later removes:

- A private variable that is assigned an aggregate. DXC overlooks an initializer, so that becomes a
  store at the start of the entry point.
- A local variable with no initializer, likewise. It starts as zero.
- A copy whose source may be written before the copy's last use.

    let old = state;  state.x = 1;  f(old)   ->   var old = State();  old = state;  ...

A copy from one workgroup variable to another goes through a local value. One that fills a workgroup
array goes element by element, since DXC would make a constant source its initializer, which
Direct3D ignores.
"""

from __future__ import annotations

from typing import Final, final

from shaderbuild import ir
from shaderbuild.lowering import holds_array
from shaderbuild.plugin import Context

_MENTIONS: Final = ir.traits.LET | ir.traits.LOCAL
_MAY_COPY: Final = ir.traits.AGGREGATE | ir.traits.CALL


def run(module: ir.Module, context: Context) -> None:
    if not ir.module_traits(module) & ir.traits.AGGREGATE:
        return
    copies = _Copies(module)
    for function in module.functions:
        copies.visit(function)
    if not module.library:  # Its functions are called from an entry point of the user's.
        _store_initializers(module, copies.assigned)


def _space(place: ir.Expr) -> str:
    type = place.type
    return type.space if isinstance(type, ir.Pointer) and type.writable else ""


def _whole_variable(place: ir.Expr) -> ir.Expr | None:
    """The variable of which DXC makes this place one of its own, by splitting structs."""
    while isinstance(place, ir.Field) or isinstance(place, ir.Index):
        whole = ir.store_of(place.base.type)
        if isinstance(whole, ir.Array) and whole.count != 1:
            return None
        place = place.base
    return place


def _fills_workgroup_array(store: ir.Store) -> bool:
    """A zero is written as a cast, which is no copy."""
    return (
        _space(store.place) == "workgroup"
        and holds_array(store.value.type)
        and not isinstance(store.value, ir.Zero)
        and _whole_variable(store.place) is not None
    )


def _store_parts(out: ir.Writer, place: ir.Expr, value: ir.Expr) -> None:
    type = value.type
    if isinstance(type, ir.Array) and type.count > 1:
        index, body = out.for_range(0, type.count)
        body.store(ir.Index(place, index), ir.Index(value, index))
    elif holds_array(type):
        for part in range(ir.count_of(type)):
            _store_parts(out, ir.part(place, part), ir.part(value, part))
    else:
        out.store(place, value)


def _store_initializers(module: ir.Module, assigned: set[ir.Expr]) -> None:
    out = ir.Writer([])
    for variable in module.variables:
        if variable.space == "private" and variable in assigned:
            out.pos = variable.pos
            first = variable.initializer or ir.Zero(variable.store)
            out.store(variable, _storable(out, variable.name, first))
            variable.initializer = None
    module.entry_points[0].function.body[:0] = out.body


def _storable(out: ir.Writer, name: str, value: ir.Expr) -> ir.Expr:
    """An initializer list or an effect can be only the value of a declaration."""
    if isinstance(value, (ir.Construct, ir.Constant)) or value.traits & ir.traits.EFFECT:
        return out.let(name + "_first", value)
    return value


@final
class _Copies:
    """A variable, below, may also be a pointer parameter."""

    def __init__(self, module: ir.Module) -> None:
        self.module = module
        self.assigned: set[ir.Expr] = set()
        """The variables that are given an aggregate after their declaration."""
        self.filled: set[ir.Expr] = set()
        """Those of them that may be read before that store has run, or after it has run again."""
        self.returned: dict[ir.Function, set[ir.Expr]] = {}
        self.written: dict[ir.Function, set[ir.Expr]] = {}
        self.aliases: dict[ir.Expr, set[ir.Expr]] = {}
        """For each copy that DXC may elide, the variables that it would stand for."""
        self.renamed: dict[ir.Expr, ir.Expr] = {}
        self.sources_returned: set[ir.Expr] = set()

    def visit(self, function: ir.Function) -> None:
        """Callees come first."""
        self.renamed, self.sources_returned = {}, set()
        self._block(function.body, [])
        if self.renamed:
            ir.substitute(self.module, self.renamed, function)
        written = self._writes(function.body)
        self.written[function] = {each for each in written if _space(each) == "private"}
        self.returned[function] = {e for e in self.sources_returned if _space(e) == "private"}

    def _block(self, body: list[ir.Stmt], after: list[ir.Stmt]) -> None:
        """`after` is in the block's scope too, as a loop's `continuing` is."""
        out = ir.Writer([])
        bare: dict[ir.Expr, ir.Declare] = {}
        for index, statement in enumerate(body):
            out.pos = statement.pos
            if isinstance(statement, ir.Declare) and statement.value is None:
                if statement.variable.store.traits & ir.traits.AGGREGATE:
                    bare[statement.variable] = statement
            elif isinstance(statement, ir.Store):
                if statement.value.type.traits & ir.traits.AGGREGATE:
                    self._store(out, statement, bare)
                    if _fills_workgroup_array(statement):
                        _store_parts(out, statement.place, out.let("whole", statement.value))
                        continue
            elif not isinstance(statement, ir.Bind) or statement.value.traits & _MAY_COPY:
                self._other(statement)
                if self._pinned(out, statement, body, index, after):
                    continue
            out.body.append(statement)
        for variable, declaration in bare.items():
            if variable in self.filled:
                declaration.value = ir.Zero(declaration.variable.store)
        body[:] = out.body

    def _store(self, out: ir.Writer, store: ir.Store, bare: dict[ir.Expr, ir.Declare]) -> None:
        place = store.place
        source = ir.root_of(store.value)
        if isinstance(source, ir.Load) and _space(place) == _space(source.place) == "workgroup":
            store.value = out.let("copy", store.value)
        if variable := _whole_variable(place):
            self.assigned.add(variable)
            if variable not in bare or self._sources(store.value):
                self.filled.add(variable)

    def _other(self, statement: ir.Stmt) -> None:
        for value in statement.expressions():
            if isinstance(value, ir.Call):
                for argument in value.arguments:
                    if _space(argument):
                        self.filled.add(ir.root_of(argument))
            if isinstance(statement, ir.Return):
                self.sources_returned |= self._sources(value)
        if isinstance(statement, ir.Loop):
            self._block(statement.setup, [statement])
            self._block(statement.body, statement.continuing)
            self._block(statement.continuing, [])
        else:
            for block in statement.blocks():
                self._block(block, [])

    def _pinned(
        self,
        out: ir.Writer,
        statement: ir.Stmt,
        body: list[ir.Stmt],
        index: int,
        after: list[ir.Stmt],
    ) -> bool:
        """Whether it declares a copy that must stay, which has then been written to `out`."""
        copy: ir.Symbol
        if isinstance(statement, ir.Bind):
            copy, value = statement.let, statement.value
        elif isinstance(statement, ir.Declare) and statement.value is not None:
            copy, value = statement.variable, statement.value
        else:
            return False
        sources = self._sources(value)
        if not sources:
            return False
        if not self._outlives(copy, sources, body[index + 1 :] + after):
            self.aliases[copy] = sources
            return False
        value = _storable(out, copy.name, value)
        if isinstance(copy, ir.Variable):
            out.add(ir.Declare(copy, ir.Zero(value.type), statement.pos))
            out.store(copy, value)
        else:
            variable = out.var(copy.name, value.type, ir.Zero(value.type))
            out.store(variable, value)
            self.renamed[copy] = ir.Load(variable)
        return True

    def _sources(self, value: ir.Expr) -> set[ir.Expr]:
        """The variables that an aggregate, or one inside it, may be a copy of."""
        found: set[ir.Expr] = set()
        if not ir.store_of(value.type).traits & ir.traits.AGGREGATE:
            return found
        root = ir.root_of(value)
        if isinstance(root, ir.Load):
            root = ir.root_of(root.place)
        if isinstance(root, ir.Construct) or isinstance(root, ir.Call):
            for argument in root.arguments:
                found |= self._sources(argument)
            if isinstance(root, ir.Call):
                found |= self.returned[root.function]
        elif _space(root) in ("function", "private"):
            found.add(root)
        return found | self.aliases.get(root, set())

    def _outlives(self, copy: ir.Expr, sources: set[ir.Expr], rest: list[ir.Stmt]) -> bool:
        """Whether one of its sources may be written before its last use."""
        is_changed = False
        for statement in rest:
            writes = not sources.isdisjoint(self._writes([statement]))
            # A store has read its value by the time that it writes.
            if is_changed or (writes and not isinstance(statement, ir.Store)):
                if copy in ir.nodes_in([statement], _MENTIONS):
                    return True
            is_changed = is_changed or writes
        return False

    def _writes(self, body: list[ir.Stmt]) -> set[ir.Expr]:
        found: set[ir.Expr] = set()
        for statement in ir.statements_in(body):
            if isinstance(statement, ir.Store):
                found.add(ir.root_of(statement.place))
            elif isinstance(statement, ir.Bind) or isinstance(statement, ir.Evaluate):
                call = statement.value
                if isinstance(call, ir.Call):
                    found |= self.written[call.function]
                    found.update([ir.root_of(each) for each in call.arguments if _space(each)])
        return found
