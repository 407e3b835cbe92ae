"""A shader cross-compiler, incremental builder and GPU test stage.

The public API is the names below, `shaderbuild.plugin` and `shaderbuild.ir`. Each name loads on
first use, because a build with nothing to do must end before pluggy is imported.
"""

import os
import sys
from importlib import import_module

TYPE_CHECKING = False
if TYPE_CHECKING:
    from shaderbuild.builder.api import build as build
    from shaderbuild.builder.result import Artifact as Artifact
    from shaderbuild.builder.result import BuildResult as BuildResult
    from shaderbuild.builder.result import Change as Change
    from shaderbuild.builder.watch.watcher import Watcher as Watcher
    from shaderbuild.builder.watch.watcher import watch as watch
    from shaderbuild.diagnostics import Diagnostic as Diagnostic
    from shaderbuild.errors import PluginError as PluginError
    from shaderbuild.errors import ShaderbuildError as ShaderbuildError
    from shaderbuild.errors import ShaderError as ShaderError
    from shaderbuild.errors import ToolError as ToolError
    from shaderbuild.errors import UsageError as UsageError
    from shaderbuild.hookspecs import hookimpl as hookimpl
    from shaderbuild.pipeline.api import check as check
    from shaderbuild.pipeline.api import translate as translate
    from shaderbuild.pipeline.translation import Translation as Translation

__version__ = "0.1.0"

_HOMES = {
    "Artifact": "builder.result",
    "BuildResult": "builder.result",
    "Change": "builder.result",
    "Diagnostic": "diagnostics",
    "PluginError": "errors",
    "ShaderError": "errors",
    "ShaderbuildError": "errors",
    "ToolError": "errors",
    "Translation": "pipeline.translation",
    "UsageError": "errors",
    "Watcher": "builder.watch.watcher",
    "build": "builder.api",
    "check": "pipeline.api",
    "hookimpl": "hookspecs",
    "translate": "pipeline.api",
    "watch": "builder.watch.watcher",
}


def _prefer_the_checkouts_plugins() -> None:
    """Python started in a checkout imports this package from there, even with a wheel installed.

    The wheel's compiled plugins work only with its own compiled IR, so they must not be used then.
    """
    root = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
    plugins = os.path.join(root, "plugins")
    if plugins not in sys.path and os.path.isdir(os.path.join(plugins, "shaderbuild_compilers")):
        sys.path.insert(0, plugins)


_prefer_the_checkouts_plugins()

if not TYPE_CHECKING:
    __all__ = list(_HOMES)

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'shaderbuild' has no attribute {name!r}")
        value = globals()[name] = getattr(import_module(f"shaderbuild.{_HOMES[name]}"), name)
        return value

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
