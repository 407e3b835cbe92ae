"""`shaderbuild explain`: why a source would be rebuilt, or why it last was."""

from __future__ import annotations

import argparse
import json

from shaderbuild.builder.cache.history import Explanation
from shaderbuild.builder.config import load_config
from shaderbuild.builder.session import Session
from shaderbuild.cli.building import Display, add_config_flag, count
from shaderbuild.cli.reading import NamedFile
from shaderbuild.errors import UsageError, suggest

_ACTIONS = {
    "cache": "would be taken from the cache",
    "compile": "would be compiled again",
    "translate": "would be translated, and compiled if its code is new",
}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("sources", nargs="*", metavar="SOURCE", help="by default, every one")
    add_config_flag(parser)
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def run(arguments: argparse.Namespace) -> int:
    config = load_config(arguments.config)
    with Display(arguments.json), Session(str(config.path)) as session:
        explanations = session.dry_run()
    names = [NamedFile(config, path).name for path in arguments.sources]
    for name in names:
        if name not in explanations:
            raise UsageError(f"{name} is not a source{suggest(name, explanations)}")
    chosen = {name: explanations[name] for name in names} or explanations
    if arguments.json:
        print(json.dumps(chosen))
        return 0
    for name, explanation in chosen.items():
        verdict, reasons = _told(explanation)
        print(f"{name} {verdict}, because", *reasons, sep="\n  ")
    return 0


def _told(explanation: Explanation) -> tuple[str, list[str]]:
    last = explanation["last"]
    if explanation["action"] != "none" or last is None:
        return _ACTIONS[explanation["action"]], explanation["reasons"]
    work = f"{count(last['translated'], 'translation')} and {count(last['compiled'], 'compile')}"
    state = "still fails" if explanation["fails"] else "is up to date"
    return f"{state}; it was last built with {work}", last["reasons"]
