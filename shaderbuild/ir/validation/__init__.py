"""Check that a module keeps the IR's rules. `structure` is the way in."""

from shaderbuild.ir.validation.structure import ValidationError, validate

__all__ = ["ValidationError", "validate"]
