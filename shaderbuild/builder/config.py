"""Read and check `shaderbuild.toml`."""

from __future__ import annotations

import os
import re
import tomllib
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from shaderbuild.builder.config_values import as_list, as_path, as_table, source_globs, wrong
from shaderbuild.builder.globs import relative
from shaderbuild.builder.snapshot import CONFIG_NAME as CONFIG_NAME
from shaderbuild.builder.snapshot import DEFAULT_OUTPUT, config_file
from shaderbuild.builder.source_options import SourceOptions, options_for, read_source_options
from shaderbuild.builder.variants import VariantTable, read_variants
from shaderbuild.diagnostics import decode_text
from shaderbuild.errors import UsageError

if TYPE_CHECKING:
    from shaderbuild.pipeline.reader_setup import ReaderSetup
    from shaderbuild.plugin import Files

_SECTIONS = ("project", "targets", "variants", "source_options", "tools", "exports", "cache")
_URL = r"https?://(?:[\w.-]+|\[[0-9a-fA-F:]+\])(?::([0-9]{1,5}))?(?:/[^?#\s]*)?"
_PROJECT_KEYS = ("sources", "root", "libraries", "output", "plugins", "timeout")


@dataclass(frozen=True)
class Target:
    """`options` are as written: only the plugins know which are valid."""

    name: str
    format: str
    options: dict[str, Any]


@dataclass(frozen=True)
class CacheSettings:
    url: str
    read_only: bool
    timeout: float


@dataclass(frozen=True)
class Config:
    """A checked config. Paths are absolute. Globs use `/` and are relative to `folder`."""

    path: Path
    folder: Path
    sources: tuple[str, ...]
    root: Path
    libraries: dict[str, Path]
    output: Path
    plugins: tuple[Path, ...]
    timeout: float
    targets: dict[str, Target]
    variants: tuple[VariantTable, ...]
    source_options: tuple[SourceOptions, ...]
    tools: dict[str, str]
    exports: dict[str, dict[str, Any]]
    cache: CacheSettings | None

    @cached_property
    def packages(self) -> dict[str, str]:
        """The folder of each library, and the root as "package", as paths from `folder`."""
        places = {**self.libraries, "package": self.root}
        return {name: relative(str(path), str(self.folder)) for name, path in places.items()}

    def files(self) -> Files:
        """For one reading of one source, whose own path must be given from `folder` too."""
        from shaderbuild.plugin import Files

        return Files(self.folder, self.packages)

    def reader_setup(self, name: str) -> ReaderSetup:
        """For the source whose path from `folder` is `name`."""
        from shaderbuild.pipeline.reader_setup import ReaderSetup

        options = options_for(self.source_options, str(self.folder), name)
        return ReaderSetup(source_options=options, tools=self.tools, timeout=self.timeout)

    def error(self, key: str, message: str) -> UsageError:
        """An error about a key, for the checks that need the plugins."""
        return UsageError(f"{self.path.name}: {key}: {message}")


def find_config(path: str | os.PathLike[str] | None = None) -> Path:
    """The absolute path of the config file that a user means: by default `./shaderbuild.toml`."""
    found = Path(config_file(path))
    if not found.is_file():
        hint = "; `shaderbuild init` starts a project" if found.name == CONFIG_NAME else ""
        above = (folder / CONFIG_NAME for folder in found.parent.parents)
        if hint and (nearest := next(filter(os.path.isfile, above), None)):
            hint = f"; there is one in {nearest.parent}, so go there or name it with -c"
        raise UsageError(f"there is no {found.name} in {found.parent}{hint}")
    return found


def load_config(path: str | os.PathLike[str] | None = None) -> Config:
    """Raises UsageError, which names the key at fault."""
    file, text = find_config(path), ""
    try:
        text = decode_text(file.read_bytes())
        return _config(file, tomllib.loads(text))
    except OSError as error:
        problem = f"cannot be read: {error.strerror}"
    except UnicodeDecodeError as error:
        line = error.object[: error.start].count(b"\n") + 1
        problem = f"line {line} is not valid {error.encoding.upper()}; save the file as UTF-8"
    except UsageError as error:
        problem = str(error)
    except (ValueError, RecursionError) as error:
        problem = f"not valid TOML: {error}"
        if "Unescaped" in problem or "hex value" in problem:
            problem += "; write paths with /"
        elif "'\\r'" in problem:
            problem += "; lines must end with LF or CRLF"
        elif "\xa0" in text:
            problem += "; the file has a no-break space, which TOML does not count as a space"
        elif re.search(r"[=,\[]\s*(True|False)\b", text) and "Invalid value" in problem:
            problem += "; true and false are in lower case"
    raise UsageError(f"{file.name}: {problem}")


