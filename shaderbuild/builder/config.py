"""Read and check `shaderbuild.toml`."""

from __future__ import annotations

import math
import os
import re
import tomllib
from collections.abc import Collection
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any

from shaderbuild.builder.snapshot import CONFIG_NAME as CONFIG_NAME
from shaderbuild.builder.snapshot import DEFAULT_OUTPUT, config_file
from shaderbuild.diagnostics import decode_text
from shaderbuild.errors import UsageError, suggest

VARIANT_LIMIT = 65536

Variant = dict[str, bool | int | float]
"""The values chosen for one build of a source, by name."""

_SECTIONS = ("project", "targets", "variants", "tools", "exports", "cache")
_PROJECT_KEYS = ("sources", "root", "output", "plugins", "timeout")
_CONTROL = re.compile("[\x00-\x1f]")


@dataclass(frozen=True)
class Target:
    """`options` are as written: only the plugins know which are valid."""

    name: str
    format: str
    options: dict[str, Any]


@dataclass(frozen=True)
class Variants:
    """One `[[variants]]` table."""

    sources: tuple[str, ...]
    overrides: dict[str, tuple[bool | int | float, ...]]

    def expand(self) -> list[Variant]:
        names = sorted(self.overrides)
        choices = product(*(self.overrides[name] for name in names))
        return [dict(zip(names, values, strict=True)) for values in choices]


@dataclass(frozen=True)
class Config:
    """A checked config. Paths are absolute. Globs use `/` and are relative to `folder`."""

    path: Path
    folder: Path
    sources: tuple[str, ...]
    root: Path
    output: Path
    plugins: tuple[Path, ...]
    timeout: float
    targets: dict[str, Target]
    variants: tuple[Variants, ...]
    tools: dict[str, str]
    exports: dict[str, dict[str, Any]]
    warnings: tuple[str, ...]

    def error(self, key: str, message: str) -> UsageError:
        """An error about a key, for the checks that need the plugins."""
        return UsageError(f"{self.path.name}: {key}: {message}")


def find_config(path: str | os.PathLike[str] | None = None) -> Path:
    """The absolute path of the config file that a user means: by default `./shaderbuild.toml`."""
    found = Path(config_file(path))
    if not found.is_file():
        hint = "; `shaderbuild init` starts a project" if found.name == CONFIG_NAME else ""
        raise UsageError(f"there is no {found.name} in {found.parent}{hint}")
    return found


def load_config(path: str | os.PathLike[str] | None = None) -> Config:
    """Raises UsageError, which names the key at fault."""
    file = find_config(path)
    try:
        return _config(file, tomllib.loads(decode_text(file.read_bytes())))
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
    raise UsageError(f"{file.name}: {problem}")


def _config(path: Path, data: dict[str, Any]) -> Config:
    for key in data.keys() & set(_PROJECT_KEYS):
        raise UsageError(f"'{key}' belongs in the [project] table")
    _table(data, "", _SECTIONS)
    project = _table(data.get("project", {}), "project", _PROJECT_KEYS)
    folder = Path(os.path.realpath(path.parent))

    def place(value: object, key: str) -> Path:
        return Path(os.path.normpath(folder / os.path.expanduser(_path(value, key))))

    timeout = project.get("timeout", 120)
    if type(timeout) not in (int, float) or not 0 < timeout <= 86400:
        raise _wrong("project.timeout", "a number of seconds, above 0 and up to 86400", timeout)
    variants = data.get("variants", [])
    if not isinstance(variants, list):
        raise _wrong("variants", "a list of tables, each headed [[variants]]", variants)
    warnings = []
    if "cache" in data:
        _table(data["cache"], "cache", ("url",))
        warnings.append(f"{path.name}: a shared [cache] is not supported yet, so it is not used")
    return Config(
        path=path,
        folder=folder,
        sources=_globs(project, "project"),
        root=place(project.get("root", "."), "project.root"),
        output=place(project.get("output", DEFAULT_OUTPUT), "project.output"),
        plugins=tuple(
            dict.fromkeys(
                place(each, "project.plugins")
                for each in _list(project.get("plugins", []), "project.plugins")
            )
        ),
        timeout=float(timeout),
        targets={
            name: _target(name, value)
            for name, value in _table(data.get("targets", {}), "targets").items()
        },
        variants=tuple(_variants(each, f"variants[{n}]") for n, each in enumerate(variants)),
        tools={
            name: str(place(value, f"tools.{name}"))
            for name, value in _table(data.get("tools", {}), "tools").items()
        },
        exports={
            name: _options(value, f"exports.{name}")
            for name, value in _table(data.get("exports", {}), "exports").items()
        },
        warnings=tuple(warnings),
    )


