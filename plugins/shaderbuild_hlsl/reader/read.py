"""Read HLSL through DXC.

DXC's preprocessor runs first, and asks for each include. It runs for each entry point and for
both D3D and SPIR-V, since a source can tell those apart. The rest then needs no file.
"""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any

from shaderbuild import Diagnostic, ShaderError, ToolError
from shaderbuild.plugin import (
    CompileJob,
    ExternalBinary,
    ExternalCompilation,
    Files,
    ReadRequest,
    Untranslated,
)
from shaderbuild_compilers.dxc.arguments import LIBRARY_STAGES, arguments_for
from shaderbuild_compilers.dxc.container import resource_table
from shaderbuild_compilers.dxc.library import Library
from shaderbuild_compilers.dxc.messages import placed_messages
from shaderbuild_compilers.dxc.search import library_of, search
from shaderbuild_compilers.dxil.reflection import reflect
from shaderbuild_compilers.dxil.resources import UnknownResourceError
from shaderbuild_compilers.sources.labels import relabel, resource_names
from shaderbuild_compilers.sources.texts import PRAGMA_ONCE, Texts, macros, with_notes
from shaderbuild_hlsl.reader import dxil_meaning
from shaderbuild_hlsl.reader.entry_points import declared_entry_points
from shaderbuild_hlsl.reader.matrix_layouts import with_matrix_layouts
from shaderbuild_hlsl.reader.resources import refuse_moves, verify

_LINE = re.compile(r'^#line ([0-9]+) "(.*)"$', re.MULTILINE)
_ESCAPE = re.compile(rb"\\([0-7]{3}|.)")
_DXC_PREFIX = re.compile(r"^((in|out)\.var\.|type\.((Constant|Texture)Buffer\.)?)")
_BLAMES_THE_MODEL = re.compile(
    r"shader ?model|\b[a-z]+[ _]6[._][0-9]|\bSM ?6|DescriptorHeap", re.IGNORECASE
)
_INVALID = "generated SPIR-V is invalid"
_OVERLAP = re.compile(f"{_INVALID}: .* overlaps previous member")
_UNKNOWN_ORDER = (
    "DXC's SPIR-V does not say whether the matrices in a buffer's array of arrays are `row_major`; "
    "put the inner array in a struct"
)
_NO_ENTRY_POINT = (
    'it has no entry point, so nothing is built; mark one with [shader("pixel")] or the like, '
    'or set the source option entry_points = { main = "fragment" }'
)


@dataclass(frozen=True)
class _Expanded:
    """Preprocessed code, or with None the errors that there were."""

    code: str | None
    said: list[Diagnostic]


def read(request: ReadRequest) -> ExternalCompilation:
    unit = _Unit(request)
    given: dict[str, str] | None = request.source_options["entry_points"]
    unit.stages = unit.find_entry_points(request.files) if given is None else given
    if not unit.stages:
        request.warnings += unit.check_library(request.files)
        if given is None:
            request.warnings.append(Diagnostic("warning", _NO_ENTRY_POINT, request.source.path))
    for name in unit.stages:
        for format in ("dxil", "spirv"):
            unit.expanded[name, format] = unit.expand(unit.arguments(name, format), request.files)
    return ExternalCompilation(
        entry_points=unit.stages,
        compile=unit.compile,
        keep=unit.keep,
        stand_in=unit.stand_in,
        declared=unit.declared,
    )


@cache
def _opened(configured: str | None) -> Library:
    path = search(configured).required("an HLSL source needs DXC: ")
    library = library_of(path)
    if library is None:
        raise ToolError(
            f"an HLSL source needs DXC's library, which tells what it includes, and there is none "
            f"beside {path}; set [tools] dxc or SHADERBUILD_DXC to the dxcompiler library"
        )
    return Library(library)


