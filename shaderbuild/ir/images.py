"""Image operations in their general form, which takes whichever operands it is given."""

from __future__ import annotations

from typing import Final

from shaderbuild.ir.builtins import Overload
from shaderbuild.ir.expressions import Builtin, Expr
from shaderbuild.ir.extended_table import IMAGE_OPERATIONS, IMAGE_PARAMETERS
from shaderbuild.ir.types import Type

_FLAGS: Final = {
    name: ["extended", *flags.split()]
    for flags, names in IMAGE_OPERATIONS.items()
    for name in names.split()
}
_overloads: Final[dict[str, Overload]] = {}


def image_operation(name: str, result: Type, arguments: dict[str, Expr], pos: int = -1) -> Builtin:
    """One of `extended_table.IMAGE_OPERATIONS`. `Builtin.argument` gives each operand back."""
    parameters = [each for each in IMAGE_PARAMETERS if each in arguments]
    if len(parameters) != len(arguments) or "texture" not in arguments or name not in _FLAGS:
        raise TypeError(f"there is no image operation {name}({', '.join(arguments)})")
    key = " ".join([name, *parameters])
    overload = _overloads.get(key)
    if overload is None:
        explicit = "level" in arguments or "ddx" in arguments
        filters = name in ("imageSample", "imageSampleProj", "imageSparseSample")
        derives = (filters and not explicit) or "bias" in arguments or name == "imageQueryLod"
        flags = _FLAGS[name] + (["derivative", "fragment"] if derives else [])
        patterns = [each + ": any" for each in parameters]
        overload = _overloads[key] = Overload(name, flags, patterns, "")
    return Builtin(overload, result, [arguments[each] for each in parameters], pos)


def is_image_operation(node: Builtin) -> bool:
    return node.name in _FLAGS
