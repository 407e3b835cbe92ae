"""Every hook that a plugin can implement.

A plugin is a module, named in the config or in the `shaderbuild` entry point group, whose
functions carry `@shaderbuild.hookimpl`. The registering hooks are called once for each process.
They should return quickly: import anything heavy inside the functions that they register.
Names are unique within each kind. The types are in `shaderbuild.plugin`.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

import pluggy

if TYPE_CHECKING:
    from shaderbuild.builder.result import BuildResult
    from shaderbuild.plugin import BackEnd, Compiler, Exporter, FrontEnd, Runner, Tool, Transform

hookspec = pluggy.HookspecMarker("shaderbuild")
hookimpl = pluggy.HookimplMarker("shaderbuild")


@hookspec
def shaderbuild_front_ends() -> Iterable[FrontEnd] | None:
    """Register readers, which turn a source file into IR. Each claims file suffixes."""


@hookspec
def shaderbuild_transforms() -> Iterable[Transform] | None:
    """Register IR transforms.

    One runs for a back end that lists it, and for those in its own `targets`. The host orders
    them by `after` and `before`.
    """


@hookspec
def shaderbuild_back_ends() -> Iterable[BackEnd] | None:
    """Register printers, which turn IR into text. A back end's name is a target `format`."""


@hookspec
def shaderbuild_compilers() -> Iterable[Compiler] | None:
    """Register compilers, which turn a back end's text into a binary `format`."""


@hookspec
def shaderbuild_runners() -> Iterable[Runner] | None:
    """Register runners, which execute a shader on a device for `shaderbuild test`."""


@hookspec
def shaderbuild_exporters() -> Iterable[Exporter] | None:
    """Register exporters, which make further files from a build when `[exports]` names them."""


@hookspec
def shaderbuild_tools() -> Iterable[Tool] | None:
    """Register outside programs and drivers, for `shaderbuild doctor` and `shaderbuild setup`."""


@hookspec
def shaderbuild_after_build(result: BuildResult) -> None:
    """Run after each build that changed the manifest, once the manifest is in place.

    `result.artifacts` lists objects with the manifest's fields as attributes.
    """
