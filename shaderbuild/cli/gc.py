"""`shaderbuild gc`."""

from __future__ import annotations

import argparse
import json
import math
import re
from dataclasses import asdict
from functools import partial

from shaderbuild.builder.cache.trimming import trim
from shaderbuild.builder.config import load_config
from shaderbuild.builder.output.folder import OutputFolder
from shaderbuild.cli.building import Display, add_config_flag, count

_SIZES = {"": 1, "b": 1} | {
    prefix + tail: 1024**power for power, prefix in enumerate("kmgt", 1) for tail in ("", "b", "ib")
}
_AGES = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 604800}


def configure(parser: argparse.ArgumentParser) -> None:
    add_config_flag(parser)
    add = parser.add_argument
    size, age = partial(_quantity, _SIZES, "500M or 2G"), partial(_quantity, _AGES, "12h or 7d")
    add("--max-size", type=size, metavar="SIZE", help="keep unused files within this, as 500M")
    add("--max-age", type=age, metavar="AGE", help="keep files that were in use this lately, as 7d")
    add("--json", action="store_true", help="print one JSON object")


def run(arguments: argparse.Namespace) -> int:
    limits = [arguments.max_size, arguments.max_age]
    size, age = (math.inf if limit is None else limit for limit in limits)
    folder = OutputFolder(str(load_config(arguments.config).output))
    done = trim(folder, Display(), 0 if limits == [None, None] else size, age)
    if arguments.json:
        print(json.dumps(asdict(done)))
    else:
        deleted = f"{count(done.deleted, 'file')} ({done.freed / 2**20:,.1f} MiB)"
        print(f"deleted {deleted}; kept {count(done.kept, 'file')} ({done.size / 2**20:,.1f} MiB)")
    return 0


def _quantity(units: dict[str, int], examples: str, text: str) -> float:
    match = re.fullmatch(r"([0-9]+(?:\.[0-9]+)?) ?([a-z]*)", text.lower())
    if not match or (match[2] not in units and text != "0"):
        raise argparse.ArgumentTypeError(f"expected a value such as {examples}, not '{text}'")
    return float(match[1]) * units.get(match[2], 0)
