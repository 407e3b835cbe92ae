"""Compile one job with whichever DXC was found."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import partial

from shaderbuild.plugin import Compiled, CompileJob, CompilerMessage
from shaderbuild_compilers.dxc.arguments import UnfitJobError, arguments_for
from shaderbuild_compilers.dxc.container import resource_table, with_hash
from shaderbuild_compilers.dxc.executable import Executable
from shaderbuild_compilers.dxc.library import Library
from shaderbuild_compilers.dxc.messages import parse_messages
from shaderbuild_compilers.dxc.retries import with_retries
from shaderbuild_compilers.dxc.search import search
from shaderbuild_compilers.programs import is_library

_MAGIC = {"dxil": b"DXBC", "spirv": b"\x03\x02\x23\x07"}
_LINE_DIRECTIVE = re.compile(r"^[ \t]*#[ \t]*(line\b|[0-9])[^\r\n]*", re.MULTILINE)


def open_compiler(format: str, configured: str | None) -> Callable[[CompileJob], Compiled]:
    path = search(configured).required()
    dxc = Library(path) if is_library(path) else Executable(path)
    return partial(with_retries, partial(_compile, dxc, format))


def _compile(dxc: Library | Executable, format: str, job: CompileJob) -> Compiled:
    try:
        arguments = arguments_for(format, job)
    except UnfitJobError as error:
        return Compiled(None, [CompilerMessage("error", str(error))])

    def run(code: str) -> Compiled:
        binary, log = dxc.run(code.encode("utf-8", "replace"), arguments)
        return Compiled(binary, parse_messages(log, code, failed=binary is None))

    compiled = run(job.code)
    binary, messages = compiled.binary, compiled.messages
    untranslated = job.requirements.get("untranslated")
    if untranslated and binary is not None:
        messages = []  # The front end gave these warnings, with their places in the source.
    if messages and _LINE_DIRECTIVE.search(job.code):
        # The messages name the directives' lines, which many lines of the code may share.
        plain = run(_LINE_DIRECTIVE.sub("", job.code))
        if (plain.binary is None) == (binary is None):
            messages = plain.messages
    if binary is None:
        return Compiled(None, messages)
    if not binary.startswith(_MAGIC[format]):
        cause = f"the output is not {format}"
        if job.options["extra_flags"]:
            cause += "; check the option 'extra_flags'"
        return Compiled(None, [*messages, CompilerMessage("error", cause)])
    if untranslated and format == "dxil" and resource_table(binary) != untranslated["resources"]:
        cause = (
            "with the target's options the resources are not at the reflection's registers; "
            "remove those that are unused, or leave 'optimization' and 'extra_flags' as they were"
        )
        return Compiled(None, [CompilerMessage("error", cause)])
    return Compiled(with_hash(binary) if format == "dxil" else binary, messages)
