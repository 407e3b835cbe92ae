"""Print a whole module: types, constants, overrides, variables, then functions."""

from __future__ import annotations

from typing import Any, Final, final

from shaderbuild import ir
from shaderbuild.plugin import Context, Printed
from shaderbuild_hlsl.printer import reserved
from shaderbuild_hlsl.printer.expressions import Expressions
from shaderbuild_hlsl.printer.lines import Lines, with_line_directives
from shaderbuild_hlsl.printer.semantics import Semantics
from shaderbuild_hlsl.printer.statements import Statements
from shaderbuild_hlsl.printer.types import Types, matrix_order, outer_wish

_IMAGE_FORMATS: Final = {
    "rgb10a2unorm": "rgb10a2",
    "rgb10a2uint": "rgb10a2ui",
    "rg11b10ufloat": "r11g11b10f",
    "bgra8unorm": "unknown",
}
_FORMAT_ENDINGS: Final = {"unorm": "", "uint": "ui", "sint": "i", "float": "f"}
_VULKAN_BUILTINS: Final = {"num_workgroups": 24}
"""SPIR-V's numbers for the values that HLSL has no semantic for."""


def run(module: ir.Module, context: Context) -> Printed:
    lines, function = _Printer(module, context).print()
    if context.options["line_directives"]:
        lines = with_line_directives(lines, module.sources)
    return Printed("\n".join(lines.texts), function, lines.origins)


