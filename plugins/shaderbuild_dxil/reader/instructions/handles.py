"""The variable that a handle stands for."""

from __future__ import annotations

from shaderbuild import ir
from shaderbuild_dxil.reader.bitcode.values import Value
from shaderbuild_dxil.reader.declarations.resources import Resource
from shaderbuild_dxil.reader.functions.code import Code
from shaderbuild_dxil.reader.opcodes import arguments_of
from shaderbuild_dxil.reader.scalars import plus


def resource_of(code: Code, handle: Value) -> Resource:
    return code.resources.created_by(handle)[0]


def variable_of(code: Code, handle: Value, view: str = "") -> ir.Expr:
    """In an array, the element. A handle gives that as a register, and not as an index."""
    resource, creation = code.resources.created_by(handle)
    variable = resource.variables[view]
    if not resource.is_array:
        return variable
    register, is_non_uniform = arguments_of(creation)[-2:]
    index = code.keep(plus(code.value(register), -resource.register), "element")
    if is_non_uniform.integer() and not isinstance(index, ir.Constant):
        index = ir.builtin("nonUniform", index)
    return ir.Index(variable, index)
