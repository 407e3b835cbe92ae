"""Expressions: typed trees that never change, so any part can be shared.

An expression is evaluated when the statement that holds it runs, operands left to right. To change
one, build another. Constructors work out the result's type where the operands settle it.

A place in memory is an expression of Pointer type: a variable, or an Index, Field or one-component
Swizzle of a place. There is no `&` and no `*`. Only Load reads a place, and only Store writes one.

Operators and built-ins mean what WGSL says, until a transform has guarded them for a target.
`pos` is the offset of the source text (see `Module.sources`), or -1.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Final, TypeAlias, final

from mypy_extensions import mypyc_attr

from shaderbuild.ir import traits
from shaderbuild.ir.types import (
    BOOL,
    Array,
    Matrix,
    Member,
    Pointer,
    Struct,
    Texture,
    Type,
    element_of,
    matrix,
    pointer,
    scalar_of,
    shaped,
    store_of,
    vector,
)

if TYPE_CHECKING:
    from shaderbuild.ir.builtins import Overload
    from shaderbuild.ir.module import Function

Value: TypeAlias = Any
"""A bool, an int or a float, or for a composite a tuple of its parts. A matrix's are columns."""


@mypyc_attr(allow_interpreted_subclasses=True)
class Mapper:
    """What `Expr.map` applies to each operand."""

    def expression(self, node: Expr) -> Expr:
        return node.map(self)

    def expressions(self, nodes: list[Expr]) -> list[Expr]:
        """Map each. The list itself is returned if none changed."""
        result = nodes
        for index, node in enumerate(nodes):
            mapped = self.expression(node)
            if mapped is not node:
                if result is nodes:
                    result = nodes.copy()
                result[index] = mapped
        return result


class Expr:
    def __init__(self, type: Type, bits: int, pos: int) -> None:
        self.type: Final = type
        self.traits: Final = bits | type.traits
        self.pos: Final = pos

    def operands(self) -> list[Expr]:
        return []

    def map(self, mapper: Mapper) -> Expr:
        """This node over its mapped operands: itself if none changed."""
        return self


def union_of_traits(nodes: list[Expr]) -> int:
    bits = 0
    for node in nodes:
        bits |= node.traits
    return bits


def _inside(base: Type, part: Type) -> Type:
    return pointer(base.space, part, base.access) if isinstance(base, Pointer) else part


@final
class Constant(Expr):
    """A finite value, already rounded to its type. `name` is that of its declaration, if any."""

    def __init__(self, type: Type, value: Value, pos: int = -1, name: str = "") -> None:
        super().__init__(type, traits.CONSTANT, pos)
        self.value: Final = value
        self.name: Final = name


@final
class Zero(Expr):
    """The zero of any data type, however large. It is how a variable says that it starts so."""

    def __init__(self, type: Type, pos: int = -1) -> None:
        super().__init__(type, traits.ZERO, pos)


@final
class Load(Expr):
    def __init__(self, place: Expr, pos: int = -1) -> None:
        kind = place.type
        if not isinstance(kind, Pointer):
            raise TypeError(f"cannot load from a value of type {kind.name}")
        own = traits.LOAD | traits.READS if kind.writable else traits.LOAD
        super().__init__(kind.store, place.traits | own, pos)
        self.place: Final = place

    def operands(self) -> list[Expr]:
        return [self.place]

    def map(self, mapper: Mapper) -> Expr:
        place = mapper.expression(self.place)
        return self if place is self.place else Load(place, self.pos)


@final
class Index(Expr):
    """An element of an array, a column of a matrix or a component of a vector: place or value."""

    def __init__(self, base: Expr, index: Expr, pos: int = -1) -> None:
        whole = store_of(base.type)
        bits = base.traits | index.traits | traits.INDEX
        if not isinstance(index, Constant) or (isinstance(whole, Array) and whole.count == 0):
            bits |= traits.DYNAMIC_INDEX
        super().__init__(_inside(base.type, element_of(whole)), bits, pos)
        self.base: Final = base
        self.index: Final = index

    def operands(self) -> list[Expr]:
        return [self.base, self.index]

    def map(self, mapper: Mapper) -> Expr:
        base, index = mapper.expression(self.base), mapper.expression(self.index)
        return self if base is self.base and index is self.index else Index(base, index, self.pos)


