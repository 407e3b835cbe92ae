"""The whole text: version, extensions, declarations, functions."""

from __future__ import annotations

from shaderbuild import ir
from shaderbuild.lowering import Lines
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
    lines = _print(TypePrinter(target, formatter if callable(formatter) else None))
    if target.options["line_directives"]:
        lines = _with_line_directives(target, lines)
    return Printed("\n".join(lines.texts) + "\n", "main", lines.origins)


def _print(types: TypePrinter) -> Lines:
    target, module, expressions = types.target, types.target.module, Expressions(types)
    target.names[target.main()] = "main"
    for symbol in [*module.overrides, *module.variables]:
        target.name(symbol, symbol.name)
    for function in module.functions:
        target.name(function, function.name)
    declarations, functions = Declarations(expressions), Functions(expressions)
    constants = [line for each in module.overrides for line in declarations.override(each)]
    constants += _workgroup_size(target, expressions)
    for variable in module.variables:
        for line in declarations.variable(variable):
            functions.out.add(line, variable.pos)
    for struct in module.structs:
        if _is_declarable(struct):
            types.type(struct)
    fallback = subgroup_fallback.functions(types)
    for function in module.functions:
        functions.function(function)

    lines = Lines()
    for section in [_header(target), target.layouts + constants, *types.structs, fallback]:
        for line in section:
            lines.add(line)
        lines.blank()
    lines.extend(functions.out)
    return lines


def _workgroup_size(target: Target, expressions: Expressions) -> list[str]:
    parts: list[str] = []
    for index, size in enumerate(target.module.entry_points[0].workgroup_size):
        key = "local_size_" + "xyz"[index]
        if isinstance(size, ir.Constant):
            parts.append(f"{key} = {size.value}")
        elif not isinstance(size, ir.Override) or size.id < 0:
            parts.append(f"{key} = {expressions.text(size)}")
        elif not target.vulkan:
            parts.append(f"{key} = {MACRO_PREFIX}{size.id}")
        else:
            parts.append(f"{key}_id = {size.id}")
            if isinstance(size.initializer, ir.Constant):
                parts.append(f"{key} = {size.initializer.value}")
    return [f"layout({', '.join(parts)}) in;"] if parts else []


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


def _with_line_directives(target: Target, lines: Lines) -> Lines:
    """GLSL's sources have numbers, not names. Before 330, `#line` numbers its own line."""
    sources = target.module.sources
    own = 0 if target.es or target.version >= 330 else 1
    marked, expected = Lines(), (-1, -1)
    for text, pos in zip(lines.texts, lines.origins, strict=True):
        if pos >= 0 and sources:
            source, offset = ir.locate(sources, pos)
            place = (sources.index(source), source.diagnostic("note", "", offset).line)
            if place != expected and place[1]:
                marked.add(f"#line {place[1] - own} {place[0]}")
                expected = place
        marked.add(text, pos)
        expected = (expected[0], expected[1] + 1)
    return marked
