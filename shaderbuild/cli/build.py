"""`shaderbuild build`."""

from __future__ import annotations

import argparse

from shaderbuild.builder.snapshot import config_file, current_snapshot
from shaderbuild.cli.building import Display, add_build_flags


def configure(parser: argparse.ArgumentParser) -> None:
    add_build_flags(parser)


def run(arguments: argparse.Namespace) -> int:
    file = config_file(arguments.config)
    with Display(arguments.json) as display:
        if current := current_snapshot(file):
            snapshot = current[1]
            display.report(snapshot.report, [each[display.colour] for each in snapshot.messages])
            return 1 if snapshot.report["failed"] else 0
        from shaderbuild.builder.session import Session

        with Session(file, arguments.jobs) as session:
            return 0 if session.build(display).ok else 1
