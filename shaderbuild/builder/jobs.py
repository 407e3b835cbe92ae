"""What a worker process does for a build: translate a source, or compile generated code.

A job is given all its input and returns all its output, so a worker touches no project file.
"""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypedDict

from shaderbuild.builder.observed import digest_of
from shaderbuild.diagnostics import Diagnostic
from shaderbuild.errors import PluginError, ShaderError, ToolError, UsageError
from shaderbuild.pipeline.host import Host
from shaderbuild.pipeline.route import Route, plan_route
from shaderbuild.plugin import Compiled, CompileJob

if TYPE_CHECKING:
    from shaderbuild.builder.config import Variant
    from shaderbuild.pipeline.shader import Shader
    from shaderbuild.pipeline.translation import Translation


class Product(TypedDict):
    """One translated entry point. `code`, `reflection` and `sources` are digests.

    `sources` and `origins` lead a compiler's message from the code back to what was written.
    """

    entry_point: str
    stage: str
    function: str
    requirements: dict[str, Any]
    code: str
    reflection: str
    sources: str
    origins: str


class Generated(TypedDict):
    """A first-level cache entry: one source, translated for one recipe as one variant.

    `failed` names the entry points that have no product, and is None if the source was refused
    before they were known. An entry that is not `repeatable` stays out of the cache.
    """

    products: list[Product]
    failed: list[str] | None
    diagnostics: list[dict[str, Any]]
    repeatable: bool


@dataclass
class Translated:
    """A job's entries in the order asked for, and the content of each digest in them."""

    entries: list[Generated] = field(default_factory=list)
    blobs: dict[str, bytes] = field(default_factory=dict)
    reflections: dict[str, bytes] = field(default_factory=dict)


class _Process:
    def __init__(
        self,
        plugins: Sequence[Path],
        targets: Mapping[str, tuple[str, dict[str, Any]]],
        tools: Mapping[str, str],
    ) -> None:
        self.host = Host(plugins)
        self.routes = {name: plan_route(self.host, *target) for name, target in targets.items()}
        self.tools = tools
        self.compilers: dict[str, Callable[[CompileJob], Compiled]] = {}
        self.source: tuple[str, bytes] | None = None
        self.shaders: dict[str, Shader] = {}

    def compiler(self, route: Route) -> Callable[[CompileJob], Compiled]:
        compiler = route.compiler
        assert compiler
        if compiler.name not in self.compilers:
            with self.host.owner(compiler).blamed(f"opening the compiler '{compiler.name}'"):
                self.compilers[compiler.name] = compiler.open(self.tools.get(compiler.tool or ""))
        return self.compilers[compiler.name]

    def shader(self, name: str, content: bytes, route: Route) -> Shader:
        """The last source stays parsed, since its variants may come in several jobs."""
        from shaderbuild.pipeline.shader import Shader, front_end_options

        if self.source != (name, content):
            self.source, self.shaders = (name, content), {}
        options = repr(front_end_options(self.host.front_end_for(name), route.options))
        if options not in self.shaders:
            self.shaders[options] = Shader.from_bytes(self.host, name, content, route.options)
        return self.shaders[options]


_process: _Process


def prepare(
    plugins: Sequence[Path],
    targets: Mapping[str, tuple[str, dict[str, Any]]],
    tools: Mapping[str, str],
    eager: bool,
) -> None:
    """Load the plugins. With `eager`, also open the compilers, so that no job waits for that."""
    global _process
    _process = _Process(plugins, targets, tools)
    for route in _process.routes.values() if eager else ():
        if route.compiler:
            _process.compiler(route)


def translate(
    name: str, content: bytes, requests: Sequence[tuple[str, Variant]], alone: bool
) -> Translated:
    """Translate a source for each target and variant. With `alone`, no other job needs it."""
    result = Translated()
    for index, (target, variant) in enumerate(requests):
        is_last = alone and index == len(requests) - 1
        route = _process.routes[target]
        result.entries.append(_generate(result, name, content, route, variant, is_last))
    if alone:
        _process.source, _process.shaders = None, {}
    return result


def compile_code(target: str, job: CompileJob) -> Compiled:
    route = _process.routes[target]
    assert route.compiler
    run = _process.compiler(route)
    with _process.host.owner(route.compiler).blamed(f"compiler '{route.compiler.name}'"):
        compiled = run(job)
        if not isinstance(compiled, Compiled) or not isinstance(compiled.binary, bytes | None):
            raise TypeError(f"expected a Compiled object that holds bytes, got {compiled!r:.80}")
    return compiled


def refusal(diagnostics: Sequence[Diagnostic], repeatable: bool) -> Generated:
    """The entry of a source that could not be read as a whole."""
    told = [diagnostic.to_json() for diagnostic in diagnostics]
    return Generated(products=[], failed=None, diagnostics=told, repeatable=repeatable)


def diagnostics_of(error: Exception, source: str) -> list[Diagnostic]:
    if isinstance(error, ShaderError):
        return error.diagnostics
    return [Diagnostic("error", str(error), source)]


def _generate(
    result: Translated, name: str, content: bytes, route: Route, variant: Variant, is_last: bool
) -> Generated:
    try:
        shader = _process.shader(name, content, route)
    except (ShaderError, PluginError, UsageError) as error:
        return refusal(diagnostics_of(error, name), isinstance(error, ShaderError))
    diagnostics = list(shader.warnings)
    products, failed, repeatable = [], [], True
    entry_points = list(shader.entry_points)
    for entry_point in entry_points:
        try:
            last = is_last and entry_point == entry_points[-1]
            translation = shader.translate(route, entry_point, variant, last=last)
            products.append(_product(result, translation))
            diagnostics += translation.warnings
        except ToolError:
            raise
        except (ShaderError, PluginError, UsageError) as error:
            failed.append(entry_point)
            diagnostics += diagnostics_of(error, name)
            repeatable &= isinstance(error, ShaderError)
    told = [diagnostic.to_json() for diagnostic in diagnostics]
    return Generated(products=products, failed=failed, diagnostics=told, repeatable=repeatable)


def _product(result: Translated, translation: Translation) -> Product:
    def keep(table: dict[str, bytes], content: bytes) -> str:
        table[digest := digest_of(content)] = content
        return digest

    try:
        code = translation.code.encode()
        reflection = json.dumps(translation.reflection, allow_nan=False).encode() + b"\n"
    except (AttributeError, TypeError, ValueError) as error:
        message = f"a plugin gave code that is not text, or a reflection that is not JSON: {error}"
        raise PluginError(message) from None
    sources = [[source.path, source.text] for source in translation._sources]
    return Product(
        entry_point=translation.entry_point,
        stage=translation.stage,
        function=translation.function,
        requirements=translation.reflection["requirements"],
        code=keep(result.blobs, code),
        reflection=keep(result.reflections, reflection),
        sources=keep(result.blobs, json.dumps(sources).encode()),
        origins=" ".join(map(str, translation._origins)),
    )
