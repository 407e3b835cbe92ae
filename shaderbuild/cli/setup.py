"""`shaderbuild setup`: install the missing tools and drivers in a private folder, without root."""

from __future__ import annotations

import argparse
from functools import partial

from shaderbuild.builder.output.folder import OutputFolder, remove
from shaderbuild.cli.building import add_config_flag
from shaderbuild.cli.doctor import Toolbox
from shaderbuild.errors import UsageError, check_names


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "tools", nargs="*", metavar="TOOL", help="install these afresh, even if they are found"
    )
    add_config_flag(parser)
    parser.add_argument("--all", action="store_true", help="install the optional tools too")


def run(arguments: argparse.Namespace) -> int:
    toolbox = Toolbox(arguments.config)
    named = list(dict.fromkeys(arguments.tools))
    check_names("tool", named, toolbox.tools)
    for name in named:
        if toolbox.tools[name].install is None:
            status = toolbox.inspect(name)
            advice = f"it is there: {status.detail}" if status.found else status.fix
            raise UsageError(f"setup does not install '{name}'; {advice}")
    # An optional tool may build on one that is not, as a layer does on its driver.
    usual = sorted(toolbox.tools, key=lambda name: toolbox.tools[name].optional)
    statuses = {}
    for name in named or usual:
        tool = toolbox.tools[name]
        if tool.optional and not (named or arguments.all):
            continue
        statuses[name] = toolbox.inspect(name)
        if tool.install and (named or not statuses[name].found):
            with toolbox.host.owner(tool).blamed(f"installing the tool '{name}'"):
                tool.install(partial(print, flush=True))
            statuses[name] = toolbox.inspect(name)
            if toolbox.config:  # No depfile names the tool's folder, which may be new.
                remove(OutputFolder(str(toolbox.config.output)).stamped)
        print(toolbox.describe(name, statuses[name]), flush=True)
    return toolbox.exit_code(statuses)
