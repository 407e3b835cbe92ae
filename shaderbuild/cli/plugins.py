"""`shaderbuild plugins`: what was found, from where, and each target's transforms in order."""

from __future__ import annotations

import argparse
import json
from collections.abc import Iterator
from textwrap import wrap
from typing import Any

from shaderbuild.builder.config import optional_config
from shaderbuild.cli.building import add_config_flag
from shaderbuild.pipeline.discovery import Plugin
from shaderbuild.pipeline.host import Host
from shaderbuild.pipeline.route import Route, known_formats, plan_route, route_options

Json = dict[str, Any]

_KINDS = ("front_ends", "transforms", "back_ends", "compilers", "runners", "exporters", "tools")


def configure(parser: argparse.ArgumentParser) -> None:
    add_config_flag(parser)
    parser.add_argument(
        "-v", "--verbose", action="store_true", help="add the reasons for the order, and options"
    )
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def run(arguments: argparse.Namespace) -> int:
    config = optional_config(arguments.config)
    host = Host(config.plugins if config else ())
    routes = config.routes(host) if config else {}
    routes = routes or {format: plan_route(host, format) for format in known_formats(host)}
    report = {
        "plugins": [_describe_plugin(host, plugin) for plugin in host.plugins],
        "targets": [_describe_target(host, name, route) for name, route in routes.items()],
    }
    if arguments.json:
        print(json.dumps(report))
    else:
        print("\n".join(_lines(report, arguments.verbose)))
    return 0


def _describe_plugin(host: Host, plugin: Plugin) -> Json:
    parts = {
        kind: [name for name, part in getattr(host, kind).items() if host.owner(part) is plugin]
        for kind in _KINDS
    }
    return {
        "name": plugin.name,
        "origin": plugin.origin,
        "version": plugin.version,
        **parts,
        "after_build": plugin in host.after_build_plugins,
    }


def _describe_target(host: Host, name: str, route: Route) -> Json:
    running = {transform.name for transform in route.transforms}
    values = route.options | route.compiler_options
    return {
        "name": name,
        "format": route.format,
        "back_end": route.back_end.name,
        "compiler": route.compiler and route.compiler.name,
        "transforms": [
            {
                "name": transform.name,
                "plugin": host.owner(transform).name,
                "after": {
                    key: why
                    for key, why in {**transform.after, **transform.requires}.items()
                    if key in running
                },
                "before": {key: why for key, why in transform.before.items() if key in running},
            }
            for transform in route.transforms
        ],
        "options": [
            {
                "name": option.name,
                "value": values.get(option.name, option.default),
                "help": option.help,
            }
            for option in route_options(host, route)
        ],
    }


def _lines(report: Json, verbose: bool) -> Iterator[str]:
    yield "Plugins"
    for plugin in report["plugins"]:
        yield f"  {plugin['name']} ({plugin['origin']})"
        for kind in _KINDS:
            if plugin[kind]:
                names = f"{kind.replace('_', ' ')}: {', '.join(plugin[kind])}"
                yield from wrap(names, 100, initial_indent=" " * 4, subsequent_indent=" " * 6)
        if plugin["after_build"]:
            yield "    runs after each build"
    for target in report["targets"]:
        steps = ", then ".join(filter(None, [target["back_end"], target["compiler"]]))
        yield f"\nTarget {target['name']} (format {target['format']}: {steps})"
        for number, transform in enumerate(target["transforms"], 1):
            yield f"  {number:2}. {transform['name']} ({transform['plugin']})"
            for word in ("after", "before") if verbose else ():
                yield from (f"        {word} {key}: {why}" for key, why in transform[word].items())
        if verbose:
            yield "  Options"
            for option in target["options"]:
                value = "" if option["value"] is None else f" = {json.dumps(option['value'])}"
                yield f"    {option['name']}{value}\n        {option['help']}"
