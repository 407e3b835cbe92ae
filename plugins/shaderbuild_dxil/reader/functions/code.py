"""The function that is being written, and what each of LLVM's values is in it."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Final, final

from shaderbuild import ir
from shaderbuild_dxil.reader.bitcode.values import Type, Value
from shaderbuild_dxil.reader.errors import malformed, unsupported
from shaderbuild_dxil.reader.opcodes import arguments_of, operation_of
from shaderbuild_dxil.reader.properties import Properties
from shaderbuild_dxil.reader.resources import Resource, Resources
from shaderbuild_dxil.reader.scalars import float_bits, float_of, from_words, plus

if TYPE_CHECKING:
    from shaderbuild_dxil.reader.memory import Memory
    from shaderbuild_dxil.reader.signatures import Element

UNDEFINED_BITS: Final = 0x3EADBEEF
"""The default of the override that every undefined value is made of. It is finite as any float."""


@final
class Code:
    """Statements go to `out`. `prologue` runs first, and holds what the whole function shares.

    A value is a `let`. One that is used outside its scope, as after the loop that made it, is also
    copied to a variable: `spills` has those, for whoever finishes the function.
    """

    def __init__(
        self,
        module: ir.Module,
        entry: ir.EntryPoint,
        properties: Properties,
        resources: Resources,
        instructions: list[Value],
    ) -> None:
        self.module: Final = module
        self.entry: Final = entry
        self.properties: Final = properties
        self.resources: Final = resources
        self.instructions: Final = instructions
        self.operations: Final = {operation_of(each) for each in instructions}
        self.prologue: Final = ir.Writer([])
        self.out = ir.Writer([])
        self.closed: Final[set[ir.Writer]] = set()
        """The blocks that have ended, so that what they bind can no longer be named."""
        self.inputs: Final[dict[int, Element]] = {}
        self.outputs: Final[dict[int, Element]] = {}
        self.memories: Final[dict[Value, Memory]] = {}
        self.lengths: Final[dict[ir.Expr, ir.Expr]] = {}
        """The number of elements in each buffer, once it is asked for."""
        self.spills: Final[dict[ir.Expr, ir.Variable]] = {}
        self._values: Final[dict[Value, list[ir.Expr | None]]] = {}
        self._scopes: Final[dict[ir.Expr, ir.Writer]] = {}
        self._builtins: Final[dict[str, ir.Variable]] = {}
        self._special: Final[dict[int, ir.Variable]] = {}
        self._undefined: ir.Override | None = None
        self._used: Final[set[tuple[Value, int]]] = set()
        for instruction in instructions:
            index = instruction.number if instruction.op == "extractvalue" else 0
            self._used.update([(operand, index) for operand in instruction.operands])

    def scalar(self, type: Type) -> ir.Scalar:
        """A `min16float` may have any precision from 16 bits up, and gets 32.

        DXC narrows some loop counters to a few bits, and widens some sums to 33. Those are held
        in 32 or 64 bits, of which the others are zero.
        """
        if type.kind == "float":
            is_minimum = type.count == 16 and not self.properties.has_16bit_types
            return ir.F32 if is_minimum else ir.scalar_type("float", type.count // 8)
        if type.kind != "int":
            raise unsupported(f"a value of {type.kind} type in this place")
        if _has_odd_width(type):
            return ir.U32 if type.count < 32 else ir.U64
        return ir.BOOL if type.count == 1 else ir.scalar_type("uint", type.count // 8)

    def is_used(self, value: Value, index: int = 0) -> bool:
        """Whether anything reads a value, or this part of a struct."""
        return (value, index) in self._used

    def value(self, value: Value, index: int = 0) -> ir.Expr:
        """A scalar or a part of a struct, cheap to repeat. A pointer is its index in its memory."""
        if value.op == "undef":
            return _wrapped(self.undefined(self.scalar(value.type)), value.type)
        if value.op == "number" or value.op == "zero":
            scalar = self.scalar(value.type)
            if scalar.is_float:
                return self._float(value.number, value.type.count, scalar)
            return ir.constant(scalar, value.number)
        parts = self._values.get(value, [])
        found = parts[index] if index < len(parts) else None
        if found is None:
            if parts:
                raise unsupported(f"the result number {index} of '{operation_of(value)}'")
            raise malformed(f"a value of '{value.op}' is used where it is not defined")
        if self._scopes.get(found) not in self.closed:
            return found
        if found not in self.spills:
            self.spills[found] = self.prologue.var("kept", found.type)
        return ir.Load(self.spills[found])

    def _float(self, bits: int, width: int, scalar: ir.Scalar) -> ir.Expr:
        """The IR's constants are finite, so an infinity or a NaN is made from its bits."""
        number = float_of(bits, width)
        if math.isfinite(number):
            return ir.Constant(scalar, number)
        bits = bits if width == scalar.size * 8 else float_bits(number, scalar)
        if bits not in self._special:
            # A compiler that folded the cast would make a signalling NaN a quiet one.
            words = ir.Constant(ir.vector(ir.U32, 2), (bits & 0xFFFFFFFF, bits >> 32))
            self._special[bits] = self.prologue.var("float_bits", words.type, words)
        kept = ir.Load(self._special[bits])
        return from_words([ir.part(kept, 0), ir.part(kept, 1)], scalar)

    def values(self, values: list[Value]) -> list[ir.Expr]:
        return [self.value(each) for each in values]

    def extended(self, value: Value) -> ir.Expr:
        """An operand that is read with a sign, which then fills all the bits that hold it."""
        if not _has_odd_width(value.type):
            return self.value(value)
        sign = 1 << (value.type.count - 1)
        return self.keep(ir.binary("-", ir.binary("^", self.value(value), sign), sign))

    def resource_of(self, handle: Value) -> Resource:
        return self.resources.created_by(handle)[0]

    def variable_of(self, handle: Value, view: str = "") -> ir.Expr:
        """In an array, the element. A handle gives that as a register, and not as an index."""
        resource, creation = self.resources.created_by(handle)
        variable = resource.variables[view]
        if not resource.is_array:
            return variable
        register, is_non_uniform = arguments_of(creation)[-2:]
        index = self.keep(plus(self.value(register), -resource.register), "element")
        if is_non_uniform.integer() and not isinstance(index, ir.Constant):
            index = ir.builtin("nonUniform", index)
        return ir.Index(variable, index)

    def define(self, value: Value, result: ir.Expr) -> ir.Expr:
        self.define_parts(value, [_wrapped(result, value.type)])
        return self.value(value)

    def define_parts(self, value: Value, parts: list[ir.Expr | None]) -> None:
        """Give a struct its members. One that nothing reads may be None."""
        self._values[value] = [None if each is None else self.keep(each) for each in parts]

    def keep(self, value: ir.Expr, name: str = "v") -> ir.Expr:
        if isinstance(value, ir.Constant):
            return value
        if not isinstance(value, ir.Let):
            value = self.out.let(f"{name}{len(self._scopes)}", value)
        self._scopes.setdefault(value, self.out)
        return value

    def undefined(self, scalar: ir.Scalar) -> ir.Expr:
        if self._undefined is None:
            self._undefined = ir.Override("undefined", ir.U32, ir.u32(UNDEFINED_BITS), 0, True)
            self.module.overrides.append(self._undefined)
        if scalar is ir.F16:
            return from_words([ir.binary(">>", self._undefined, 16)], scalar)
        return from_words([self._undefined, self._undefined], scalar)

    def stage_variable(self, name: str, space: str, type: ir.Type, io: ir.Interface) -> ir.Variable:
        variable = ir.Variable(name, space, type, "read" if space == "input" else "read_write")
        variable.io = io
        self.module.variables.append(variable)
        return variable

    def builtin_input(self, name: str, type: ir.Type) -> ir.Variable:
        if name not in self._builtins:
            io = ir.Interface(builtin=name)
            self._builtins[name] = self.stage_variable(name, "input", type, io)
        return self._builtins[name]

    def is_helper(self) -> ir.Expr:
        """Whether this is a helper lane, which a pixel also becomes when it is discarded."""
        if self.properties.stage != "fragment":
            return ir.constant(ir.BOOL, False)
        if "Discard" in self.operations:
            return self.keep(ir.builtin("helperInvocation"), "helper")
        return ir.Load(self.builtin_input("helper_invocation", ir.BOOL))


Readers = dict[str, Callable[[Code, Value], None]]
"""The function that reads each operation. A key may hold several names, between spaces."""


def _has_odd_width(type: Type) -> bool:
    return type.kind == "int" and type.count not in (1, 16, 32, 64)


def _wrapped(value: ir.Expr, type: Type) -> ir.Expr:
    return ir.binary("&", value, (1 << type.count) - 1) if _has_odd_width(type) else value