@final
class _Printer:
    def __init__(self, module: ir.Module, context: Context) -> None:
        self.module = module
        self.vulkan: bool = context.options["vulkan"]
        self.modes: list[str] = context.notes.get("attributes", [])
        self.declarations: list[str] = context.notes.get("declarations", [])
        self.namer = ir.Namer(reserved.SYMBOLS, reserved.PREFIXES)
        self.types = Types(self.namer, Semantics(module, self.vulkan), context)
        version = context.options["hlsl_version"]
        self.expressions = Expressions(module, self.namer, self.types, version)
        self.out = Lines()
        self.statements = Statements(self.namer, self.types, self.expressions, self.out)
        self.printed: set[ir.Function] = set()

    def print(self) -> tuple[Lines, str]:
        module, entry = self.module, self.module.entry_points[0]
        name = self.namer.name(entry.function, outer_wish(entry.function.name))
        if module.library:
            self.library_constants()
        self.name_globals()
        for struct in module.structs:
            if not _ends_open(struct):
                self.types.name(struct)
        for override in module.overrides:
            self.override(override)
        for variable in module.variables:
            if variable.space == "uniform":
                self.cbuffer(variable)
        for space in ("immediate", "handle", "input", "workgroup", "private"):
            for variable in module.variables:
                if variable.space == space:
                    self.variable(variable)
            self.out.blank()
        for function in module.functions:
            if function is entry.function:
                self.attributes(entry)
            self.function(function)

        lines = Lines()
        for declaration in self.declarations:
            lines.add(declaration)
        for section in (self.types.lines, self.expressions.constants, self.out):
            lines.blank()
            lines.extend(section)
        return lines, name

    def library_constants(self) -> None:
        """Declare the numeric ones as a use would, so that a use does not declare them again."""
        variables: list[ir.Variable] = []
        for variable in self.module.variables:
            constant = variable.notes.get("constant")
            if isinstance(constant, ir.Constant) and constant.type.scalar is not None:
                self.expressions.text(constant)
            else:
                variables.append(variable)
        self.module.variables = variables

    def name_globals(self) -> None:
        """Those of the source come first, so that a generated name is the one to give way."""
        module = self.module
        for generated in (False, True):
            for override in module.overrides:
                if (override.id < 0) == generated:
                    self.namer.name(override, override.name)
            for variable in module.variables:
                if (variable.pos < 0) == generated:
                    self.namer.name(variable, variable.name)
            for function in module.functions:
                if (function.pos < 0) == generated:
                    self.namer.name(function, outer_wish(function.name))

    def function(self, function: ir.Function) -> None:
        if function not in self.printed:
            self.printed.add(function)
            self.statements.function(function)

    def initializer(self, value: ir.Expr) -> str:
        """The functions that it calls stand for built-ins, and can come ahead of all variables."""
        self.callees(ir.nodes_of(value, ir.traits.CALL))
        return self.expressions.text(value)

    def callees(self, nodes: list[ir.Expr]) -> None:
        for node in nodes:
            if isinstance(node, ir.Call):
                self.callees(ir.nodes_in(node.function.body, ir.traits.CALL))
                self.out.blank()
                self.function(node.function)

    def override(self, override: ir.Override) -> None:
        out = self.out
        value = None if override.initializer is None else self.initializer(override.initializer)
        if override.id >= 0:
            macro = f"{reserved.MACRO_PREFIX}{override.id}"
            out.add(f"#ifndef {macro}")
            if value is None:
                name = self.expressions.text(override)
                out.add(f"#error the override {name} has no default: define {macro}", override.pos)
            else:
                out.add(f"#define {macro} {value}")
            out.add("#endif")
            value = macro
        declaration = self.types.declaration(override.type, self.expressions.text(override))
        out.add(f"static const {declaration} = {value};", override.pos)
        out.blank()

    def cbuffer(self, variable: ir.Variable) -> None:
        name = self.expressions.text(variable)
        if "descriptors" in variable.notes:
            block, _, rest = self.types.declaration(variable.store, name).partition(" ")
            self.out.add(
                self.placed(variable, f"ConstantBuffer<{block}> {rest}") + ";", variable.pos
            )
            self.out.blank()
            return
        self.out.add(self.placed(variable, f"cbuffer {name}") + " {", variable.pos)
        order = matrix_order(variable.store) if variable.notes.get("typed") else ""
        self.out.add(f"    {order}{self.types.declaration(variable.store, name)};", variable.pos)
        self.out.add("};")
        self.out.blank()

    def variable(self, variable: ir.Variable) -> None:
        text = self.types.declaration(variable.store, self.expressions.text(variable))
        if variable.space == "handle":
            is_coherent = variable.notes.get("coherent") and text.startswith("RW")
            text = self.placed(variable, "globallycoherent " + text if is_coherent else text)
        elif variable.space == "immediate":
            text = "[[vk::push_constant]] " + text
        elif variable.space == "workgroup":
            text = "groupshared " + text
        elif variable.io is not None:
            number = _VULKAN_BUILTINS[variable.io.builtin]
            text = f"[[vk::ext_builtin_input({number})]] static const {text}"
        else:
            text = ("static const " if variable.access == "read" else "static ") + text
            if variable.initializer is not None:
                text += " = " + self.initializer(variable.initializer)
        self.out.add(text + ";", variable.pos)

    def placed(self, variable: ir.Variable, declaration: str) -> str:
        target: Any = variable.notes.get("target")
        if target is None:
            return declaration  # It stands in for the argument of a library's uncalled function.
        register, space, store = target["register"], target["space"], ir.innermost(variable.store)
        if not self.vulkan:
            return f"{declaration} : register({target['class']}{register}, space{space})"
        attributes = f"vk::binding({register}, {space})"
        if isinstance(store, ir.Texture) and store.format and target["class"] == "u":
            attributes += f', vk::image_format("{_image_format(store.format)}")'
        return f"[[{attributes}]] {declaration}"

    def attributes(self, entry: ir.EntryPoint) -> None:
        for attribute in self.modes:
            self.out.add(attribute, entry.function.pos)
        if entry.subgroup_size is not None:
            self.out.add(f"[WaveSize({self.size(entry.subgroup_size)})]", entry.function.pos)
        if entry.workgroup_size:
            sizes = ", ".join([self.size(each) for each in entry.workgroup_size])
            self.out.add(f"[numthreads({sizes})]", entry.function.pos)

    def size(self, node: ir.Expr) -> str:
        return str(node.value) if isinstance(node, ir.Constant) else self.expressions.text(node)


def _ends_open(struct: ir.Struct) -> bool:
    last = struct.members[-1].type
    return isinstance(last, ir.Array) and last.runtime_sized


def _image_format(format: str) -> str:
    if format in _IMAGE_FORMATS:
        return _IMAGE_FORMATS[format]
    for ending, short in _FORMAT_ENDINGS.items():
        if format.endswith(ending):
            return format.removesuffix(ending) + short
    return format
