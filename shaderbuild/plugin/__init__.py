"""The types that plugins register through the hooks of `shaderbuild.hookspecs`.

A plugin imports `shaderbuild`, this package and `shaderbuild.ir`, and nothing else of the host.
"""

from shaderbuild.diagnostics import Source
from shaderbuild.errors import suggest
from shaderbuild.plugin.compiling import Compiled, CompileJob, Compiler, CompilerMessage
from shaderbuild.plugin.exporting import Exporter
from shaderbuild.plugin.options import Option
from shaderbuild.plugin.running import (
    Buffer,
    ComputePass,
    Device,
    OpenRunner,
    Program,
    RunJob,
    Runner,
    RunnerRequest,
    RunResult,
)
from shaderbuild.plugin.tools import Tool, ToolStatus
from shaderbuild.plugin.translating import (
    BackEnd,
    Context,
    FrontEnd,
    Printed,
    ReadRequest,
    Transform,
)

__all__ = [
    "BackEnd",
    "Buffer",
    "CompileJob",
    "Compiled",
    "Compiler",
    "CompilerMessage",
    "ComputePass",
    "Context",
    "Device",
    "Exporter",
    "FrontEnd",
    "OpenRunner",
    "Option",
    "Printed",
    "Program",
    "ReadRequest",
    "RunJob",
    "RunResult",
    "Runner",
    "RunnerRequest",
    "Source",
    "Tool",
    "ToolStatus",
    "Transform",
    "suggest",
]
