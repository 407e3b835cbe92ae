"""`shaderbuild cmake`: print the path of the CMake module."""

from __future__ import annotations

import argparse
from pathlib import Path

from shaderbuild import builder


def configure(parser: argparse.ArgumentParser) -> None:
    """It takes no arguments."""


def run(arguments: argparse.Namespace) -> int:
    print(Path(builder.__file__).with_name("Shaderbuild.cmake").as_posix())
    return 0
