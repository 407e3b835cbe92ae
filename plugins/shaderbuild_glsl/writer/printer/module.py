"""The whole text: version, extensions, declarations, functions."""

from __future__ import annotations

from typing import final

from shaderbuild import ir
from shaderbuild.plugin import Context, Printed
from shaderbuild_glsl.writer.keywords import MACRO_PREFIX
from shaderbuild_glsl.writer.printer import subgroup_fallback
from shaderbuild_glsl.writer.printer.declarations import Declarations
from shaderbuild_glsl.writer.printer.expressions import Expressions
from shaderbuild_glsl.writer.printer.statements import Functions
from shaderbuild_glsl.writer.printer.types import TypePrinter
from shaderbuild_glsl.writer.target import Target, target_of


def print_module(module: ir.Module, context: Context) -> Printed:
    target = target_of(module, context)
    formatter = context.notes.get("glsl_float_formatter")
    document = _Document(TypePrinter(target, formatter if callable(formatter) else None))
    document.write()
    lines, origins = document.assemble()
    if target.options["line_directives"]:
        lines, origins = _with_line_directives(target, lines, origins)
    return Printed("\n".join(lines) + "\n", "main", origins)


@final
class _Document:
    def __init__(self, types: TypePrinter) -> None:
        self.types = types
        self.target = types.target
        self.expressions = Expressions(types)
        self.functions = Functions(self.expressions)
        self.constants: list[str] = []
        self.variables: list[str] = []
        self.origins: list[int] = []
        self.fallback: list[str] = []

    def write(self) -> None:
        target, module = self.target, self.target.module
        target.names[target.main()] = "main"
        for symbol in [*module.overrides, *module.variables]:
            target.name(symbol, symbol.name)
        for function in module.functions:
            target.name(function, function.name)
        declarations = Declarations(self.expressions)
        for override in module.overrides:
            self.constants += declarations.override(override)
        self._workgroup_size()
        for variable in module.variables:
            lines = declarations.variable(variable)
            self.variables += lines
            self.origins += [variable.pos] * len(lines)
        for struct in module.structs:
            if _is_declarable(struct):
                self.types.type(struct)
        self.fallback = subgroup_fallback.functions(self.types)
        for function in module.functions:
            self.functions.function(function)

    def _workgroup_size(self) -> None:
        parts: list[str] = []
        for index, size in enumerate(self.target.module.entry_points[0].workgroup_size):
            key = "local_size_" + "xyz"[index]
            if isinstance(size, ir.Constant):
                parts.append(f"{key} = {size.value}")
            elif not isinstance(size, ir.Override) or size.id < 0:
                parts.append(f"{key} = {self.expressions.text(size)}")
            elif not self.target.vulkan:
                parts.append(f"{key} = {MACRO_PREFIX}{size.id}")
            else:
                parts.append(f"{key}_id = {size.id}")
                if isinstance(size.initializer, ir.Constant):
                    parts.append(f"{key} = {size.initializer.value}")
        if parts:
            self.constants.append(f"layout({', '.join(parts)}) in;")

    def assemble(self) -> tuple[list[str], list[int]]:
        lines = _header(self.target)
        for section in [self.target.layouts + self.constants, *self.types.structs, self.fallback]:
            if section:
                lines += ["", *section]
        if self.variables:
            lines.append("")
        origins = [-1] * len(lines) + self.origins + self.functions.out.origins
        return lines + self.variables + self.functions.out.texts, origins


def _is_declarable(struct: ir.Struct) -> bool:
    """A struct that ends in a runtime-sized array exists only as a buffer's block."""
    last = struct.members[-1].type if struct.members else ir.VOID
    return not (isinstance(last, ir.Array) and last.runtime_sized)


def _header(target: Target) -> list[str]:
    options = target.options
    lines = [f"#version {target.version}{' es' if target.es and not target.legacy else ''}"]
    for names in target.extensions:
        for index, name in enumerate(names[:-1]):
            lines += [
                f"#{'elif' if index else 'if'} defined({name})",
                f"#extension {name} : require",
            ]
        last = f"#extension {names[-1]} : require"
        lines += ["#else", last, "#endif"] if len(names) > 1 else [last]
    lines += subgroup_fallback.directives(target)
    lines += options["header"]
    if target.es:
        lines.append(f"precision {options['float_precision']} float;")
        lines.append(f"precision {options['int_precision']} int;")
    elif target.has_mediump and target.stage == "fragment":
        # These are the defaults, but without them glslang warns of any other precision.
        lines += ["precision highp float;", "precision highp int;"]
    return lines


def _with_line_directives(
    target: Target, lines: list[str], origins: list[int]
) -> tuple[list[str], list[int]]:
    """GLSL's sources have numbers, not names. Before 330, `#line` numbers its own line."""
    sources = target.module.sources
    own = 0 if target.es or target.version >= 330 else 1
    marked: list[str] = []
    positions: list[int] = []
    expected = (-1, -1)
    for index, line in enumerate(lines):
        pos = origins[index]
        if pos >= 0 and sources:
            source, offset = ir.locate(sources, pos)
            place = (sources.index(source), source.diagnostic("note", "", offset).line)
            if place != expected and place[1]:
                marked.append(f"#line {place[1] - own} {place[0]}")
                positions.append(-1)
                expected = place
        marked.append(line)
        positions.append(pos)
        expected = (expected[0], expected[1] + 1)
    return marked, positions
