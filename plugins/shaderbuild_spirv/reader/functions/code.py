"""The statements of one function, and the values that are waiting to be folded into them.

A value with one use is not written where it is defined. It waits, as an expression, to become an
operand of its user. So does a plain read of a variable, whatever its number of uses. A waiting
value is bound to a let as soon as something is about to change what it reads, or control is about
to branch. So no load ever moves past a store, and nothing moves into a branch or a loop.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Final, final

from shaderbuild import ir
from shaderbuild.lowering import recast
from shaderbuild_spirv.reader.binary import Fault, Instruction
from shaderbuild_spirv.reader.functions.addresses import address_of
from shaderbuild_spirv.reader.unit import ADDRESS, BuiltinBlock, Unit, is_data, is_integer

_COMPUTES: Final = (
    ir.traits.CALL
    | ir.traits.BUILTIN
    | ir.traits.CONSTRUCT
    | ir.traits.CONVERT
    | ir.traits.BITCAST
    | ir.traits.UNARY
    | ir.traits.BINARY
)
_SHARED_MEMORY: Final = ir.traits.STORAGE | ir.traits.WORKGROUP | ir.traits.OTHER_SPACE
_SPACES: Final = _SHARED_MEMORY | ir.traits.FUNCTION | ir.traits.PRIVATE
_INDIRECT_READS: Final = ir.traits.CALL | ir.traits.POINTER_SYMBOL
_AFFECTED: Final = _SHARED_MEMORY | _INDIRECT_READS | ir.traits.PRIVATE | ir.traits.TEXTURE
_MAX_REPEATED_SIZE: Final = 12
_MAX_FOLDED_SIZE: Final = 40
_MAX_WAITING: Final = 64
_MAX_COPIED_PARTS: Final = 1 << 18
_MAX_UNROLLED: Final = 16


@final
class Value:
    """`uses` counts those still to come. `size` is how many instructions `expression` holds."""

    def __init__(self, id: int, expression: ir.Expr, uses: int, size: int, pos: int) -> None:
        self.id: Final = id
        self.expression = expression
        self.uses = uses
        self.size = size
        self.pos: Final = pos
        self.is_waiting = False


@final
class Code:
    """With no `uses`, it builds the one expression of a specialisation constant."""

    def __init__(self, unit: Unit, uses: dict[int, int] | None) -> None:
        self.unit: Final = unit
        self.is_constant: Final = uses is None
        self.uses: Final[dict[int, int]] = uses or {}
        self.out: Final = ir.Writer([])
        self.pos = -1
        self.has_effects = False
        self.values: Final[dict[int, Value]] = {}
        self.waiting: list[Value] = []
        self.bundles: Final[dict[int, list[ir.Expr]]] = {}
        """The parts of each sampled image and texel pointer, which the IR has no value for."""
        self.blocks: Final[dict[int, BuiltinBlock]] = {}
        self.temporaries: Final[set[ir.Expr]] = set()
        """Variables that stand for SSA values, and so carry nothing into a loop's next round."""
        self.insertions: Final[dict[int, ir.Variable]] = {}
        """The variable that holds each composite that was made since the last branch."""
        self.bound: Final[dict[ir.Expr, int]] = {}
        """The id that each boolean let was made for."""
        self._size = 1
        self._took_waiting = False

    def begin(self, instruction: Instruction) -> None:
        self.unit.current = instruction
        self.pos = self.out.pos = instruction.pos
        self._size, self._took_waiting = 1, False

    def take(self, id: int) -> ir.Expr:
        """An operand. Call it once for each use."""
        value = self.values.get(id)
        if value is None:
            if id in self.bundles or id in self.blocks or id in self.unit.blocks:
                raise Fault(f"this use of %{id} is not supported")
            self._size += 1
            return self.unit.value(id)
        self._size += value.size
        if value.is_waiting:
            self._took_waiting = True
            value.uses -= 1
            if value.uses == 0:
                value.is_waiting = False
                self.waiting.remove(value)
                del self.values[id]
        return value.expression

    def take_as(self, id: int, type: ir.Type) -> ir.Expr:
        return self.coerce(self.take(id), type)

    def number(self, id: int, kind: str) -> ir.Expr:
        """A scalar or a vector of a Scalar's `kind`, or with "integer" of either signedness."""
        value = self.take(id)
        scalar = value.type.scalar
        if scalar is not None and value.type.width:
            if scalar.kind == kind or (scalar.is_integer and kind == "integer"):
                return value
            if scalar.is_integer and (kind == "int" or kind == "uint"):
                return recast(value, ir.scalar_type(kind, scalar.size))
        raise Fault(f"%{id} is {value.type.name}, where {kind} is needed")

    def word(self, id: int, scalar: ir.Scalar) -> ir.Expr:
        """Integers of any width as `scalar`: for counts, indices and the like."""
        return recast(self.number(id, "integer"), scalar)

    def index(self, id: int) -> ir.Expr:
        value = self.take(id)
        if not is_integer(value.type):
            raise Fault(f"an index cannot be {value.type.name}")
        return value if value.type.size == 4 else recast(value, ir.I32)

    def place(self, id: int) -> ir.Expr:
        """What a pointer points at."""
        value, unit = self.take(id), self.unit
        if value.type is ADDRESS and id in unit.value_types:
            return self.addressed(unit.value_types[id], value)
        if not is_reference(value.type):
            raise Fault(f"%{id} is {value.type.name}, where a pointer is needed")
        return value

    def addressed(self, pointer_type: int, address: ir.Expr) -> ir.Expr:
        """Physical storage is one array for each type, which addresses index."""
        unit = self.unit
        store = unit.type(unit.pointer(pointer_type).pointee)
        if store not in unit.memories:
            unit.memories[store] = ir.Variable("memory", "physical_storage", ir.array(store))
            unit.module.variables.append(unit.memories[store])
        return ir.Index(unit.memories[store], address, self.pos)

    def define(self, instruction: Instruction, value: ir.Expr) -> None:
        """Give an instruction its result, which has no effect."""
        self.unit.note_pointer(instruction)
        self.settle(instruction.result, self.coerce(value, self.unit.value_type(instruction.type)))

    def settle(self, id: int, expression: ir.Expr) -> None:
        """Decide whether a result, or a place, waits for its users or is bound at once."""
        uses, bits = self.uses.get(id, 0), expression.traits
        value = self.values[id] = Value(id, expression, uses, self._size, self.pos)
        if self.is_constant or uses == 0 or isinstance(expression, (ir.Symbol, ir.Constant)):
            value.size = 1
            return
        if id in self.unit.precise:
            self.bind(value)
            return
        repeats = not bits & _COMPUTES and value.size <= _MAX_REPEATED_SIZE
        if repeats and not bits & ir.traits.READS and not self._took_waiting:
            return
        if bits & ir.traits.READS and bits & _SHARED_MEMORY and not is_reference(expression.type):
            repeats = False
        if (uses > 1 and not repeats) or value.size > _MAX_FOLDED_SIZE:
            self.bind(value)
            return
        value.is_waiting = True
        self.waiting.append(value)
        if len(self.waiting) > _MAX_WAITING:
            self.bind(self.waiting.pop(0))

    def fix(self, id: int, expression: ir.Expr) -> None:
        """Define a value that is cheap to repeat, and right wherever its id may be used."""
        self.values[id] = Value(id, expression, 0, 1, self.pos)

    def bind(self, value: Value) -> None:
        value.is_waiting = False
        if is_reference(value.expression.type):
            value.expression = self.keep(value.expression)
            value.size = min(value.size, _MAX_REPEATED_SIZE // 2)
        else:
            value.expression, value.size = self.let(value.id, value.expression, value.pos), 1

    def let(self, id: int, expression: ir.Expr, pos: int) -> ir.Let:
        unit = self.unit
        let = ir.Let(unit.name(id), expression.type, pos)
        let.relaxed, let.precise = id in unit.relaxed, id in unit.precise
        self.out.body.append(ir.Bind(let, expression, pos))
        if let.type is ir.BOOL:
            self.bound[let] = id
        return let

    def keep(self, value: ir.Expr) -> ir.Expr:
        """A value or a place as it is now, in a form that is cheap to repeat."""
        bits = value.traits
        if self.is_constant or not bits & (_COMPUTES | ir.traits.READS):
            return value
        if isinstance(value, ir.Builtin) and value.name == "nonUniform":
            return ir.builtin("nonUniform", self.keep(value.arguments[0]))
        if not is_reference(value.type):
            return self.out.let("tmp", value)
        if isinstance(value, ir.Index):
            return ir.Index(self.keep(value.base), self.keep(value.index), value.pos)
        if isinstance(value, ir.Field):
            return ir.Field(self.keep(value.base), value.index, value.pos)
        if isinstance(value, ir.Swizzle):
            return ir.Swizzle(self.keep(value.base), value.letters, value.pos)
        if isinstance(value, ir.Builtin):
            arguments = [self.keep(each) for each in value.arguments]
            return ir.Builtin(value.overload, value.type, arguments, value.pos)
        return value

    def repeatable(self, value: ir.Expr) -> ir.Expr:
        """A value that may be written several times within one expression."""
        if value.traits & _COMPUTES or self._size > _MAX_FOLDED_SIZE:
            return self.keep(value)
        self._size += self._size
        is_shared = value.traits & ir.traits.READS and value.traits & _SHARED_MEMORY
        return self.keep(value) if is_shared else value

    def temporary(self, name: str, type: ir.Type) -> ir.Variable:
        """A variable with no declaration yet: see `placement`."""
        variable = ir.Variable(name, "function", type, "read_write", self.pos)
        self.temporaries.add(variable)
        return variable

    def flush(self) -> None:
        """Bind all that waits, because control is about to branch or to join."""
        if self.waiting:
            for value in self.waiting:
                self.bind(value)
            self.waiting.clear()
        if self.insertions:
            self.insertions.clear()

    def abandon(self) -> None:
        """Forget what waits, because control goes no further."""
        for value in self.waiting:
            del self.values[value.id]
        self.waiting.clear()
        self.insertions.clear()

    def store(self, place: ir.Expr, value: ir.Expr) -> None:
        root, space = ir.root_of(place), place.type.traits & _SPACES
        if self.waiting:
            self._bind_readers(root, space)
        if space != ir.traits.FUNCTION or not isinstance(root, ir.Variable):
            self.has_effects = True
        self.out.body.append(ir.Store(place, value, self.pos))

    def _bind_readers(self, root: ir.Expr, space: int) -> None:
        staying: list[Value] = []
        for value in self.waiting:
            if _may_read(value.expression, root, space):
                self.bind(value)
            else:
                staying.append(value)
        self.waiting = staying

    def perform(self, effect: ir.Expr, name: str = "") -> ir.Expr:
        """Run an effect. With a `name`, its result is kept."""
        self.before_effect(effect.traits)
        if name:
            return self.out.let(name, effect)
        self.out.evaluate(effect)
        return effect

    def define_effect(self, instruction: Instruction, effect: ir.Expr) -> None:
        if effect.type is ir.VOID or not self.uses.get(instruction.result):
            self.perform(effect)
        else:
            self.before_effect(effect.traits)
            self.define_let(instruction, effect)

    def define_let(self, instruction: Instruction, value: ir.Expr) -> None:
        self._size, self._took_waiting = 1, False
        self.define(instruction, self.let(instruction.result, value, self.pos))

    def before_effect(self, bits: int) -> None:
        """An effect may change any memory, but for local variables that it is not given."""
        self.has_effects = True
        sensitive = _AFFECTED | (bits & ir.traits.FUNCTION)
        staying: list[Value] = []
        for value in self.waiting:
            own = value.expression.traits
            if own & ir.traits.DERIVATIVE or (own & ir.traits.READS and own & sensitive):
                self.bind(value)
            else:
                staying.append(value)
        self.waiting = staying

    def builtin(self, name: str, arguments: list[ir.Expr]) -> ir.Expr:
        signature = ir.find_extended_overload(name, [each.type for each in arguments])
        if signature is None:
            raise Fault(f"{name} cannot take ({', '.join([e.type.name for e in arguments])})")
        return ir.Builtin(signature.overload, signature.result, arguments, self.pos)

    def part(self, whole: ir.Expr, index: int) -> ir.Expr:
        """A part of a value. Of memory, only that part is read."""
        type = whole.type
        if index >= ir.count_of(type) and not (isinstance(type, ir.Array) and type.length):
            raise Fault(f"{type.name} has no part {index}")
        if isinstance(whole, ir.Load) and not (type.width and whole.traits & _SHARED_MEMORY):
            return ir.Load(ir.part(whole.place, index), whole.pos)
        if isinstance(whole, ir.Swizzle):
            return ir.Swizzle(whole.base, whole.letters[index], whole.pos)
        if isinstance(whole, ir.Construct) and len(whole.arguments) == ir.count_of(type):
            return whole.arguments[index]
        if isinstance(whole, ir.Zero) and ir.part_of(type, index).width:
            return ir.constant(ir.part_of(type, index), 0)
        return ir.part(whole, index)

    def coerce(self, value: ir.Expr, type: ir.Type) -> ir.Expr:
        """`value` as a type that differs from its own only in signedness or in layout."""
        own = value.type
        if own is type:
            return value
        if own.width and own.width == type.width and own.size == type.size:
            if ir.scalar_of(own).is_integer and ir.scalar_of(type).is_integer:
                return recast(value, ir.scalar_of(type))
        if type is ADDRESS and isinstance(own, ir.Pointer) and own.space == "physical_storage":
            return address_of(value)
        count = ir.count_of(type)
        if count and count == ir.count_of(own) and own.traits & type.traits & ir.traits.AGGREGATE:
            if is_data(own) and is_data(type):
                return self._copy(value, type, count)
        raise Fault(f"a value of type {own.name} stands where {type.name} is needed")

    def _copy(self, value: ir.Expr, type: ir.Type, count: int) -> ir.Expr:
        if isinstance(value, ir.Zero):
            return ir.Zero(type)
        self.unit.copied_parts += min(count, _MAX_UNROLLED) if isinstance(type, ir.Array) else count
        if self.unit.copied_parts > _MAX_COPIED_PARTS:
            raise Fault(f"copies between layouts have more than {_MAX_COPIED_PARTS} parts")
        whole = self.keep(value)
        if count <= _MAX_UNROLLED or not isinstance(type, ir.Array):
            parts = [self.coerce(self.part(whole, i), ir.part_of(type, i)) for i in range(count)]
            return ir.Construct(type, parts, self.pos)
        copy, outer = self.temporary("copy", type), self.out.body
        counter, loop = self.out.for_range(0, count)
        self.out.body = loop.body
        loop.store(ir.Index(copy, counter), self.coerce(ir.Index(whole, counter), type.element))
        self.out.body = outer
        return ir.Load(copy)


Readers = dict[str, Callable[[Code, Instruction], None]]
"""The function that reads each instruction. A key may hold several names, between spaces."""


def is_reference(type: ir.Type) -> bool:
    """Whether it is a place or a handle, which no let holds."""
    return isinstance(type, ir.Pointer) or bool(type.traits & ir.traits.HANDLE)


def _may_read(value: ir.Expr, root: ir.Expr, space: int) -> bool:
    bits = value.traits
    if not bits & ir.traits.READS:
        return False
    if space == ir.traits.FUNCTION:
        if not isinstance(root, ir.Variable):
            return bool(bits & ir.traits.POINTER_SYMBOL)
        return root in ir.nodes_of(value, ir.traits.LOCAL)
    if bits & _INDIRECT_READS:
        return True
    if space == ir.traits.PRIVATE and isinstance(root, ir.Variable):
        return root in ir.nodes_of(value, ir.traits.GLOBAL)
    # Buffers, texel buffers and physical pointers may be views of the same memory.
    return bool(bits & (space | _SHARED_MEMORY | ir.traits.TEXTURE))
