"""Two headers for C11 and C++11: the shaders' interfaces, and a table of the artifacts.

They are apart so that an edit which changes only a shader's code rebuilds little of an engine.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from importlib.resources import files
from pathlib import PurePosixPath
from typing import TYPE_CHECKING, Any

from shaderbuild import ir
from shaderbuild_export.catalogue import TEXT_FIELDS, Entry, entries_of
from shaderbuild_export.interfaces import Interface, interfaces_of
from shaderbuild_export.layouts import Record

if TYPE_CHECKING:
    from shaderbuild import BuildResult

_SCALARS = {
    **{f"i{bits}": f"int{bits}_t" for bits in (8, 16, 32, 64)},
    **{f"u{bits}": f"uint{bits}_t" for bits in (8, 16, 32, 64)},
    **{"f16": "uint16_t", "f32": "float", "f64": "double", "bool": "uint32_t"},
}
_KEYWORDS = """
alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t
char32_t class co_await co_return co_yield compl concept const const_cast consteval constexpr
constinit continue contract_assert decltype default delete do double dynamic_cast else enum explicit
export extern false float for friend goto if inline int long mutable namespace new noexcept not
not_eq nullptr operator or or_eq private protected public register reinterpret_cast requires
restrict return short signed sizeof static static_assert static_cast struct switch template this
thread_local throw true try typedef typeid typename typeof typeof_unqual union unsigned using
virtual void volatile wchar_t while xor xor_eq
"""
# Macros of the compilers, of the standard library and of <windows.h>.
_MACROS = """
NULL EOF I IN OUT OPTIONAL TRUE FALSE CONST VOID NAN INFINITY SIZE_MAX complex errno far i386
imaginary interface linux near noreturn pascal size_t small stderr stdin stdout unix
"""
_RESERVED = {*_KEYWORDS.split(), *_MACROS.split(), *_SCALARS.values()}
_RESERVED_STARTS = ("INT8_", "INT16_", "INT32_", "INT64_", "INT_", "UINT", "SHADERBUILD_")
_BANNER = "/* Written by shaderbuild, which will overwrite any edit. */"
_ASSERTION = """\
#include <stddef.h>
#include <stdint.h>

#ifndef SHADERBUILD_ASSERT
#ifdef __cplusplus
#define SHADERBUILD_ASSERT(condition) static_assert(condition, #condition)
#else
#define SHADERBUILD_ASSERT(condition) _Static_assert(condition, #condition)
#endif
#endif"""


def export(result: BuildResult, options: Mapping[str, Any]) -> dict[str, bytes]:
    entries, prefix = entries_of(result, options["targets"]), options["prefix"]
    own = ("artifact", "artifacts", "find", "has_pairs", "H", "ARTIFACTS_H", "ARTIFACT_COUNT")
    namer = ir.Namer({f"{start}_{name}" for name in own for start in (prefix, prefix.upper())})
    interface = [_ASSERTION]
    for each in interfaces_of(entries, result.root):
        interface += _Declarations(each, prefix, namer).lines()
    path = PurePosixPath(options["path"])
    table = _table(result, entries, prefix, options["embed"])
    return {
        str(path): _guarded(f"{prefix.upper()}_H", interface),
        str(path.with_stem(path.stem + "_artifacts")): _guarded(
            f"{prefix.upper()}_ARTIFACTS_H", table
        ),
    }


def _guarded(guard: str, lines: list[str]) -> bytes:
    whole = [_BANNER, f"#ifndef {guard}", f"#define {guard}", "", *lines, "", "#endif", ""]
    return "\n".join(whole).encode()


def _string(text: str) -> str:
    """It is safe inside a comment too, and holds no trigraph."""
    data = text.encode(errors="surrogateescape")
    plain = (chr(b) if 32 <= b < 127 and b not in b'"\\?*' else f"\\{b:03o}" for b in data)
    return f'"{"".join(plain)}"'


class _Declarations:
    def __init__(self, interface: Interface, prefix: str, namer: ir.Namer) -> None:
        self.interface = interface
        self.prefix = prefix
        self.namer = namer
        self.names: dict[Record, str] = {}

    def name(self, *words: str, is_macro: bool = False) -> str:
        wish = "_".join([self.prefix, self.interface.name, *words])
        return self.namer.fresh(wish.upper() if is_macro else wish)

    def lines(self) -> Iterator[str]:
        yield from ("", f"/* {_string(self.interface.source)} */")
        for key, value in self.interface.constants.items():
            yield f"#define {self.name(*key, is_macro=True)} {value}u"
        for key in self.interface.varies:
            yield f"/* {self.name(*key, is_macro=True)} differs among the variants. */"
        for record in self.interface.records:
            if record.fields:
                yield from self.struct(record)
            if tail := record.tail:
                for word, value in (("offset", tail.offset), ("stride", tail.stride)):
                    name = self.name(record.name, tail.name, word, is_macro=True)
                    yield f"#define {name} {value}u"

    def struct(self, record: Record) -> Iterator[str]:
        name = self.names[record] = self.name(record.name)
        members = ir.Namer(
            _RESERVED, (*_RESERVED_STARTS, f"{self.prefix}_", f"{self.prefix.upper()}_")
        )
        for field in sorted(record.fields, key=lambda field: field.is_padding):
            # C reserves a leading underscore before a capital, as in Unity's `_Time`.
            is_reserved = field.name[0] == "_" and field.name[1:2].isupper()
            members.name(field, field.name[1:] if is_reserved else field.name)
        yield ""
        if variants := self.interface.records[record]:
            yield f"/* In the variants with {_string(variants)}. */"
        yield f"typedef struct {name} {{"
        for field in record.fields:
            element = field.element
            type = _SCALARS[element] if isinstance(element, str) else self.names[element]
            counts = "".join(f"[{count}]" for count in field.counts)
            note = " /* The bits of an f16. */" * (element == "f16")
            yield f"    {type} {members.name(field, '')}{counts};{note}"
        yield f"}} {name};"
        for field in record.fields:
            if not field.is_padding:
                offset = f"offsetof({name}, {members.name(field, '')})"
                yield f"SHADERBUILD_ASSERT({offset} == {field.offset});"
        yield f"SHADERBUILD_ASSERT(sizeof({name}) == {record.size});"


def _table(result: BuildResult, entries: list[Entry], prefix: str, embed: bool) -> list[str]:
    data, rows = [], []
    arrays: dict[str, str] = {}
    for entry in entries:
        artifact, code = entry.artifact, "NULL, 0"
        if embed and artifact.hash not in arrays:
            content = (result.output / artifact.path).read_bytes()
            name = f"{prefix}_code_{len(arrays)}"
            arrays[artifact.hash] = f"{name}, {len(content)}"
            data.append(f"SHADERBUILD_ALIGNED static const unsigned char {name}[] = {{")
            data += [
                ",".join(map(str, content[i : i + 32])) + "," for i in range(0, len(content), 32)
            ]
            data.append("0};")
        texts = ", ".join(_string(entry.text(field)) for field in (*TEXT_FIELDS, "path"))
        size = ", ".join(map(str, entry.workgroup_size))
        rows.append(f"    {{{texts}, {{{size}}}, {arrays.get(artifact.hash, code)}}},")
    template = (files(__package__) / "artifacts.h.in").read_text("utf-8")
    template = template.replace("prefix_", f"{prefix}_").replace("PREFIX_", f"{prefix.upper()}_")
    head, middle, tail = template.replace("@COUNT@", str(len(entries))).split("@CUT@\n")
    return [head, *data, middle.rstrip(), *rows, tail.rstrip()]
