"""Match the override values that a user gives to a module's overrides."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Any

from shaderbuild import ir
from shaderbuild.errors import suggest


def bind_overrides(module: ir.Module, given: Mapping[Any, Any]) -> dict[ir.Override, ir.Value]:
    """Each key is an override's name, or its `@id`. Raises ShaderError for one that doesn't fit."""
    if not given:
        return {}
    named = {override.name: override for override in module.overrides if override.id >= 0}
    numbered = {str(override.id): override for override in named.values() if override.has_id}
    values: dict[ir.Override, ir.Value] = {}
    for key, value in given.items():
        override = named.get(str(key)) or numbered.get(str(key))
        if override is None:
            raise module.error(f"there is no override '{key}'{suggest(str(key), named)}")
        if override in values:
            message = f"override '{override.name}' is given twice, by its name and by its id"
            raise module.error(message, override.pos)
        try:
            values[override] = _converted(value, ir.scalar_of(override.type))
        except (ValueError, OverflowError, ir.EvaluationError):
            message = f"override '{override.name}' is {override.type}, which cannot hold {value!r}"
            raise module.error(message, override.pos) from None
    if module.rules.shared_bindings:
        # SPIR-V may give several constants one id. They are set together.
        by_id = {override.id: value for override, value in values.items() if override.has_id}
        for override in named.values():
            if override not in values and override.id in by_id:
                values[override] = ir.filled(override.type, by_id[override.id])
    return values


def _converted(value: Any, scalar: ir.Scalar) -> ir.Value:
    """WebGPU passes every value as a double. Here one that would change meaning is refused."""
    if isinstance(value, str) or not hasattr(value, "__float__") or not math.isfinite(value):
        raise ValueError
    if scalar.is_float:
        return ir.convert_value(float(value), ir.ABSTRACT_FLOAT, scalar)
    lowest, highest = (scalar.lowest, scalar.highest) if scalar.is_integer else (0, 1)
    if value != int(value) or not lowest <= value <= highest:
        raise ValueError
    return int(value) if scalar.is_integer else bool(value)