class _Unit:
    def __init__(self, request: ReadRequest) -> None:
        self._tool, self._options = request.tool, request.source_options
        self._texts = Texts(request.source)
        self._preprocessing = [f"-D{name}={value}" for name, value in macros(request).items()]
        for folder in self._options["include_folders"]:
            self._preprocessing += ["-I", _spelt(Files.normalised(folder))]
        self.stages: dict[str, str] = {}
        self.expanded: dict[tuple[str, str], _Expanded] = {}

    def find_entry_points(self, files: Files | None) -> dict[str, str]:
        code = self._code(self.expand(self._library_arguments(), files))
        return declared_entry_points(code, self._texts.name)

    def check_library(self, files: Files | None) -> list[Diagnostic]:
        arguments = self._library_arguments()
        return self._run(self.expand(arguments, files), arguments, arguments)[1]

    def expand(self, arguments: list[str], files: Files | None) -> _Expanded:
        # DXC 1.6 takes the word after -P as the output's name, and later ones that after -Fi.
        name = _spelt(self._texts.name)
        text, log = self._run_source([*arguments, "-P", "-Fi", name], files)
        said = self._diagnostics(log, failed=text is None)
        if text is None:
            return _Expanded(None, said)
        code = text.rstrip(b"\0").decode("utf-8", "replace").replace("\r\n", "\n")
        return _Expanded(_LINE.sub(self._plain_line, code), said)

    def compile(self, name: str) -> ExternalBinary:
        check = partial(verify, self._code(self.expanded[name, "spirv"]), self._texts.source.path)
        return replace(self._spirv(name, "spirv"), verify=check)

    def keep(self, name: str, language: str, options: Mapping[str, Any]) -> Untranslated | None:
        if language != "hlsl" or options["vulkan"] or options["binding_preset"]:
            return None
        dxil, said, minor = self._lowest_model(name)
        code = self._code(self.expanded[name, "dxil"])
        try:
            reflection = reflect(
                dxil,
                _opened(self._tool).disassemble,
                name=name,
                stage=self.stages[name],
                code=code,
                options=self._options,
            )
        except UnknownResourceError as error:
            raise self._texts.error(f"no reflection can describe the resource '{error}'") from None
        refuse_moves(self._texts, reflection, options)
        untranslated = {
            "resources": resource_table(dxil),
            "reads_shader_model": self._reads_model(),
        }
        reflection["requirements"] = self._requirements(name, minor) | {
            "untranslated": untranslated
        }
        return Untranslated(code=code, reflection=reflection, warnings=said)

    def stand_in(self, name: str) -> ExternalBinary:
        return self._spirv(name, "dxil")

    def declared(self, name: str) -> list[str]:
        """With -fcgl, DXC leaves out the legalisation that drops a resource that is not used."""
        found: set[str] = set()
        for code in {self.expanded[name, format].code for format in ("dxil", "spirv")}:
            arguments = [*self.arguments(name, "spirv", code or ""), "-fcgl", "-Vd"]
            if code and (binary := _opened(self._tool).run(code.encode(), arguments)[0]):
                found.update(resource_names(binary))
        return sorted(found)

    def arguments(self, name: str, format: str, code: str = "", minor: int = 0) -> list[str]:
        is_recent = self.stages[name] in ("task", "mesh", *LIBRARY_STAGES) or "RayQuery" in code
        job = CompileJob(
            code=code,
            function=name,
            stage=self.stages[name],
            requirements=self._requirements(name, minor),
            options={
                "shader_model": None,
                # Unoptimised SPIR-V keeps the source's functions and names.
                "optimization": 0 if format == "spirv" else 3,
                "debug": False,
                "extra_flags": [],
                "vulkan_version": "1.2" if is_recent else "1.1",
            },
        )
        arguments = arguments_for(format, job)
        if format == "spirv":
            for letter, shift in self._options["register_shifts"].items():
                arguments += [f"-fvk-{letter}-shift", str(shift), "all"]
        return arguments

    def _lowest_model(self, name: str) -> tuple[bytes, list[Diagnostic], int]:
        """The DXIL, its warnings, and the minor version of the lowest model that takes it."""
        minor, failure = self._minor(name), None
        while True:
            arguments = self.arguments(name, "dxil", minor=minor)
            try:
                return *self._run(self.expanded[name, "dxil"], arguments, arguments), minor
            except ShaderError as error:
                errors = "\n".join(e.message for e in error.diagnostics if e.severity == "error")
                if failure and ("invalid profile" in errors or minor > 20):
                    raise failure from None
                if self._reads_model() or not _BLAMES_THE_MODEL.search(errors):
                    raise
                minor, failure = minor + 1, failure or error

    def _reads_model(self) -> bool:
        texts = filter(None, (*self._texts.known.values(), *self._preprocessing))
        return any("__SHADER_TARGET_M" in text for text in texts)

    def _minor(self, name: str) -> int:
        stage = self.stages[name]
        needed = 5 if stage in ("task", "mesh") else 3 if stage in LIBRARY_STAGES else 0
        return max(needed, 2 * self._options["16bit_types"], int(self._options["shader_model"][2:]))

    def _requirements(self, name: str, minor: int) -> dict[str, Any]:
        return {
            "shader_model": f"6.{max(minor, self._minor(name))}",
            "hlsl_version": self._options["hlsl_version"],
            "16bit_types": self._options["16bit_types"],
        }

    def _library_arguments(self) -> list[str]:
        minor = max(3, int(self._options["shader_model"][2:]))
        arguments = ["-T", f"lib_6_{minor}", "-HV", str(self._options["hlsl_version"])]
        return arguments + ["-enable-16bit-types"] * self._options["16bit_types"]

    def _spirv(self, name: str, expanded_for: str) -> ExternalBinary:
        if self.stages[name] == "library":
            raise self._texts.error("a whole library goes only to the formats dxil and hlsl")
        expanded = self.expanded[name, expanded_for]
        code = self._code(expanded)
        arguments = self.arguments(name, "spirv", code)
        again = arguments if expanded.code == self.expanded[name, "spirv"].code else None
        arguments = [*arguments, "-fspv-debug=line"]
        try:
            binary, said = self._run(expanded, arguments, again)
            binary = self._with_dxil_meaning(code, arguments) or binary
        except ShaderError as error:
            cause = error.diagnostics[0].message
            if _OVERLAP.search(cause):
                # D3D packs a member into the last register of a `row_major` matrix. The offsets
                # are right, but the validator takes that register for full.
                arguments.append("-Vd")
                binary, said = self._run(expanded, arguments, None)
                binary = self._with_dxil_meaning(code, arguments) or binary
            elif _INVALID in cause and (valid := self._with_dxil_meaning(code, arguments)):
                binary, said = valid, expanded.said  # DXC's own `sincos` cannot write a swizzle.
            else:
                raise
        binary = dxil_meaning.with_unordered_inequality(binary, code)
        binary = dxil_meaning.without_unasked_precision(binary, code)
        if (laid_out := with_matrix_layouts(binary)) != binary and "row_major" in code:
            raise self._texts.error(_UNKNOWN_ORDER)
        rename = partial(_DXC_PREFIX.sub, "")
        return ExternalBinary(relabel(laid_out, self._texts, {}, rename), said)

    def _with_dxil_meaning(self, code: str, arguments: list[str]) -> bytes | None:
        """A compilation of its own, so that the messages stay those of the code as it is."""
        prelude, flags = dxil_meaning.prelude_for(code), dxil_meaning.flags_for(code)
        if not prelude and not flags:
            return None
        return _opened(self._tool).run((prelude + code).encode(), [*arguments, *flags])[0]

    def _run(
        self, expanded: _Expanded, arguments: list[str], again: list[str] | None
    ) -> tuple[bytes, list[Diagnostic]]:
        """Preprocessing moves columns, so for messages the source is compiled `again` as it is."""
        binary, log = _opened(self._tool).run(self._code(expanded).encode(), arguments)
        said = self._diagnostics(log, failed=binary is None)
        if said and again:
            other, log = self._run_source(again, None)
            if (other is None) == (binary is None):
                said = self._diagnostics(log, failed=binary is None)
        said = list(dict.fromkeys([*expanded.said, *said]))
        if binary is None:
            raise ShaderError(said)
        return binary, said

    def _run_source(self, arguments: list[str], files: Files | None) -> tuple[bytes | None, str]:
        def load(path: str) -> bytes | None:
            text = self._texts.load(files, path)
            name = self._texts.name_of(path)
            return None if text is None else _guarded(name, text).encode("utf-8", "replace")

        name = _spelt(self._texts.name)
        words = [*self._preprocessing, *arguments]
        return _opened(self._tool).run_including(name, load(name) or b"\n", words, load)

    def _code(self, expanded: _Expanded) -> str:
        if expanded.code is None:
            raise ShaderError(expanded.said)
        return expanded.code

    def _plain_line(self, match: re.Match[str]) -> str:
        """A file's path is spelt in one way, whichever way led to it."""
        raw = _ESCAPE.sub(
            lambda each: bytes([int(each[1], 8) & 0xFF]) if len(each[1]) == 3 else each[1],
            match[2].encode(),
        )
        path = self._texts.name_of(raw.decode("utf-8", "replace"))
        if path not in self._texts.known or '"' in path or not path.isprintable():
            return match[0]
        return f'#line {match[1]} "{path}"'

    def _diagnostics(self, log: str, failed: bool) -> list[Diagnostic]:
        return with_notes(
            self._texts.diagnostic(each.severity, each.message, file, each.line, each.column)
            for file, each in placed_messages(log, failed)
        )


def _guarded(name: str, text: str) -> str:
    """To DXC's `#pragma once`, each way of spelling a path is another file."""
    guard = "SHADERBUILD_ONCE_" + name.encode(errors="replace").hex()
    marked, pragmas = PRAGMA_ONCE.subn(f"#define {guard}", text)
    return f"#ifndef {guard}\n#line 1\n{marked}\n\n#endif\n" if pragmas else text


def _spelt(path: str) -> str:
    """So that DXC takes no path for an option."""
    return path if path.startswith(("/", "./", "../")) or path[1:2] == ":" else f"./{path}"
