"""Check a back end's list of transforms, and fit in those that target it."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise

from shaderbuild.errors import PluginError, suggest
from shaderbuild.pipeline.host import Host
from shaderbuild.plugin import BackEnd, Transform

_Waiting = dict[int, dict[int, str]]
"""By each transform's index, those that must precede it, and why."""


def order_transforms(host: Host, back_end: BackEnd) -> list[Transform]:
    """Those that `back_end` lists, in its order. Each guest goes as early as its rules allow."""
    who = f"back end '{back_end.name}' of plugin '{host.owner(back_end).name}'"
    listed: dict[int, Transform] = {}
    for name in back_end.transforms:
        if not (found := host.transforms_named(name, back_end)):
            hint = suggest(name, host.transforms)
            raise PluginError(f"{who} lists the unknown transform '{name}'{hint}")
        listed[id(found[0])] = found[0]
    for transform in host.transforms.values():
        _check_names(host, transform)
    guests = [each for each in host.transforms.values() if back_end.name in each.targets]
    guests = sorted((each for each in guests if id(each) not in listed), key=lambda e: e.name)
    running = [*guests, *listed.values()]
    waiting: _Waiting = {index: {} for index in range(len(running))}
    for earlier, later, reason in _rules(host, running, who):
        if len(guests) <= later < earlier:
            first, second = running[later].name, running[earlier].name
            raise PluginError(f"{who} lists '{first}' ahead of '{second}', but {reason}")
        waiting[later][earlier] = reason

    ordered = []
    while waiting:
        ready = next((n for n, first in waiting.items() if waiting.keys().isdisjoint(first)), None)
        if ready is None:
            raise PluginError(_describe_cycle(host, running, waiting))
        ordered.append(running[ready])
        del waiting[ready]
    return ordered


def _rules(host: Host, running: list[Transform], who: str) -> Iterator[tuple[int, int, str]]:
    """The indices of an earlier and a later transform, and the reason."""
    indices = {id(each): index for index, each in enumerate(running)}

    def named(name: str, asker: Transform) -> list[int]:
        return [indices[id(e)] for e in host.transforms_named(name, asker) if id(e) in indices]

    for index, each in enumerate(running):
        for name, reason in each.requires.items():
            if not named(name, each):
                raise PluginError(f"{who} lacks '{name}', which '{each.name}' requires: {reason}")
        for name, reason in {**each.after, **each.requires}.items():
            yield from ((other, index, reason) for other in named(name, each))
        for name, reason in each.before.items():
            yield from ((index, other, reason) for other in named(name, each))


def _check_names(host: Host, transform: Transform) -> None:
    who = f"transform '{transform.name}' of plugin '{host.owner(transform).name}'"
    for field, word in (("after", "after"), ("before", "before"), ("requires", "after")):
        rules = getattr(transform, field)
        if not hasattr(rules, "items"):
            raise PluginError(f"{who}: '{field}' must map each transform's name to the reason")
        for name in rules:
            if not host.transforms_named(name):
                hint = suggest(name, host.transforms)
                raise PluginError(f"{who} must run {word} the unknown transform '{name}'{hint}")
    if isinstance(transform.targets, str):
        raise PluginError(f"{who}: 'targets' must be a list, as in ['{transform.targets}']")
    for name in transform.targets:
        if name not in host.back_ends:
            hint = suggest(name, host.back_ends)
            if made_from := [c.language for c in host.compilers.values() if c.format == name]:
                hint = f"; that format is compiled from {' or '.join(sorted(set(made_from)))}"
            raise PluginError(f"{who} targets the unknown back end '{name}'{hint}")


def _describe_cycle(host: Host, running: list[Transform], waiting: _Waiting) -> str:
    path = [next(iter(waiting))]
    while path.count(path[-1]) == 1:
        path.append(next(index for index in waiting[path[-1]] if index in waiting))
    cycle = path[path.index(path[-1]) :]
    lines = [f"transforms form a cycle: {' -> '.join(running[n].name for n in reversed(cycle))}"]
    for later, earlier in pairwise(cycle):
        name, plugin = running[later].name, host.owner(running[later]).name
        reason = waiting[later][earlier]
        lines.append(f"  '{name}' (plugin '{plugin}') follows '{running[earlier].name}': {reason}")
    return "\n".join(lines)