def _target(name: str, value: object) -> Target:
    key = f"targets.{name}"
    if not isinstance(value, dict):
        raise _wrong(key, "a table, headed [targets.NAME]", value)
    table = _table(value, key, ("format", "options"))
    if "format" not in table:
        raise UsageError(f"'{key}.format' is missing; for example, format = \"dxil\"")
    if not isinstance(table["format"], str):
        raise _wrong(f"{key}.format", "a string", table["format"])
    return Target(name, table["format"], _options(table.get("options", {}), f"{key}.options"))


def _variants(value: object, key: str) -> Variants:
    table = _table(value, key, ("sources", "features", "overrides"))
    if table.get("features"):
        raise UsageError(f"'{key}.features' is not supported yet; only 'overrides' is")
    overrides = {}
    for name, given in _table(table.get("overrides", {}), f"{key}.overrides").items():
        values = given if isinstance(given, list) else [given]
        if not values:
            raise UsageError(f"'{key}.overrides.{name}' needs at least one value")
        for each in values:
            if not (isinstance(each, int) or (isinstance(each, float) and math.isfinite(each))):
                raise _wrong(f"{key}.overrides.{name}", "finite numbers, or true or false", each)
        # By spelling, since Python holds 1, 1.0 and true equal, and 0.0 and -0.0 too.
        overrides[name] = tuple({repr(each): each for each in values}.values())
    count = math.prod(map(len, overrides.values()))
    if count > VARIANT_LIMIT:
        raise UsageError(f"'{key}' makes {count:,} variants; the limit is {VARIANT_LIMIT:,}")
    return Variants(_globs(table, key), overrides)


def _globs(table: dict[str, Any], section: str) -> tuple[str, ...]:
    key = f"{section}.sources"
    globs = _list(table.get("sources", []), key)
    if not globs:
        raise UsageError(f"'{key}' is missing; for example, sources = [\"shaders/**/*.wgsl\"]")
    return tuple(dict.fromkeys(_path(each, key) for each in globs))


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

    check(_table(value, key), key)
    return _table(value, key)


def _table(value: object, key: str, known: Collection[str] | None = None) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise _wrong(key, "a table", value)
    for name in value:
        if known is not None and name not in known:
            raise UsageError(f"unknown key '{key}{'.' if key else ''}{name}'{suggest(name, known)}")
    return value


def _list(value: object, key: str) -> list[object]:
    if isinstance(value, str):
        return [value]
    if not isinstance(value, list):
        raise _wrong(key, "a list of strings", value)
    return value


def _path(value: object, key: str) -> str:
    if not isinstance(value, str) or not value:
        raise _wrong(key, "a path", value)
    if _CONTROL.search(value):
        raise UsageError(f"'{key}' has a control character in {value!r}; write paths with /")
    return value.replace("\\", "/")


def _wrong(key: str, wanted: str, value: object) -> UsageError:
    shown = {dict: "a table", list: "a list", bool: str(value).lower()}.get(type(value))
    return UsageError(f"'{key}' must be {wanted}, not {shown or repr(value)}")