@final
class Field(Expr):
    """A struct's member, by its index: place or value."""

    def __init__(self, base: Expr, index: int, pos: int = -1) -> None:
        struct = store_of(base.type)
        if not isinstance(struct, Struct):
            raise TypeError(f"{struct.name} has no members")
        member = struct.members[index]
        super().__init__(_inside(base.type, member.type), base.traits | traits.FIELD, pos)
        self.base: Final = base
        self.index: Final = index
        self.struct: Final[Struct] = struct
        self.member: Final[Member] = member

    def operands(self) -> list[Expr]:
        return [self.base]

    def map(self, mapper: Mapper) -> Expr:
        base = mapper.expression(self.base)
        return self if base is self.base else Field(base, self.index, self.pos)


@final
class Swizzle(Expr):
    """Components of a vector, as letters of "xyzw". Of a place there is only one, and a place."""

    def __init__(self, base: Expr, letters: str, pos: int = -1) -> None:
        part = shaped(scalar_of(store_of(base.type)), len(letters))
        super().__init__(_inside(base.type, part), base.traits | traits.SWIZZLE, pos)
        self.base: Final = base
        self.letters: Final = letters

    def indices(self) -> list[int]:
        return ["xyzw".index(letter) for letter in self.letters]

    def operands(self) -> list[Expr]:
        return [self.base]

    def map(self, mapper: Mapper) -> Expr:
        base = mapper.expression(self.base)
        return self if base is self.base else Swizzle(base, self.letters, self.pos)


@final
class Unary(Expr):
    """`op` is "-", "!" or "~"."""

    def __init__(self, op: str, operand: Expr, pos: int = -1) -> None:
        bits = operand.traits | traits.UNARY
        if op == "-" and scalar_of(operand.type).kind == "int":
            bits |= traits.SIGNED_ARITHMETIC
        super().__init__(operand.type, bits, pos)
        self.op: Final = op
        self.operand: Final = operand

    def operands(self) -> list[Expr]:
        return [self.operand]

    def map(self, mapper: Mapper) -> Expr:
        operand = mapper.expression(self.operand)
        return self if operand is self.operand else Unary(self.op, operand, self.pos)


@final
class Binary(Expr):
    """`op` is one of WGSL's: + - * / %  & | ^ << >>  == != < <= > >=  && ||

    Both sides have one scalar type, except that a shift count is u32. Arithmetic may pair a
    vector with a scalar. `*` with a matrix is the product of linear algebra. `&` and `|` also take
    booleans. `&&` and `||` take scalars, and evaluate the right side only when it matters.
    """

    def __init__(self, op: str, left: Expr, right: Expr, pos: int = -1) -> None:
        result = left.type
        scalar = scalar_of(result)
        bits = left.traits | right.traits | traits.BINARY
        if op == "*" or op == "+" or op == "-":
            result = _arithmetic_type(op, result, right.type)
            if scalar.lowest < 0:
                bits |= traits.SIGNED_ARITHMETIC
        elif op == "/" or op == "%":
            result = _arithmetic_type(op, result, right.type)
            if scalar.is_integer:
                bits |= traits.INT_DIVIDE
            elif op == "%":
                bits |= traits.FLOAT_REMAINDER
        elif op == "&&" or op == "||":
            bits |= traits.SHORT_CIRCUIT
        elif op == "<<" or op == ">>":
            bits |= traits.SHIFT
        elif op != "&" and op != "|" and op != "^":
            result = shaped(BOOL, result.width)
        super().__init__(result, bits, pos)
        self.op: Final = op
        self.left: Final = left
        self.right: Final = right

    def operands(self) -> list[Expr]:
        return [self.left, self.right]

    def map(self, mapper: Mapper) -> Expr:
        left, right = mapper.expression(self.left), mapper.expression(self.right)
        if left is self.left and right is self.right:
            return self
        return Binary(self.op, left, right, self.pos)


def _arithmetic_type(op: str, left: Type, right: Type) -> Type:
    if left.width == 1:
        return right
    if op == "*" and right.width != 1:
        if isinstance(left, Matrix):
            if isinstance(right, Matrix):
                return matrix(left.element, right.columns, left.rows)
            return left.column
        if isinstance(right, Matrix):
            return vector(right.element, right.columns)
    return left


