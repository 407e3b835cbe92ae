"""`shaderbuild watch`."""

from __future__ import annotations

import argparse
import signal
import sys
import time
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from functools import partial
from typing import Any

from shaderbuild.builder.session import Session
from shaderbuild.builder.tracking.snapshot import config_file
from shaderbuild.builder.watch.loop import watch
from shaderbuild.cli.building import Display, add_build_flags


class _WatchDisplay(Display):
    """Also gives the seconds that each build took."""

    def began(self) -> None:
        self._start = time.perf_counter()

    def report(self, report: dict[str, Any], messages: Iterable[str]) -> None:
        super().report(report | {"seconds": round(time.perf_counter() - self._start, 4)}, messages)


def configure(parser: argparse.ArgumentParser) -> None:
    add_build_flags(parser)
    parser.add_argument(
        "--serve",
        nargs="?",
        const="7780",
        type=_address,
        metavar="[HOST:]PORT",
        help="stream changes and artifacts to a running game (127.0.0.1:7780)",
    )
    parser.add_argument("--test", action="store_true", help="run the tests that a change touches")
    parser.add_argument("--device", default="", help="for --test: its number, or part of its name")


def _address(text: str) -> tuple[str, int]:
    host, _, port = text.rpartition(":")
    if not (port.isdecimal() and int(port) < 65536):
        raise argparse.ArgumentTypeError(f"expected PORT or HOST:PORT, not '{text}'")
    return host.strip("[]") or "127.0.0.1", int(port)


def run(arguments: argparse.Namespace) -> int:
    # A shell starts a background job with SIGINT ignored.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.default_int_handler)
    stdout = sys.stdout
    with (
        suppress(KeyboardInterrupt),
        _WatchDisplay(arguments.json) as display,
        Session(config_file(arguments.config), arguments.jobs, eager=True) as session,
        ExitStack() as stack,
    ):
        if not arguments.json:
            display.say("watching for changes; Ctrl-C stops")
        if arguments.serve:
            from shaderbuild.builder.watch.server import Server

            server = stack.enter_context(Server(*arguments.serve))
            display.say(f"serving on {server.url}")
            display.extra = {"url": server.url}
            display.listeners.append(server.publish)
        idle = None
        if arguments.test:
            from shaderbuild.cli.testing import require_packages

            require_packages()
            from shaderbuild.cli.watch_tests import WatchedTests

            tests = WatchedTests(arguments.device, display, stdout, arguments.json)
            stack.callback(tests.close)
            idle = partial(tests.run, session)
        watch(session, display, idle)
    return 0
