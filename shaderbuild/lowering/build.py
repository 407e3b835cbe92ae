"""Small builders of expressions, types and names, beyond those of `shaderbuild.ir`."""

from __future__ import annotations

from collections.abc import Callable

from shaderbuild import ir


def recast(value: ir.Expr, scalar: ir.Scalar) -> ir.Expr:
    """`ir.convert`, which also folds constants and drops a change of sign that it would undo."""
    source = ir.scalar_of(value.type)
    if source is scalar:
        return value
    type = ir.with_scalar(value.type, scalar)
    if isinstance(value, ir.Constant) and source.is_integer:
        return ir.Constant(type, ir.convert_value(value.value, value.type, type), value.pos)
    if isinstance(value, ir.Convert) and value.operand.type is type:
        if source.is_integer and scalar.is_integer and source.size == scalar.size:
            return value.operand
    return ir.Convert(type, value, value.pos)


def unsigned_of(type: ir.Type) -> ir.Scalar:
    return ir.scalar_type("uint", ir.scalar_of(type).size)


def joined(parts: list[ir.Expr], scalar: ir.Scalar | None = None) -> ir.Expr:
    """Scalars and vectors as one vector, of any `scalar`. A single part stays as it is."""
    if scalar is not None:
        first = parts[0]
        if isinstance(first, ir.Construct) and len(first.arguments) > 1:
            parts = [*first.arguments, *parts[1:]]
        parts = [recast(part, scalar) for part in parts]
    if len(parts) == 1:
        return parts[0]
    width = sum([part.type.width for part in parts])
    return ir.Construct(ir.vector(ir.scalar_of(parts[0].type), width), parts)


def components(vector: ir.Expr, first: int, count: int) -> ir.Expr:
    """A run of a value's components, or the value itself if that is all of it."""
    if count == vector.type.width:
        return vector
    if isinstance(vector, ir.Swizzle):
        return ir.Swizzle(vector.base, vector.letters[first : first + count], vector.pos)
    return ir.Swizzle(vector, "xyzw"[first : first + count], vector.pos)


def component(value: ir.Expr, index: int) -> ir.Expr:
    """A vector's component, or a scalar itself."""
    return value if ir.store_of(value.type).width == 1 else ir.part(value, index)


def resized(value: ir.Expr, width: int) -> ir.Expr:
    """A scalar or vector cut down, or filled up with zeros, to `width` components."""
    spare = width - value.type.width
    if spare <= 0:
        return components(value, 0, width)
    return joined([value, ir.constant(ir.shaped(ir.scalar_of(value.type), spare), 0)])


def value_at(source: ir.Expr) -> ir.Expr:
    """A place's value, or a value itself."""
    return ir.Load(source, source.pos) if isinstance(source.type, ir.Pointer) else source


def rerooted(place: ir.Expr, root: ir.Expr, old: ir.Expr | None = None) -> ir.Expr:
    """The same chain of accesses, from another root. With `old`, it replaces that link instead."""
    if place is old:
        return root
    if isinstance(place, ir.Index):
        return ir.Index(rerooted(place.base, root, old), place.index, place.pos)
    if isinstance(place, ir.Field):
        return ir.Field(rerooted(place.base, root, old), place.index, place.pos)
    if isinstance(place, ir.Swizzle):
        return ir.Swizzle(rerooted(place.base, root, old), place.letters, place.pos)
    return root


def length_of(type: ir.Array) -> ir.Expr:
    """A constant or an override, as u32."""
    return ir.u32(type.count) if type.length is None else ir.convert(type.length, ir.U32)


def each_part(out: ir.Writer, type: ir.Type, unrolled: int = 0) -> list[tuple[ir.Writer, ir.Expr]]:
    """The block and the index for each part. An array longer than `unrolled` gets one loop."""
    if isinstance(type, ir.Array) and not 0 < type.count <= unrolled:
        index, body = out.for_range(0, length_of(type))
        return [(body, index)]
    return [(out, ir.u32(number)) for number in range(ir.count_of(type))]


def part_at(whole: ir.Expr, index: ir.Expr) -> ir.Expr:
    """`ir.part` for an index of `each_part`. It loads or constructs no more than the part."""
    if isinstance(whole, ir.Load):
        return ir.Load(part_at(whole.place, index))
    if not isinstance(index, ir.Constant):
        return ir.part(whole, 0) if isinstance(whole, ir.Zero) else ir.Index(whole, index)
    if isinstance(whole, ir.Construct) and not whole.type.width:
        return whole.arguments[index.value]
    return ir.part(whole, index.value)


def copy_by_parts(
    out: ir.Writer, place: ir.Expr, value: ir.Expr, is_split: Callable[[ir.Expr], bool]
) -> None:
    """Store a value, part by part as far down as `is_split` picks it."""
    if not is_split(value):
        out.store(place, value)
        return
    listed = ir.count_of(value.type) if isinstance(value, (ir.Constant, ir.Construct)) else 0
    for body, index in each_part(out, value.type, listed):
        copy_by_parts(body, part_at(place, index), part_at(value, index), is_split)


def copy_converted(out: ir.Writer, place: ir.Expr, source: ir.Expr) -> None:
    """Store a place's or a value's content in a place of the same shape, converting scalars."""
    store = ir.store_of(place.type)
    if isinstance(store, (ir.Array, ir.Struct)):
        for index in range(ir.count_of(store)):
            copy_converted(out, ir.part(place, index), ir.part(source, index))
    else:
        out.store(place, recast(value_at(source), ir.scalar_of(store)))


def with_element(type: ir.Type, element: ir.Type) -> ir.Type:
    """The same arrays, if any, around another element."""
    if not isinstance(type, ir.Array):
        return element
    inner, length = with_element(type.element, element), type.length
    return ir.array(inner, type.count) if length is None else ir.override_array(inner, length)


def replace_variable(module: ir.Module, old: ir.Variable, new: ir.Variable) -> ir.Variable:
    """Put a global in another's place, and in each of its uses."""
    module.variables[module.variables.index(old)] = new
    ir.substitute(module, {old: new})
    return new


def make_private(module: ir.Module, variable: ir.Variable) -> ir.Variable:
    """Replace a global by a private variable, which the caller fills or passes on."""
    made = ir.Variable(variable.name, "private", variable.store, "read_write", variable.pos)
    made.initializer, made.relaxed = variable.initializer, variable.relaxed
    return replace_variable(module, variable, made)


def named_arguments(node: ir.Builtin) -> dict[str, ir.Expr]:
    return dict(zip(node.overload.parameters, node.arguments, strict=True))


def short_name(type: ir.Type) -> str:
    """A word for a type in a function's name, such as `f32x3` or `Light_array`."""
    if isinstance(type, ir.Array):
        return short_name(type.element) + "_array"
    if isinstance(type, ir.Matrix):
        return f"mat{type.columns}x{type.rows}" + ("h" if type.element is ir.F16 else "")
    if isinstance(type, ir.Vector):
        return f"{type.element.name}x{type.count}"
    return type.name


def named_for(name: str, type: ir.Type) -> str:
    """A function's name for one type, such as `div_i32x3`."""
    return f"{name}_{short_name(type)}"
