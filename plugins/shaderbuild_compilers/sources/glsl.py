"""Read Vulkan GLSL through glslang.

Its executable cannot ask for a file, so each `#include` is first made an `#error`. The one that
glslang stops at is live, and gives way to its file's text, until glslang stops at none.
"""

from __future__ import annotations

import posixpath
import re
from collections.abc import Sequence
from functools import cache, partial

from shaderbuild import Diagnostic, ShaderError, ToolError
from shaderbuild.plugin import Handed, Handover, ReadRequest
from shaderbuild_compilers.glslang.executable import Executable
from shaderbuild_compilers.glslang.library import Library
from shaderbuild_compilers.glslang.request import STAGES, Request
from shaderbuild_compilers.glslang.search import is_library, search
from shaderbuild_compilers.sources.labels import relabel
from shaderbuild_compilers.sources.texts import Texts, macros

_COMMENT = r"//(?:\\\n|[^\n])*|/\*.*?\*/"
_VERSION = re.compile(
    rf"(?>\s+|{_COMMENT})*+#[ \t]*version[ \t]+([0-9]{{1,4}})\b([ \t]+\w+)?", re.DOTALL
)
_INCLUDE = re.compile(r'^[ \t]*#[ \t]*include[ \t]*("[^"\n]+"|<[^>\n]+>)', re.MULTILINE)
_STOP = re.compile(r"'#error' : shaderbuild_include_([0-9]+)")
_MESSAGE = re.compile(r"^(ERROR|WARNING|error): (?:(\w+):(\d+): )?(.*?)\s*$", re.MULTILINE)
_NOISE = re.compile(r"\d+ compilation errors|'' : (compilation terminated|missing #endif)")
_NEEDS_SPIRV_1_4 = re.compile(r"#\s*extension\s+GL_EXT_(ray_tracing|ray_query|mesh_shader)\b")
_DEEPEST, _MOST = 64, 2000


def read(request: ReadRequest) -> Handover:
    texts = Texts(request.source)
    stage = _stage(request, texts)
    if stage is None:
        return Handover(entry_points={}, compile=partial(_given, Handed(b"")))
    unit = _Unit(request, texts)
    while True:
        spirv = 4 if _NEEDS_SPIRV_1_4.search(unit.code) else 3
        binary, log = _opened(request.tool).run(
            Request(code=unit.code, stage=stage, vulkan=1, spirv=spirv, generate=True, debug=True)
        )
        stop = _STOP.search(log) if binary is None else None
        if not stop or not unit.include(int(stop[1])):
            break
    said = [
        texts.diagnostic(
            severity.lower(),
            text.removeprefix("'' :").strip(),
            unit.paths.get(file, ""),
            int(line or 0),
        )
        for severity, file, line, text in _MESSAGE.findall(log)
        if not _NOISE.match(text)
    ]
    if binary is None:
        # The executable goes on to link what did not compile.
        if any(each.severity == "error" and each.line for each in said):
            said = [each for each in said if not each.message.startswith("Linking ")]
        if all(each.severity != "error" for each in said):
            said.append(texts.diagnostic("error", log.strip() or "glslang gave no reason"))
        raise ShaderError(dict.fromkeys(said))
    request.warnings += dict.fromkeys(said)
    handed = Handed(relabel(binary, texts, unit.paths))
    return Handover(entry_points={"main": stage}, compile=partial(_given, handed))


def _given(handed: Handed, entry_point: str) -> Handed:
    return handed


def _stage(request: ReadRequest, texts: Texts) -> str | None:
    given: dict[str, str] | None = request.source_options["entry_points"]
    if given is not None:
        if given.keys() - {"main"}:
            raise texts.error("entry_points: in GLSL the one entry point is 'main'")
        return given.get("main")
    suffix = texts.name.lower().removesuffix(".glsl").rpartition(".")[2]
    for stage, known in STAGES.items():
        if suffix == known:
            return stage
    message = (
        "its name gives no stage, so it is neither checked nor built; call it NAME.frag.glsl or "
        'the like, or set the source option entry_points = { main = "fragment" }'
    )
    request.warnings.append(Diagnostic("warning", message, request.source.path))
    return None


@cache
def _opened(configured: str | None) -> Library | Executable:
    path, status = search(configured)
    if path is None:
        raise ToolError(f"a GLSL source needs glslang: {status.detail}; {status.fix}")
    return Library(path) if is_library(path) else Executable(path)


class _Unit:
    """The source as one text. `paths` has each file by the name that its `#line`s give it."""

    def __init__(self, request: ReadRequest, texts: Texts) -> None:
        self._files, self._texts = request.files, texts
        self._folders: Sequence[str] = request.source_options["include_folders"]
        self._waiting: list[tuple[str, int, str, int]] = []
        self._included = 0
        self.paths: dict[str, str] = {}
        text = self._marked(texts.name, 0)
        version = _VERSION.match(text)
        if not version:
            raise ShaderError([texts.diagnostic("error", "GLSL must start with #version", "", 1)])
        # Before GLSL 3.30, `#line` numbers its own line and not the next.
        self._lag = int(int(version[1]) < 330 and (version[2] or "").strip() != "es")
        lines = [
            version[0],
            "#extension GL_GOOGLE_cpp_style_line_directive : enable",
            *(f"#define {name} {value}" for name, value in macros(request).items()),
            self._line(texts.name, version[0].count("\n") + 1),
        ]
        self.code = "\n".join([*lines, text[version.end() :]])

    def include(self, number: int) -> bool:
        """Put a file in place of its `#error`. False if the source itself wrote that."""
        stop = f"#error shaderbuild_include_{number} "
        if number >= len(self._waiting) or stop not in self.code:
            return False
        parent, line, written, depth = self._waiting[number]
        folders = [posixpath.dirname(parent)] * (written[0] == '"') + [*self._folders]
        tried = (posixpath.join(folder, written[1:-1].replace("\\", "/")) for folder in folders)
        path = next((p for p in tried if self._texts.load(self._files, p) is not None), None)
        self._included += 1
        if path is None:
            problem = f"{written} was not found; is its folder among the include_folders?"
        elif depth >= _DEEPEST:
            problem = f"includes are nested over {_DEEPEST} deep; does a file include itself?"
        elif self._included > _MOST:
            problem = f"there are over {_MOST} includes"
        else:
            path = posixpath.normpath(path)
            text = self._marked(path, depth + 1)
            lines = [self._line(path, 1), text, "", self._line(parent, line), ""]
            self.code = self.code.replace(stop, "\n".join(lines), 1)
            return True
        raise ShaderError([self._texts.diagnostic("error", problem, parent, line)])

    def _marked(self, path: str, depth: int) -> str:
        text = (self._texts.known[path] or "").replace("\r\n", "\n").replace("\r", "\n")
        if "\0" in text:
            line = text.count("\n", 0, text.index("\0")) + 1
            raise ShaderError([self._texts.diagnostic("error", "a null character", path, line)])

        def mark(match: re.Match[str]) -> str:
            self._waiting.append((path, text.count("\n", 0, match.start()) + 1, match[1], depth))
            return f"#error shaderbuild_include_{len(self._waiting) - 1} "

        return _INCLUDE.sub(mark, text)

    def _line(self, path: str, line: int) -> str:
        name = next((n for n, each in self.paths.items() if each == path), f"file{len(self.paths)}")
        self.paths[name] = path
        return f'#line {line - self._lag} "{name}"'
