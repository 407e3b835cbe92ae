"""A local plugin that hands each build on to a game's asset pipeline.

The exporter lists the artifacts under the names that the game asks for. The hook then says what a
running game has to do about each one that changed.
"""

from pathlib import PurePosixPath

import shaderbuild
from shaderbuild.plugin import Exporter


def asset_name(artifact):
    values = "".join(f"+{name}={value}" for name, value in artifact.variant.items())
    return f"{artifact.target}/{PurePosixPath(artifact.source).stem}.{artifact.entry_point}{values}"


def list_assets(result, options):
    lines = [f"{asset_name(artifact)}\t{artifact.path}\n" for artifact in result.artifacts]
    return {"assets.tsv": "".join(lines).encode()}


@shaderbuild.hookimpl
def shaderbuild_exporters():
    return [Exporter("assets", list_assets)]


@shaderbuild.hookimpl
def shaderbuild_after_build(result):
    for change in result.changes:
        if change.kind == "changed":
            action = "needs new bindings" if change.interface_changed else "can be swapped in"
            print(f"{asset_name(change.artifact)} {action}")
