"""Find and import plugin modules: installed ones by entry point, local ones by path."""

from __future__ import annotations

import hashlib
import importlib.metadata
import sys
import traceback
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType

from shaderbuild.errors import PluginError, ShaderbuildError


@dataclass(frozen=True)
class Plugin:
    """A loaded plugin. `code` is the file, or the package folder, that its behaviour comes from."""

    name: str
    origin: str
    version: str
    code: Path
    module: ModuleType

    @contextmanager
    def blamed(self, activity: str) -> Iterator[None]:
        """Turn an unplanned exception into a PluginError that names this plugin."""
        try:
            yield
        except ShaderbuildError:
            raise
        except (Exception, SystemExit) as error:
            raise self.failure(activity, error) from error

    def failure(self, activity: str, error: BaseException) -> PluginError:
        return _failure(self.name, self.origin, f"failed in {activity}", error)


def _failure(name: str, origin: str, what: str, error: BaseException) -> PluginError:
    frames = traceback.extract_tb(error.__traceback__)
    place = ""
    if frames and not isinstance(error, SyntaxError) and not frames[-1].filename.startswith("<"):
        place = f" ({frames[-1].filename}:{frames[-1].lineno})"
    return PluginError(f"plugin '{name}' ({origin}) {what}: {type(error).__name__}: {error}{place}")


def installed_plugins() -> Iterator[Plugin]:
    for entry in sorted(importlib.metadata.entry_points(group="shaderbuild"), key=lambda e: e.name):
        version = entry.dist.version if entry.dist else ""
        origin = f"{entry.value} in {entry.dist.name} {version}" if entry.dist else entry.value
        try:
            module = entry.load()
        except (Exception, SystemExit) as error:
            raise _failure(entry.name, origin, "failed to load", error) from error
        top = sys.modules[entry.module.partition(".")[0]]
        file = Path(top.__file__ or sys.modules[entry.module].__file__ or "")
        code = file.parent if hasattr(top, "__path__") else file
        yield Plugin(entry.name, origin, version, code, module)


def local_plugins(paths: Sequence[Path]) -> Iterator[Plugin]:
    """A file or a package is one plugin. In any other folder, each public module is one."""
    for path in paths:
        if not path.exists():
            raise PluginError(f"plugin '{path.stem}' ({path}) failed to load: no such file")
        if path.is_file() or (path / "__init__.py").is_file():
            yield _load(path)
            continue
        for child in sorted(path.iterdir()):
            is_module = child.suffix == ".py" or (child / "__init__.py").is_file()
            if is_module and not child.name.startswith(("_", ".")):
                yield _load(child)


def _load(path: Path) -> Plugin:
    name = "_shaderbuild_local_" + hashlib.sha256(bytes(path.resolve())).hexdigest()[:16]
    for loaded in [key for key in sys.modules if key.partition(".")[0] == name]:
        del sys.modules[loaded]
    file = path / "__init__.py" if path.is_dir() else path
    module = sys.modules[name] = ModuleType(name)
    module.__file__ = str(file)
    if path.is_dir():
        module.__path__ = [str(path)]
        module.__package__ = name
    # Bytecode is keyed by size and whole seconds, so it could hide an edit that a cache key saw.
    writes_bytecode, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    try:
        exec(compile(file.read_bytes(), file, "exec", dont_inherit=True), module.__dict__)
    except (Exception, SystemExit) as error:
        raise _failure(path.stem, str(path), "failed to load", error) from error
    finally:
        sys.dont_write_bytecode = writes_bytecode
    return Plugin(path.stem, str(path), str(getattr(module, "__version__", "")), path, module)
