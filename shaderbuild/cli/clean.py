"""`shaderbuild clean`."""

from __future__ import annotations

import argparse

from shaderbuild.builder.config import load_config
from shaderbuild.builder.output.cleaning import clean
from shaderbuild.cli.building import Display, add_config_flag, count


def configure(parser: argparse.ArgumentParser) -> None:
    add_config_flag(parser)


def run(arguments: argparse.Namespace) -> int:
    config = load_config(arguments.config)
    deleted = clean(config, Display())
    print(f"deleted {count(deleted, 'built file')} from {config.output}")
    return 0
