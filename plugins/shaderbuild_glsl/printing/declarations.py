"""Module-scope declarations as lines.

Transforms say what they decided in each variable's `notes`:

    built_in    GLSL declares it, unless it has `qualifiers`. It may be `invariant`
    member_of   each of its elements is a member of this array of blocks, such as `gl_in`
    layout      the contents of its `layout(...)`
    target      on Vulkan, its `set` and `binding`
    qualifiers  the words ahead of its type
    storage     the word to use in place of its address space's own
    block       it is an interface block, whose name is `target.names[variable, "block"]`
    reference   it is a buffer reference, of this name, and has no instance
    unsized     its outermost length is left out
    members     the text ahead of each member's type, in a block
"""

from __future__ import annotations

from typing import Final, final

from shaderbuild import ir
from shaderbuild_glsl.printing.expressions import Expressions
from shaderbuild_glsl.printing.statements import precision_of
from shaderbuild_glsl.rewriting import words_of
from shaderbuild_glsl.words import MACRO_PREFIX

_STORAGE: Final = {
    "private": "",
    "workgroup": "shared",
    "uniform": "uniform",
    "immediate": "uniform",
    "handle": "uniform",
    "storage": "buffer",
    "input": "in",
    "output": "out",
    "pixel_local": "__pixel_localEXT",
    "task_payload": "taskPayloadSharedEXT",
    "ray_payload": "rayPayloadEXT",
    "incoming_ray_payload": "rayPayloadInEXT",
    "callable_data": "callableDataEXT",
    "incoming_callable_data": "callableDataInEXT",
    "hit_attribute": "hitAttributeEXT",
    "shader_record": "buffer",
    "physical_storage": "buffer",
}


@final
class Declarations:
    def __init__(self, expressions: Expressions) -> None:
        self.expressions = expressions
        self.speller = expressions.speller
        self.target = expressions.target

    def override(self, override: ir.Override) -> list[str]:
        speller, default = self.speller, override.initializer
        speller.pos = override.pos
        declarator = speller.declarator(override.type, self.target.names[override])
        value = "" if default is None else self.expressions.text(default)
        if override.id < 0:
            return [f"const {declarator} = {value};"]
        if self.target.vulkan:
            value = value or speller.constant(override.type, ir.filled(override.type, 1))
            id = self.target.numbered("constant_id", override.id, override.pos)
            return [f"layout({id}) const {declarator} = {value};"]
        macro = f"{MACRO_PREFIX}{override.id}"
        missing = f"#define {macro} {value}" if value else f"#error {macro} has no default"
        constant = f"const {declarator} = {speller.type(override.type)}({macro});"
        return [f"#ifndef {macro}", missing, "#endif", constant]

    def variable(self, variable: ir.Variable) -> list[str]:
        speller, notes = self.speller, variable.notes
        if "built_in" in notes and "qualifiers" not in notes:
            return [f"invariant {self.target.names[variable]};"] if "invariant" in notes else []
        speller.pos = variable.pos
        storage = "const" if _is_constant(variable) else _STORAGE[variable.space]
        layout = ", ".join([*words_of(variable, "layout"), *self._descriptor(variable)])
        words = [f"layout({layout})" if layout else "", *words_of(variable, "qualifiers")]
        head = "".join([f"{each} " for each in [*words, notes.get("storage", storage)] if each])
        if notes.get("block"):
            return self._block(variable, head)
        if self.target.es and variable.space == "handle":
            head += "mediump " if variable.relaxed else "highp "
        elif variable.relaxed or variable.precise:
            precision = precision_of(speller, variable)
            head = "precise " * variable.precise + head + precision.removeprefix("precise ")
        text = head + speller.declarator(_declared_type(variable), self.target.names[variable])
        if variable.initializer is not None:
            text += " = " + self.expressions.text(variable.initializer)
        return [text + ";"]

    def _descriptor(self, variable: ir.Variable) -> list[str]:
        place = variable.notes.get("target")
        if not isinstance(place, dict):
            return []
        return [self.target.numbered(key, place[key], variable.pos) for key in ["set", "binding"]]

    def _block(self, variable: ir.Variable, head: str) -> list[str]:
        target, speller, store = self.target, self.speller, variable.store
        name = target.names[variable]
        reference = variable.notes.get("reference")
        opening = f"{head}{reference or target.names[variable, 'block']} {{"
        struct = ir.innermost(store) if "members" in variable.notes else store
        if not isinstance(struct, ir.Struct):
            return [opening, f"    {speller.declarator(store, name)};", "};"]
        names, prefixes = target.member_names(struct), words_of(variable, "members")
        members = [
            f"    {prefixes[index]}{speller.declarator(member.type, names[index])};"
            for index, member in enumerate(struct.members)
        ]
        instance = "" if reference else f" {name}{speller.dimensions(_declared_type(variable))}"
        return [opening, *members, f"}}{instance};"]


def _declared_type(variable: ir.Variable) -> ir.Type:
    store = variable.store
    return ir.array(ir.element_of(store)) if "unsized" in variable.notes else store


def _is_constant(variable: ir.Variable) -> bool:
    is_fixed = variable.space == "private" and variable.access == "read"
    return is_fixed and variable.initializer is not None
