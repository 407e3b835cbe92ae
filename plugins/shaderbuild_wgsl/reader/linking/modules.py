"""Find WESL modules in files, and the declaration that a name or a path means."""

from __future__ import annotations

import posixpath
from typing import Final, final

from shaderbuild import ShaderError
from shaderbuild.plugin import Files, Source, suggest
from shaderbuild_wgsl.reader import syntax
from shaderbuild_wgsl.reader.linking import trees
from shaderbuild_wgsl.reader.linking.conditions import Features, Siblings
from shaderbuild_wgsl.reader.reporting import Invalid, Reporter

_SUFFIXES: Final = (".wesl", ".wgsl")
_MOST_REEXPORTS: Final = 64


@final
class Module:
    """One file, as the features leave it. Its own positions are short of the link's by `base`.

    `path` is its package's name, then its place there. It is empty for a file in no package.
    `asked` has each name that was sought among its declarations, even in vain.
    """

    def __init__(self, source: Source, path: list[str], base: int) -> None:
        self.source: Final = source
        self.path: Final = path
        self.base: Final = base
        self.directives: Final[list[syntax.Attribute]] = []
        self.declarations: Final[list[syntax.Declaration]] = []
        self.named: Final[dict[str, syntax.Declaration]] = {}
        self.imports: Final[dict[str, syntax.Import]] = {}
        self.exports: Final[dict[str, syntax.Import]] = {}
        self.wildcards: Final[list[syntax.Import]] = []
        self.asked: Final[set[str]] = set()

    def declares(self, name: str) -> bool:
        self.asked.add(name)
        return name in self.named

    def fill(self, unit: syntax.Unit, features: Features) -> None:
        siblings = Siblings(features, self.base)
        for statement in unit.imports:
            for each in statement.imports if siblings.keeps(statement.if_) else []:
                self._import(each, statement.is_public)
        self.directives.extend([each for each in unit.directives if siblings.keeps(each.if_)])
        for declaration in unit.declarations:
            if siblings.keeps(declaration.if_):
                self.declarations.append(declaration)
                if not isinstance(declaration, syntax.Assert):
                    self._claim(declaration.word.text, declaration.pos)
                    self.named[declaration.word.text] = declaration

    def _import(self, item: syntax.Import, is_public: bool) -> None:
        if item.name == "*":
            self.wildcards.append(item)
            return
        earlier = self.imports.get(item.name)
        if earlier is None or earlier.path != item.path:
            self._claim(item.name, item.pos)
            self.imports[item.name] = item
        if is_public:
            self.exports[item.name] = item

    def _claim(self, name: str, pos: int) -> None:
        if name in self.named:
            note = ("it was first declared here", self.base + self.named[name].pos)
        elif name in self.imports:
            note = ("it is imported here", self.base + self.imports[name].pos)
        else:
            return
        raise Invalid(f"'{name}' is declared twice", self.base + pos, [note])


@final
class Found:
    def __init__(self, module: Module, declaration: syntax.Declaration) -> None:
        self.module: Final = module
        self.declaration: Final = declaration


