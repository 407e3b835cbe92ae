"""`shaderbuild clean`."""

from __future__ import annotations

import argparse

from shaderbuild.builder.cleaning import clean
from shaderbuild.builder.config import load_config
from shaderbuild.builder.folder import OutputFolder
from shaderbuild.cli.building import Display, add_config_flag, count


def configure(parser: argparse.ArgumentParser) -> None:
    add_config_flag(parser)


def run(arguments: argparse.Namespace) -> int:
    output = load_config(arguments.config).output
    deleted = clean(OutputFolder(str(output)), Display())
    print(f"deleted {count(deleted, 'built file')} from {output}")
    return 0
