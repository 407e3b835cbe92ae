"""What atomics on buffers, textures and `groupshared` memory have in common."""

from __future__ import annotations

from typing import Final

from shaderbuild import ir
from shaderbuild_dxil.reader.bitcode.values import Value
from shaderbuild_dxil.reader.errors import unsupported
from shaderbuild_dxil.reader.functions.code import Code
from shaderbuild_dxil.reader.opcodes import arguments_of, operation_of
from shaderbuild_dxil.reader.scalars import as_signed

_RESOURCE_ATOMICS: Final = "Add And Or Xor IMin IMax Min Max Exchange".split()


def resource_atomic(code: Code, call: Value) -> tuple[str, list[Value], list[ir.Expr]]:
    """The operation's name, its three coordinates and its operands."""
    arguments = arguments_of(call)
    if operation_of(call) == "AtomicCompareExchange":
        return "CompSwap", arguments[1:4], code.values(arguments[4:])
    return _RESOURCE_ATOMICS[arguments[1].integer()], arguments[2:5], code.values(arguments[5:])


def memory_atomic(out: ir.Writer, name: str, place: ir.Expr, operands: list[ir.Expr]) -> ir.Expr:
    """The old value. Memory holds unsigned words, so a signed minimum or maximum is a loop."""
    if name == "Nand":
        raise unsupported("the atomic operation 'nand'")
    if name == "CompSwap":
        exchange = ir.builtin("atomicCompSwap", place, operands[0], operands[1])
        return out.let("old", exchange)
    if name != "IMin" and name != "IMax":
        return out.let("old", ir.builtin("atomic" + name, place, operands[0]))
    old = out.var("old", operands[0].type, out.let("first", ir.builtin("atomicLoad", place)))
    body = ir.Writer([])
    out.add(ir.Loop([], None, body.body, []))
    expected = body.let("expected", ir.Load(old))
    order = "<" if name == "IMin" else ">"
    body.break_unless(ir.binary(order, as_signed(operands[0]), as_signed(expected)))
    found = body.let("found", ir.builtin("atomicCompSwap", place, expected, operands[0]))
    body.store(old, found)
    body.break_unless(ir.binary("!=", found, expected))
    return ir.Load(old)


def atomic_if(
    code: Code, atomic: Value, inside: ir.Expr | None, body: ir.Writer, old: ir.Expr
) -> ir.Expr:
    """Run `body`, which gives `old`, if its place is in bounds. Otherwise `old` is undefined."""
    if any(isinstance(each, ir.Loop) for each in body.body) and code.entry.stage == "fragment":
        # A helper lane's atomics do nothing, so its loop might never end.
        is_pixel = ir.negate(code.is_helper())
        inside = is_pixel if inside is None else ir.binary("&&", inside, is_pixel)
    if inside is None:
        code.out.body += body.body
        return code.keep(old)
    scalar = ir.scalar_of(old.type)
    if not code.is_used(atomic) and not code.is_used(atomic, 1):
        code.out.if_(inside).body += body.body
        return ir.constant(scalar, 0)
    result = code.out.var("result", scalar, code.undefined(scalar))
    body.store(result, old)
    code.out.if_(inside).body += body.body
    return code.keep(ir.Load(result))
