"""Named things. A symbol is an object, and is itself the expression that uses it.

`name` is a hint: two symbols may share one, and the namer settles what is printed. To give a
symbol another type or address space, make a new one and replace its uses.
"""

from __future__ import annotations

from typing import Any, Final, final

from shaderbuild.ir import traits
from shaderbuild.ir.expressions import Constant, Expr
from shaderbuild.ir.interface import Interface
from shaderbuild.ir.types import Array, Pointer, Scalar, Type, pointer


class Symbol(Expr):
    """`relaxed` and `precise` are precision qualifiers, which only some sources have."""

    def __init__(self, name: str, type: Type, bits: int, pos: int) -> None:
        super().__init__(type, bits, pos)
        self.name = name
        self.relaxed = False
        self.precise = False

    def __repr__(self) -> str:
        return f"<{self.name}: {self.type.name}>"


def _holding(type: Type) -> int:
    if isinstance(type, Pointer):
        return traits.POINTER_SYMBOL
    return traits.HANDLE_SYMBOL if type.traits & traits.HANDLE else 0


@final
class Let(Symbol):
    """A value, a place or a handle, fixed by the one Bind statement that declares it."""

    def __init__(self, name: str, type: Type, pos: int = -1) -> None:
        super().__init__(name, type, traits.LET | _holding(type), pos)


@final
class Parameter(Symbol):
    """`io` is set on an entry point's, unless its type is a struct whose members have it."""

    def __init__(self, name: str, type: Type, io: Interface | None = None, pos: int = -1) -> None:
        super().__init__(name, type, traits.PARAMETER | _holding(type), pos)
        self.io = io


@final
class Variable(Symbol):
    """Memory that holds a `store`. As an expression it is that place.

    In the space "handle" it is the texture or sampler itself, with no Load. A variable in the space
    "function" has a Declare statement, which holds its first value. Any other is in
    `Module.variables`, and starts as `initializer`, or with None as whatever the memory holds.
    `group` and `binding` are -1 except on resources. `io` is for the spaces "input" and "output".
    `decorations`, or `marks`, are each a number or True, by the names that `docs/ir.md` lists.
    Copies share the table, so replace it to change it.

    `part_of` is the external texture that a hidden plane or block of parameters belongs to, and
    `constant` the library's constant that it declares. `state` is a back end's own record of it,
    which must have a method `copy`. `notes` serves the same end, with no type.
    """

    def __init__(
        self, name: str, space: str, store: Type, access: str = "read_write", pos: int = -1
    ) -> None:
        type = store if space == "handle" else pointer(space, store, access)
        super().__init__(name, type, traits.LOCAL if space == "function" else traits.GLOBAL, pos)
        self.space: Final = space
        self.store: Final = store
        self.access: Final = access
        self.initializer: Expr | None = None
        self.group = -1
        self.binding = -1
        self.io: Interface | None = None
        self.notes: dict[str, object] = {}
        self.decorations: dict[str, int] = {}
        self.part_of: Variable | None = None
        self.constant: Constant | None = None
        self.state: Any = None

    @property
    def marks(self) -> dict[str, int]:
        return self.decorations

    @marks.setter
    def marks(self, decorations: dict[str, int]) -> None:
        self.decorations = decorations

    def remade(self, space: str, store: Type, access: str) -> Variable:
        """A new variable, with all else taken from this one."""
        made = Variable(self.name, space, store, access, self.pos)
        made.initializer, made.io, made.notes = self.initializer, self.io, self.notes.copy()
        made.group, made.binding, made.decorations = self.group, self.binding, self.decorations
        made.part_of, made.constant = self.part_of, self.constant
        made.state = None if self.state is None else self.state.copy()
        made.relaxed, made.precise = self.relaxed, self.precise
        return made


@final
class Override(Symbol):
    """A scalar that is set when the pipeline is made. Copies of a module share it, so a transform
    changes only one that an earlier transform made.

    `initializer` is its default, over constants and other overrides. `id` is the declared one
    (`has_id`) or an assigned one. It is -1 for an expression that the front end named, such as an
    array's length, which users can neither see nor set.
    """

    def __init__(
        self,
        name: str,
        type: Scalar,
        initializer: Expr | None,
        id: int = -1,
        has_id: bool = False,
        pos: int = -1,
    ) -> None:
        super().__init__(name, type, traits.OVERRIDE, pos)
        self.initializer = initializer
        self.id = id
        self.has_id: Final = has_id
        self._arrays: Final[list[Array]] = []

    def is_length(self) -> bool:
        """Whether some array type has it for its length."""
        return bool(self._arrays)
