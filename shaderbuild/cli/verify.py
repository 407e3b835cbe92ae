"""`shaderbuild verify`."""

from __future__ import annotations

import argparse

from shaderbuild.builder.cache.verifying import discard_damage
from shaderbuild.builder.config import load_config
from shaderbuild.builder.session import Session
from shaderbuild.cli.building import Display, add_build_flags


def configure(parser: argparse.ArgumentParser) -> None:
    add_build_flags(parser)


def run(arguments: argparse.Namespace) -> int:
    config = load_config(arguments.config)
    with Display(arguments.json) as display, Session(str(config.path), arguments.jobs) as session:
        faults = discard_damage(config, display)
        for path, fault in faults.items():
            display.say(f"{path} is {fault}")
        if not faults:
            display.say("no stored file is damaged")
        display.extra = {"faults": faults}
        return 0 if session.build(display).ok else 1
