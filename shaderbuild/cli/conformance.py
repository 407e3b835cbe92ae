"""`shaderbuild conformance`: run the shipped shaders with known answers on a device."""

from __future__ import annotations

import argparse
import json
from dataclasses import replace
from pathlib import Path

from shaderbuild.builder.config import Target
from shaderbuild.cli import testing
from shaderbuild.cli.assignments import read_assignments
from shaderbuild.testing.json_report import Saved, changes, show_changes
from shaderbuild.testing.session import Session


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--compare",
        nargs=2,
        type=Path,
        metavar=("A.json", "B.json"),
        help="show what changed between two reports, and run nothing",
    )
    parser.add_argument(
        "--format",
        action="append",
        help="test this target format; by default, dxil",
    )
    parser.add_argument(
        "--option",
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="an option of each format, with a TOML value",
    )
    testing.add_run_flags(parser)


def run(arguments: argparse.Namespace) -> int:
    if arguments.compare:
        return _compare(arguments)
    if arguments.list_devices:
        return testing.print_devices(arguments, None)
    testing.require_packages()
    from shaderbuild.testing.conformance import find_cases

    specs = testing.select(find_cases(), arguments.select)
    options = read_assignments("--option", arguments.option)
    names = dict.fromkeys(arguments.format or [""])
    targets = [Target(name, name or "dxil", options) for name in names]
    # The default format can express every case, so there a refusal is a failure.
    is_chosen = bool(arguments.format or options)
    settings = replace(testing.settings_from(arguments), skip_refusals=is_chosen)
    with Session(None, settings, targets) as session:
        return testing.run_and_print(session, specs, arguments)


def _compare(arguments: argparse.Namespace) -> int:
    found = changes(*map(Saved.read, arguments.compare))
    print(json.dumps(found) if arguments.json else "\n".join(show_changes(found)))
    return 1 if found["worse"] else 0
