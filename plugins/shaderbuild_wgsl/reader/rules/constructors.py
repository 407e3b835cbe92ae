"""Value constructors, with their type given or inferred, and `bitcast`."""

from __future__ import annotations

from shaderbuild import ir
from shaderbuild_wgsl.reader.limits import CONSTANT_BYTES
from shaderbuild_wgsl.reader.reporting import Invalid
from shaderbuild_wgsl.reader.rules import predeclared
from shaderbuild_wgsl.reader.rules.conversions import (
    as_scalar,
    common_type,
    concrete,
    converted,
    converts,
    is_constant,
    mismatch,
)
from shaderbuild_wgsl.reader.rules.language import Language
from shaderbuild_wgsl.reader.rules.properties import UNCONSTRUCTIBLE, admit, forbid


def construct(language: Language, type: ir.Type, arguments: list[ir.Expr], pos: int) -> ir.Expr:
    """`type(arguments)`."""
    if type.width == 0:
        forbid(language, type, UNCONSTRUCTIBLE, "a constructed value", pos)
    scalar = type.scalar
    if scalar is None:
        return _aggregate(language, type, arguments, pos) if arguments else ir.Zero(type, pos)
    if not arguments:
        return ir.constant(type, 0, pos)
    if len(arguments) == 1 and _is_conversion(arguments[0].type, type):
        value = arguments[0]
        return value if value.type is type else language.fold(ir.Convert(type, value, pos))
    parts: list[ir.Expr] = []
    total = 0
    for argument in arguments:
        own = argument.type.scalar
        if own is None or argument.type.width == 0 or not ir.converts(own, scalar):
            raise _refusal(type.name, arguments, pos)
        parts.append(as_scalar(language, argument, scalar))
        total += argument.type.width
    if isinstance(type, ir.Matrix):
        parts = _columns(language, type, parts, total, pos)
    elif total != type.width and total != 1:
        message = f"{type.name} has {_counted(type.width, 'component')}, and is given {total}"
        raise Invalid(message, pos)
    return language.fold(ir.Construct(type, parts, pos))


def _is_conversion(source: ir.Type, target: ir.Type) -> bool:
    if isinstance(source, ir.Matrix):
        return ir.with_scalar(source, ir.scalar_of(target)) is target
    return source.width != 0 and source.width == target.width


def _columns(
    language: Language, type: ir.Matrix, parts: list[ir.Expr], total: int, pos: int
) -> list[ir.Expr]:
    if len(parts) == type.columns and all(part.type is type.column for part in parts):
        return parts
    if total != len(parts) or total != type.columns * type.rows:
        raise _refusal(type.name, parts, pos)
    return [
        language.fold(ir.Construct(type.column, parts[start : start + type.rows], pos))
        for start in range(0, total, type.rows)
    ]


def _aggregate(language: Language, type: ir.Type, arguments: list[ir.Expr], pos: int) -> ir.Expr:
    count = ir.count_of(type)
    if len(arguments) != count:
        part = "member" if isinstance(type, ir.Struct) else "element"
        raise Invalid(
            f"{type.name} has {_counted(count, part)}, and is given {len(arguments)}", pos
        )
    parts: list[ir.Expr] = []
    for index, argument in enumerate(arguments):
        wanted = ir.part_of(type, index)
        if not converts(argument.type, wanted):
            what = f"element {index}"
            if isinstance(type, ir.Struct):
                what = f"the member '{type.members[index].name}'"
            raise mismatch(what, wanted, argument.type, pos)
        parts.append(converted(language, argument, wanted))
    if not all(is_constant(part) for part in parts):
        return ir.Construct(type, parts, pos)
    if type.size > CONSTANT_BYTES:
        message = f"this constant takes {type.size:,} bytes, and the limit is {CONSTANT_BYTES:,}"
        raise Invalid(message, pos)
    values = [
        part.value if isinstance(part, ir.Constant) else ir.filled(part.type, 0) for part in parts
    ]
    return ir.Constant(type, tuple(values), pos)


def infer(language: Language, generator: str, arguments: list[ir.Expr], pos: int) -> ir.Type:
    """The type that `vec3(...)`, `mat2x2(...)` or `array(...)` makes."""
    common: ir.Type | None = None
    for argument in arguments:
        own = argument.type if generator == "array" else argument.type.scalar
        if own is not None:
            common = own if common is None else common_type(common, own)
        if own is None or common is None:
            raise _refusal(generator, arguments, pos)
    if generator in predeclared.VECTORS:
        scalar = ir.ABSTRACT_INT if common is None else ir.scalar_of(common)
        return ir.vector(scalar, predeclared.VECTORS[generator])
    if common is None:
        raise Invalid(f"{generator}() needs its element type, as in {generator}<f32...>()", pos)
    if generator == "array":
        forbid(language, common, UNCONSTRUCTIBLE, "an array's element", pos)
        return admit(language, ir.array(common, len(arguments)), pos)
    scalar = ir.ABSTRACT_FLOAT if common is ir.ABSTRACT_INT else ir.scalar_of(common)
    if not scalar.is_float:
        raise Invalid(f"a matrix holds floats, not {scalar.name}", pos)
    columns, rows = predeclared.MATRICES[generator]
    return ir.matrix(scalar, columns, rows)


def bitcast(language: Language, type: ir.Type, arguments: list[ir.Expr], pos: int) -> ir.Expr:
    if len(arguments) != 1:
        raise Invalid(f"bitcast takes one argument, and is given {len(arguments)}", pos)
    value = arguments[0]
    for each in (value.type, type):
        if each.width == 0 or each.scalar is ir.BOOL:
            raise Invalid(f"bitcast is for numbers and vectors of them, not {each.name}", pos)
    if value.type.scalar is ir.ABSTRACT_INT and type.scalar is ir.U32:
        # Browsers take a negative number as an i32, where the specification has an error.
        value = as_scalar(language, value, ir.I32 if _has_negative(value) else ir.U32)
    elif ir.scalar_of(value.type).is_abstract and value.type.width * 2 == type.size:
        # No overload takes a 32-bit type here, so the conversion of next rank is the one.
        value = as_scalar(language, value, ir.F16)
    value = concrete(language, value)
    if value.type.size != type.size:
        raise Invalid(f"bitcast cannot turn {value.type.name} into {type.name}: sizes differ", pos)
    return value if value.type is type else language.fold(ir.Bitcast(type, value, pos))


def _has_negative(value: ir.Expr) -> bool:
    if not isinstance(value, ir.Constant):
        return False
    return bool((value.value if value.type.width == 1 else min(value.value)) < 0)


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def _refusal(name: str, arguments: list[ir.Expr], pos: int) -> Invalid:
    given = ", ".join([argument.type.name for argument in arguments[:16]])
    return Invalid(f"{name} cannot be made from ({given}{', ...' * (len(arguments) > 16)})", pos)
