"""One Rust file, to include or to use as a module: a module for each source, and the artifacts."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator, Mapping
from importlib.resources import files
from typing import TYPE_CHECKING, Any

from shaderbuild import ir
from shaderbuild_export.catalogue import TEXT_FIELDS, Entry, entries_of
from shaderbuild_export.interfaces import Interface, interfaces_of
from shaderbuild_export.layouts import Field, Record

if TYPE_CHECKING:
    from shaderbuild import BuildResult

_KEYWORDS = set(
    """
    _ Self abstract as async await become box break const continue crate do dyn else enum extern
    false final fn for gen if impl in let loop macro match mod move mut override priv pub ref return
    self static struct super trait true try type typeof unsafe unsized use virtual where while yield
    """.split()
)
_SCALARS = {"f16": "u16", "bool": "u32"}
_TYPES = {*_KEYWORDS, *ir.SCALARS, "str", "usize", "Aligned", "Artifact", "Option", "Some", "None"}
_ALLOWED = "#[allow(dead_code, non_camel_case_types, non_snake_case, non_upper_case_globals)]"


def export(result: BuildResult, options: Mapping[str, Any]) -> dict[str, bytes]:
    entries = entries_of(result, options["targets"])
    lines = ["// Written by shaderbuild, which will overwrite any edit."]
    modules = ir.Namer({*_TYPES, "core", "std"})
    for interface in interfaces_of(entries, result.root):
        lines += ["", f"// {_string(interface.source)}", _ALLOWED]
        lines.append(f"pub mod {modules.fresh(interface.name)} {{")
        lines += [f"    {line}" if line else "" for line in _declarations(interface)]
        lines.append("}")
    lines += ["", (files(__package__) / "artifacts.rs.in").read_text("utf-8")]
    lines += _table(entries, posixpath.dirname(options["path"]), options["embed"])
    return {options["path"]: "\n".join([*lines, ""]).encode()}


def _string(text: str) -> str:
    whole = text.encode(errors="replace").decode()
    plain = (c if " " <= c <= "~" and c not in '"\\' else f"\\u{{{ord(c):x}}}" for c in whole)
    return f'"{"".join(plain)}"'


def _declarations(interface: Interface) -> Iterator[str]:
    namer = ir.Namer(_TYPES)

    def constant(*words: str) -> str:
        return namer.fresh("_".join(words).upper())

    for key, value in interface.constants.items():
        yield f"pub const {constant(*key)}: u32 = {value};"
    for key in interface.varies:
        yield f"// {constant(*key)} differs among the variants."
    for record, variants in interface.records.items():
        if record.fields:
            yield ""
            if variants:
                yield f"// In the variants with {_string(variants)}."
            yield from _struct(record, namer)
        if tail := record.tail:
            for word, value in (("offset", tail.offset), ("stride", tail.stride)):
                yield f"pub const {constant(record.name, tail.name, word)}: usize = {value};"


def _struct(record: Record, namer: ir.Namer) -> Iterator[str]:
    name, members = namer.name(record, record.name), ir.Namer(_KEYWORDS)
    for field in sorted(record.fields, key=lambda field: field.is_padding):
        members.name(field, field.name)
    spelled = {members.name(field, ""): _type_and_zero(field, namer) for field in record.fields}
    yield from (
        "#[repr(C)]",
        "#[derive(Clone, Copy, Debug, PartialEq)]",
        f"pub struct {name} {{",
    )
    yield from (f"    pub {member}: {type}," for member, (type, _) in spelled.items())
    yield from ("}", f"impl {name} {{", "    pub const ZERO: Self = Self {")
    yield from (f"        {member}: {zero}," for member, (_, zero) in spelled.items())
    yield from ("    };", "}")
    for field in record.fields:
        if not field.is_padding:
            offset = f"::core::mem::offset_of!({name}, {members.name(field, '')})"
            yield f"const _: () = assert!({offset} == {field.offset});"
    yield f"const _: () = assert!(::core::mem::size_of::<{name}>() == {record.size});"


def _type_and_zero(field: Field, namer: ir.Namer) -> tuple[str, str]:
    if isinstance(field.element, str):
        type = _SCALARS.get(field.element, field.element)
        zero = "0.0" if type[0] == "f" else "0"
    else:
        type = namer.name(field.element, "")
        zero = f"{type}::ZERO"
    for count in reversed(field.counts):
        type, zero = f"[{type}; {count}]", f"[{zero}; {count}]"
    return type, zero


def _table(entries: list[Entry], folder: str, embed: bool) -> Iterator[str]:
    paths = dict.fromkeys(entry.artifact.path for entry in entries if embed)
    codes = {path: f"CODE_{number}" for number, path in enumerate(paths)}
    for path, name in codes.items():
        relative = _string(posixpath.relpath(f"/{path}", f"/{folder}"))
        yield f"static {name}: &Aligned<[u8]> = &Aligned(*include_bytes!({relative}));"
    yield "pub static ARTIFACTS: &[Artifact] = &["
    for entry in entries:
        texts = ", ".join(f"{key}: {_string(entry.text(key))}" for key in (*TEXT_FIELDS, "path"))
        code = f"&{codes[entry.artifact.path]}.0" if embed else "&[]"
        yield f"    Artifact {{ {texts}, workgroup_size: {entry.workgroup_size}, code: {code} }},"
    yield "];"
