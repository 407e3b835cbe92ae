"""Questions about statements, values and types."""

from __future__ import annotations

from shaderbuild import ir


def blocks_in(body: list[ir.Stmt]) -> list[list[ir.Stmt]]:
    """A block and those inside it, inner ones first, so that each can be changed in place."""
    found: list[list[ir.Stmt]] = []
    _gather(body, found)
    return found


def _gather(body: list[ir.Stmt], found: list[list[ir.Stmt]]) -> None:
    for statement in body:
        if isinstance(statement, ir.If):
            for branch in statement.branches:
                _gather(branch.body, found)
            _gather(statement.otherwise, found)
        elif isinstance(statement, ir.Loop):
            _gather(statement.setup, found)
            _gather(statement.body, found)
            _gather(statement.continuing, found)
        elif isinstance(statement, ir.Switch):
            for case in statement.cases:
                _gather(case.body, found)
        elif isinstance(statement, ir.Block):
            _gather(statement.body, found)
    if body:
        found.append(body)


def continues(body: list[ir.Stmt]) -> bool:
    """Whether a block holds a Continue of the loop around it."""
    for statement in body:
        if isinstance(statement, ir.Continue):
            return True
        if not isinstance(statement, ir.Loop):
            for block in statement.blocks():
                if continues(block):
                    return True
    return False


def ends_in_jump(body: list[ir.Stmt]) -> bool:
    return len(body) > 0 and isinstance(body[-1], (ir.Return, ir.Break, ir.Continue))


def break_guard(statement: ir.Stmt) -> ir.Expr | None:
    """For `if c { break; }` or `if c {} else { break; }`, what must hold for the loop to go on."""
    if not isinstance(statement, ir.If) or len(statement.branches) != 1:
        return None
    branch = statement.branches[0]
    if len(branch.body) + len(statement.otherwise) != 1:
        return None
    if not isinstance((branch.body or statement.otherwise)[0], ir.Break):
        return None
    return ir.negate(branch.condition) if branch.body else branch.condition


def declared_by(statement: ir.Stmt) -> ir.Expr | None:
    if isinstance(statement, ir.Bind):
        return statement.let
    return statement.variable if isinstance(statement, ir.Declare) else None


def count_writes(body: list[ir.Stmt]) -> dict[ir.Expr, int]:
    """For each symbol that a place starts from, how many statements may write through it."""
    counts: dict[ir.Expr, int] = {}
    for statement in ir.statements_in(body):
        if isinstance(statement, ir.Store):
            _count(statement.place, counts)
        elif isinstance(statement, (ir.Bind, ir.Evaluate)):
            value = statement.value
            _count(value, counts)
            if value.traits & ir.traits.EFFECT:
                for operand in value.operands():
                    _count(operand, counts)
    return counts


def _count(node: ir.Expr, counts: dict[ir.Expr, int]) -> None:
    if isinstance(node.type, ir.Pointer):
        root = ir.root_of(node)
        counts[root] = counts.get(root, 0) + 1


def are_ordered(low: ir.Expr, high: ir.Expr) -> bool:
    """Whether both are constants, and no component of `low` is above that of `high`."""
    if not isinstance(low, ir.Constant) or not isinstance(high, ir.Constant):
        return False
    if low.type.width == 1:
        return bool(low.value <= high.value)
    return all(low.value[index] <= high.value[index] for index in range(low.type.width))


def is_in(space: str, node: ir.Expr) -> bool:
    """Whether it is a place in that address space."""
    type = node.type
    return isinstance(type, ir.Pointer) and type.space == space


def aggregates_in(module: ir.Module) -> set[ir.Type]:
    """Every array and struct that a value or a variable has, or holds."""
    waiting = [variable.store for variable in module.variables]
    for function in module.functions:
        waiting += [function.result, *[each.type for each in function.parameters]]
        waiting += [each.type for each in ir.nodes_in(function.body, ir.traits.AGGREGATE)]
        for statement in ir.statements_in(function.body):
            if isinstance(statement, ir.Declare):
                waiting.append(statement.variable.store)
    found: set[ir.Type] = set()
    while waiting:
        type = ir.store_of(waiting.pop())
        if isinstance(type, ir.Array | ir.Struct) and type not in found:
            found.add(type)
            waiting += [type.element] if isinstance(type, ir.Array) else []
            waiting += [each.type for each in type.members] if isinstance(type, ir.Struct) else []
    return found


def count_members(type: ir.Type, known: dict[ir.Type, int]) -> int:
    """Those of nested structs too, which can double with each line. `known` is a cache."""
    type = ir.innermost(type)
    if not isinstance(type, ir.Struct):
        return 1
    if type not in known:
        known[type] = sum([count_members(member.type, known) for member in type.members])
    return known[type]


def holds_only(scalar: ir.Scalar, type: ir.Type) -> bool:
    """Whether every number in a type is of that scalar type."""
    type = ir.innermost(type)
    if isinstance(type, ir.Struct):
        return all(holds_only(scalar, member.type) for member in type.members)
    return type.scalar is scalar


def describe_builtin(node: ir.Builtin) -> str:
    """As an error that refuses it names it."""
    if not ir.is_image_operation(node):
        return f"`{node.name}`"
    operands = ", ".join(node.overload.parameters)
    return f"`{node.name}({operands})` on a {node.arguments[0].type.name}"


def holds_array(type: ir.Type) -> bool:
    if isinstance(type, ir.Struct):
        return any(holds_array(member.type) for member in type.members)
    return isinstance(type, ir.Array)