@final
class Construct(Expr):
    """A composite from its parts. A matrix takes its columns.

    A vector takes scalars and vectors that add up to its length, or one scalar to repeat.
    """

    def __init__(self, type: Type, arguments: list[Expr], pos: int = -1) -> None:
        super().__init__(type, union_of_traits(arguments) | traits.CONSTRUCT, pos)
        self.arguments: Final = arguments

    def operands(self) -> list[Expr]:
        return self.arguments

    def map(self, mapper: Mapper) -> Expr:
        arguments = mapper.expressions(self.arguments)
        return self if arguments is self.arguments else Construct(self.type, arguments, self.pos)


@final
class Convert(Expr):
    """A scalar, vector or matrix as the same shape of another scalar type."""

    def __init__(self, type: Type, operand: Expr, pos: int = -1) -> None:
        bits = operand.traits | traits.CONVERT
        if scalar_of(type).is_integer and scalar_of(operand.type).is_float:
            bits |= traits.FLOAT_TO_INT
        super().__init__(type, bits, pos)
        self.operand: Final = operand

    def operands(self) -> list[Expr]:
        return [self.operand]

    def map(self, mapper: Mapper) -> Expr:
        operand = mapper.expression(self.operand)
        return self if operand is self.operand else Convert(self.type, operand, self.pos)


@final
class Bitcast(Expr):
    """The bits of a numeric scalar or vector as another of the same size, low component first."""

    def __init__(self, type: Type, operand: Expr, pos: int = -1) -> None:
        super().__init__(type, operand.traits | traits.BITCAST, pos)
        self.operand: Final = operand

    def operands(self) -> list[Expr]:
        return [self.operand]

    def map(self, mapper: Mapper) -> Expr:
        operand = mapper.expression(self.operand)
        return self if operand is self.operand else Bitcast(self.type, operand, self.pos)


@final
class Call(Expr):
    """A call of one of the module's functions. It has the trait EFFECT if the function does."""

    def __init__(self, function: Function, arguments: list[Expr], pos: int = -1) -> None:
        bits = union_of_traits(arguments) | traits.CALL | traits.READS
        super().__init__(function.result, bits | traits.EFFECT if function.effects else bits, pos)
        self.function: Final = function
        self.arguments: Final = arguments

    def operands(self) -> list[Expr]:
        return self.arguments

    def map(self, mapper: Mapper) -> Expr:
        arguments = mapper.expressions(self.arguments)
        return self if arguments is self.arguments else Call(self.function, arguments, self.pos)


@final
class Builtin(Expr):
    """A call of a row of the built-in table. `ir.builtin(name, ...)` finds the row."""

    def __init__(
        self, overload: Overload, type: Type, arguments: list[Expr], pos: int = -1
    ) -> None:
        bits = union_of_traits(arguments) | overload.traits | traits.BUILTIN
        if overload.traits & traits.TEXTURE:
            first = arguments[0].type
            if isinstance(first, Texture) and first.access == "read_write":
                bits |= traits.READS
        super().__init__(type, bits, pos)
        self.name: Final = overload.name
        self.overload: Final = overload
        self.arguments: Final = arguments

    def argument(self, parameter: str) -> Expr | None:
        """The argument for a parameter's name, such as "level", if this overload has one."""
        for index, name in enumerate(self.overload.parameters):
            if name == parameter:
                return self.arguments[index]
        return None

    def operands(self) -> list[Expr]:
        return self.arguments

    def map(self, mapper: Mapper) -> Expr:
        arguments = mapper.expressions(self.arguments)
        if arguments is self.arguments:
            return self
        return Builtin(self.overload, self.type, arguments, self.pos)


@final
class Intrinsic(Expr):
    """An operation of one target language, which only that back end makes and prints.

    With `method`, the first argument is the object. `own` are its traits, such as READS or EFFECT.
    """

    def __init__(
        self,
        name: str,
        type: Type,
        arguments: list[Expr],
        own: int = 0,
        method: bool = False,
        pos: int = -1,
    ) -> None:
        super().__init__(type, union_of_traits(arguments) | own | traits.INTRINSIC, pos)
        self.name: Final = name
        self.arguments: Final = arguments
        self.own: Final = own
        self.method: Final = method

    def operands(self) -> list[Expr]:
        return self.arguments

    def map(self, mapper: Mapper) -> Expr:
        arguments = mapper.expressions(self.arguments)
        if arguments is self.arguments:
            return self
        return Intrinsic(self.name, self.type, arguments, self.own, self.method, self.pos)
