"""`shaderbuild watch`."""

from __future__ import annotations

import argparse
import signal
from contextlib import closing, suppress

from shaderbuild.builder.session import Session
from shaderbuild.builder.snapshot import config_file
from shaderbuild.builder.watching import watch
from shaderbuild.cli.building import Display, add_build_flags
from shaderbuild.diagnostics import Diagnostic


def configure(parser: argparse.ArgumentParser) -> None:
    add_build_flags(parser)


def run(arguments: argparse.Namespace) -> int:
    # A shell starts a background job with SIGINT ignored.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.default_int_handler)
    with (
        suppress(KeyboardInterrupt),
        Display(arguments.json) as display,
        Session(config_file(arguments.config), arguments.jobs, eager=True) as session,
        closing(watch(session, display, lambda text: display.say(f"warning: {text}"))) as builds,
    ):
        shown: set[Diagnostic] = set()
        for index, result in enumerate(builds):
            if isinstance(result, Exception):
                display.say(f"error: {result}")
                continue
            # An error stays in view until it is mended. A warning is shown once.
            new = [d for d in result.diagnostics if d.severity == "error" or d not in shown]
            shown = set(result.diagnostics)
            display.report(result.to_json(), [each.render(display.colour) for each in new])
            if index == 0 and not arguments.json:
                display.say("watching for changes; Ctrl-C stops")
    return 0
