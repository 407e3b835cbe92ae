"""A local plugin with a whole small language, for tests of the host that need no real one.

A `.toy` source has one compute entry point a line. The back end `listing` prints its name, and
the compiler `packer` makes the format `packed` of that. Some names make them misbehave.
The word `+PATH` stands for the names in that file, if there is one.
"""

import os
import re
import time

from shaderbuild import ShaderError, hookimpl, ir
from shaderbuild.plugin import (
    BackEnd,
    Compiled,
    Compiler,
    CompilerMessage,
    FrontEnd,
    Option,
    Printed,
    Transform,
)


def read(request):
    source = request.source
    module = ir.Module([source])
    module.overrides.append(ir.Override("size", ir.U32, ir.u32(1), id=0))
    errors = []
    for word in re.finditer(r"\S+", source.text):
        names = [word[0]]
        if word[0].startswith("+"):
            included = (request.files.read(word[0][1:]) or b"").decode()
            names = [name for name in included.split() if name.isidentifier()]
        elif not word[0].isidentifier():
            errors.append(source.diagnostic("error", "not a name", *word.span()))
        if word[0].startswith("old"):
            request.warnings.append(source.diagnostic("warning", "an old name", word.start()))
        for name in names:
            function = ir.Function(name, [], pos=word.start())
            entry = ir.EntryPoint(name, "compute", function)
            entry.workgroup_size = [module.overrides[0], ir.u32(1), ir.u32(1)]
            module.functions.append(function)
            module.entry_points.append(entry)
    if errors:
        raise ShaderError([*request.warnings, *errors])
    module.library = not module.entry_points
    return module


def add_prefix(module, context):
    for function in module.functions:
        function.name = context.options["prefix"] + function.name


def print_listing(module, context):
    function = module.functions[0] if module.functions else ir.Function("empty", [])
    return Printed(f"listing\n{function.name}\n", function.name, [-1, function.pos])


def pack(job):
    if "crash" in job.function:
        os._exit(70)
    if "hang" in job.function:
        time.sleep(600)
    if "raise" in job.function:
        raise KeyError("oops")
    if "refuse" in job.function:
        return Compiled(None, [CompilerMessage("error", "cannot pack this", 2, 1)])
    return Compiled(bytes([job.options["level"]]) + job.code.encode())


@hookimpl
def shaderbuild_front_ends():
    return [FrontEnd("toy", read, suffixes=[".toy"])]


@hookimpl
def shaderbuild_transforms():
    return [
        Transform("add_prefix", add_prefix, options=[Option("prefix", "toy_", "Starts names.")]),
        Transform("do_nothing", lambda module, context: None),
    ]


@hookimpl
def shaderbuild_back_ends():
    steps = ["add_prefix", "do_nothing"]
    return [BackEnd("listing", print_listing, suffix=".lst", transforms=steps)]


@hookimpl
def shaderbuild_compilers():
    return [
        Compiler(
            "packer",
            lambda path: pack,
            format="packed",
            language="listing",
            suffix=".pak",
            options=[Option("level", 0, "The first byte.", choices=(0, 1, 2))],
            language_options={"prefix": "packed_"},
        )
    ]
