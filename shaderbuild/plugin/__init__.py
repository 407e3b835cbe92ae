"""The types that plugins register through the hooks of `shaderbuild.hookspecs`.

A plugin imports `shaderbuild`, this package, `ir` and `lowering`, and nothing else of the host.
"""

from typing import TYPE_CHECKING

from shaderbuild.diagnostics import Source
from shaderbuild.errors import suggest
from shaderbuild.plugin.compiling import Compiled, CompileJob, Compiler, CompilerMessage
from shaderbuild.plugin.deferring import lazy
from shaderbuild.plugin.exporting import Exporter
from shaderbuild.plugin.external import ExternalBinary, ExternalCompilation, Untranslated
from shaderbuild.plugin.files import Files
from shaderbuild.plugin.installing import PrivateCopy
from shaderbuild.plugin.options import Option
from shaderbuild.plugin.running import Device, OpenRunner, Runner, RunnerRequest, RunResult
from shaderbuild.plugin.tools import Tool, ToolStatus
from shaderbuild.plugin.translating import (
    BackEnd,
    Context,
    FrontEnd,
    Printed,
    ReadRequest,
    Transform,
)
from shaderbuild.tables import Table

if TYPE_CHECKING:
    from shaderbuild.plugin.formats import TEXTURE_FORMATS, VERTEX_FORMATS, Format
    from shaderbuild.plugin.jobs import (
        Attribute,
        Blend,
        Buffer,
        ColorTarget,
        ComputePass,
        DepthTarget,
        ExternalTexture,
        Pass,
        Program,
        RenderPass,
        Resource,
        RunJob,
        Sampler,
        Texture,
    )

Handed, Handover = ExternalBinary, ExternalCompilation

__all__ = [
    "TEXTURE_FORMATS",
    "VERTEX_FORMATS",
    "Attribute",
    "BackEnd",
    "Blend",
    "Buffer",
    "ColorTarget",
    "CompileJob",
    "Compiled",
    "Compiler",
    "CompilerMessage",
    "ComputePass",
    "Context",
    "DepthTarget",
    "Device",
    "Exporter",
    "ExternalBinary",
    "ExternalCompilation",
    "ExternalTexture",
    "Files",
    "Format",
    "FrontEnd",
    "Handed",
    "Handover",
    "OpenRunner",
    "Option",
    "Pass",
    "Printed",
    "PrivateCopy",
    "Program",
    "ReadRequest",
    "RenderPass",
    "Resource",
    "RunJob",
    "RunResult",
    "Runner",
    "RunnerRequest",
    "Sampler",
    "Source",
    "Table",
    "Texture",
    "Tool",
    "ToolStatus",
    "Transform",
    "Untranslated",
    "lazy",
    "suggest",
]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        """Only the test stage needs a runner's jobs, so a build does not wait for them to load."""
        if name not in __all__:
            raise AttributeError(f"module 'shaderbuild.plugin' has no attribute {name!r}")
        from shaderbuild.plugin import formats, jobs

        return getattr(formats if hasattr(formats, name) else jobs, name)