@final
class Modules:
    """Reads a file when a name first leads to it. Every `pos` here is the link's."""

    def __init__(self, files: Files, features: Features, reporter: Reporter) -> None:
        self._files: Final = files
        self._features: Final = features
        self._reporter: Final = reporter
        self._by_stem: Final[dict[str, Module | None]] = {}
        self._by_file: Final[dict[str, Module]] = {}

    def root(self, unit: syntax.Unit) -> Module:
        source = self._reporter.sources[0]
        file = self._files.normalised(source.path)
        module = self._by_file[file] = Module(source, self._place_of(file), 0)
        module.fill(unit, self._features)
        return module

    def parts_used(self) -> dict[str, set[str]]:
        """The names that were sought in each imported file."""
        return {each.source.path: each.asked for each in self._by_file.values() if each.base}

    def import_hint(self, name: str, pos: int) -> str:
        """The import that the file at `pos` lacks, if a module that it names has `name`."""
        user = [each for each in self._by_file.values() if each.base <= pos][-1]
        # An import that is never used is not checked, so what this finds wrong is not reported.
        apart = Modules(self._files, Features(self._features.given), Reporter(user.source))
        for item in user.imports.values():
            for path in ([*item.path, name], [*item.path[:-1], name]):
                try:
                    apart.follow(user, path, 0)
                except (Invalid, ShaderError):
                    continue
                return f"did you mean to `import {'::'.join(path)};`?"
        return ""

    def _place_of(self, file: str) -> list[str]:
        """A file belongs to the innermost package whose folder holds it."""
        places: list[list[str]] = []
        for package, folder in self._files.packages.items():
            prefix = "" if folder == "." else folder.rstrip("/") + "/"
            if file.startswith(prefix) and not file.startswith(("../", "/"), len(prefix)):
                segments = posixpath.splitext(file[len(prefix) :])[0].split("/")
                places.append([package] if segments == ["package"] else [package, *segments])
        return min(places, key=len) if places else []

    def find(self, user: Module, name: syntax.Name) -> Found | None:
        """What a name that is not local means. None leaves the predeclared names."""
        text, pos = name.word.text, user.base + name.pos
        if name.qualifier is not None:
            first, rest = name.qualifier.segments[0], [*name.qualifier.segments[1:], text]
            bound = user.imports.get(first)
            return self.follow(user, [*([first] if bound is None else bound.path), *rest], pos)
        if user.declares(text):
            return Found(user, user.named[text])
        if text in user.imports:
            return self.follow(user, user.imports[text].path, user.base + user.imports[text].pos)
        found: Found | None = None
        for wildcard in user.wildcards:
            module = self._module(user, wildcard.path, user.base + wildcard.pos)
            if text in module.exports or (module.declares(text) and not _private(module, text)):
                other = self.follow(user, [*wildcard.path, text], pos)
                if found is not None and found.declaration is not other.declaration:
                    both = f"{found.module.source.path} and {other.module.source.path}"
                    raise Invalid(f"'{text}' is ambiguous: wildcards bring it from {both}", pos)
                found = other
        return found

    def follow(self, user: Module, path: list[str], pos: int) -> Found:
        """The declaration at a path as `user` writes it, through any `public import`."""
        for _ in range(_MOST_REEXPORTS):
            if len(path) < 2:
                raise Invalid(f"'{path[0]}' names a package, not a declaration in one", pos)
            module, name = self._module(user, path[:-1], pos), path[-1]
            if module.declares(name):
                if module is not user and _private(module, name):
                    raise Invalid(f"'{name}' is private to {module.source.path}", pos)
                return Found(module, module.named[name])
            if name not in module.exports:
                hint = suggest(name, [*module.named, *module.exports])
                raise Invalid(f"{module.source.path} declares no '{name}'{hint}", pos)
            export = module.exports[name]
            user, path, pos = module, export.path, module.base + export.pos
        raise Invalid(f"'{path[-1]}' is only ever imported, in a cycle, and never declared", pos)

    def _module(self, user: Module, written: list[str], pos: int) -> Module:
        path = self._anchored(user, written, pos)
        packages = self._files.packages
        if path[0] not in packages:
            hint = suggest(path[0], packages)
            if not hint.endswith("?"):
                hint += f"; the project's own module would be 'package::{'::'.join(path)}'"
            raise Invalid(f"there is no package '{path[0]}'{hint}", pos)
        stem = posixpath.normpath(posixpath.join(packages[path[0]], *(path[1:] or ["package"])))
        if stem not in self._by_stem:
            self._by_stem[stem] = None
            self._by_stem[stem] = self._load(stem, path, pos)
        module = self._by_stem[stem]
        if module is None:
            raise Invalid("", pos)
        return module

    def _anchored(self, user: Module, path: list[str], pos: int) -> list[str]:
        if path[0] == "package":
            return [*(user.path[:1] or ["package"]), *path[1:]]
        ups = path.count("super")
        if ups and ups >= len(user.path):
            raise Invalid(f"'super' leads out of the package of {user.source.path}", pos)
        return [*user.path[:-ups], *path[ups:]] if ups else path

    def _load(self, stem: str, path: list[str], pos: int) -> Module:
        for suffix in _SUFFIXES:
            file = stem + suffix
            if file in self._by_file:
                return self._by_file[file]
            source: Source | None = None
            try:
                source = self._files.source(file)
                if source is None:
                    continue
                unit = trees.parsed(source)
            except ShaderError as error:
                self._fail(source or Source(file), error, pos)
                raise Invalid("", pos) from None
            module = Module(source, path, self._reporter.add_source(source, pos))
            module.fill(unit, self._features)
            self._by_file[file] = module
            return module
        tried = " nor ".join([stem + suffix for suffix in _SUFFIXES])
        raise Invalid(f"there is no module '{'::'.join(path)}': neither {tried} exists", pos)

    def _fail(self, source: Source, error: ShaderError, pos: int) -> None:
        self._reporter.add_source(source, pos)
        for diagnostic in error.diagnostics:
            self._reporter.add(source, diagnostic)


def _private(module: Module, name: str) -> bool:
    extent = module.named[name].extent
    return extent is not None and extent.visibility == "private"
