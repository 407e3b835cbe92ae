"""The types that plugins register through the hooks of `shaderbuild.hookspecs`.

A plugin imports `shaderbuild`, this package and `shaderbuild.ir`, and nothing else of the host.
"""

from shaderbuild.diagnostics import Source
from shaderbuild.errors import suggest
from shaderbuild.plugin.compiling import Compiled, CompileJob, Compiler, CompilerMessage
from shaderbuild.plugin.exporting import Exporter
from shaderbuild.plugin.options import Option
from shaderbuild.plugin.running import Runner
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
    "CompileJob",
    "Compiled",
    "Compiler",
    "CompilerMessage",
    "Context",
    "Exporter",
    "FrontEnd",
    "Option",
    "Printed",
    "ReadRequest",
    "Runner",
    "Source",
    "Tool",
    "ToolStatus",
    "Transform",
    "suggest",
]
