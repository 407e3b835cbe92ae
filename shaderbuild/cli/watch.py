"""`shaderbuild watch`."""

from __future__ import annotations

import argparse
import signal
from contextlib import suppress

from shaderbuild.builder.session import Session
from shaderbuild.builder.snapshot import config_file
from shaderbuild.builder.watching import watch
from shaderbuild.cli.building import Display, add_build_flags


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
    ):
        if not arguments.json:
            display.say("watching for changes; Ctrl-C stops")
        watch(session, display)
    return 0