def optional_config(path: str | None) -> Config | None:
    """For a command that also works outside a project."""
    return load_config(path) if path is not None or os.path.isfile(CONFIG_NAME) else None


def _config(path: Path, data: dict[str, Any]) -> Config:
    for key in data.keys() & set(_PROJECT_KEYS):
        raise UsageError(f"'{key}' belongs in the [project] table")
    as_table(data, "", _SECTIONS)
    project = as_table(data.get("project", {}), "project", _PROJECT_KEYS)
    folder = Path(os.path.realpath(path.parent))

    def place(value: object, key: str) -> Path:
        return Path(os.path.normpath(folder / os.path.expanduser(as_path(value, key))))

    variants = data.get("variants", [])
    if not isinstance(variants, list):
        raise wrong("variants", "a list of tables, each headed [[variants]]", variants)
    return Config(
        path=path,
        folder=folder,
        sources=source_globs(project, "project"),
        root=place(project.get("root", "."), "project.root"),
        libraries={
            _library_name(name): place(value, f"project.libraries.{name}")
            for name, value in as_table(project.get("libraries", {}), "project.libraries").items()
        },
        output=place(project.get("output", DEFAULT_OUTPUT), "project.output"),
        plugins=tuple(
            dict.fromkeys(
                place(each, "project.plugins")
                for each in as_list(project.get("plugins", []), "project.plugins")
            )
        ),
        timeout=_seconds(project.get("timeout", 120), "project.timeout"),
        targets={
            name: _target(name, value)
            for name, value in as_table(data.get("targets", {}), "targets").items()
        },
        variants=tuple(read_variants(each, f"variants[{n}]") for n, each in enumerate(variants)),
        source_options=read_source_options(data.get("source_options", [])),
        tools={
            name: str(place(value, f"tools.{name}"))
            for name, value in as_table(data.get("tools", {}), "tools").items()
        },
        exports={
            name: _options(value, f"exports.{name}")
            for name, value in as_table(data.get("exports", {}), "exports").items()
        },
        cache=_cache(data["cache"]) if "cache" in data else None,
    )


def _seconds(value: Any, key: str) -> float:
    if type(value) not in (int, float) or not 0 < value <= 86400:
        raise wrong(key, "a number of seconds, above 0 and up to 86400", value)
    return float(value)


def _cache(value: object) -> CacheSettings:
    table = as_table(value, "cache", ("url", "read_only", "timeout"))
    url, read_only = table.get("url"), table.get("read_only", False)
    if isinstance(url, str) and "@" in url:
        raise UsageError("'cache.url' must hold no password; set SHADERBUILD_CACHE_TOKEN")
    match = isinstance(url, str) and re.fullmatch(_URL, url)
    if not match or int(match[1] or 0) > 65535:
        raise UsageError("'cache.url' must be an address that starts with http:// or https://")
    if not isinstance(read_only, bool):
        raise wrong("cache.read_only", "true or false", read_only)
    return CacheSettings(match[0], read_only, _seconds(table.get("timeout", 5), "cache.timeout"))


def _library_name(name: str) -> str:
    if not name.isidentifier() or name in ("package", "super"):
        raise UsageError(f"'project.libraries.{name}': an import cannot start with that name")
    return name


def _target(name: str, value: object) -> Target:
    key = f"targets.{name}"
    if not isinstance(value, dict):
        raise wrong(key, "a table, headed [targets.NAME]", value)
    try:
        table = as_table(value, key, ("format", "options"))
    except UsageError as error:
        advice = "" if "did you mean" in str(error) else "; an option goes in options = { ... }"
        raise UsageError(f"{error}{advice}") from None
    if "format" not in table:
        raise UsageError(f"'{key}.format' is missing; for example, format = \"dxil\"")
    if not isinstance(table["format"], str):
        raise wrong(f"{key}.format", "a string", table["format"])
    return Target(name, table["format"], _options(table.get("options", {}), f"{key}.options"))


def _options(value: object, key: str) -> dict[str, Any]:
    """A table for a plugin. It goes into cache keys as JSON, which has no dates."""

    def check(item: object, place: str) -> None:
        if isinstance(item, dict):
            for name, inner in item.items():
                check(inner, f"{place}.{name}")
        elif isinstance(item, list):
            for inner in item:
                check(inner, place)
        elif not isinstance(item, str | int | float):
            raise UsageError(f"'{place}' cannot be a date or a time; put it in quotes")

    check(as_table(value, key), key)
    return as_table(value, key)
