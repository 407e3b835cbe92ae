"""Put a back end's transforms in order, from what each declares."""

from __future__ import annotations

from shaderbuild.errors import PluginError, suggest
from shaderbuild.pipeline.host import Host
from shaderbuild.plugin import BackEnd, Transform


def order_transforms(host: Host, back_end: BackEnd) -> list[Transform]:
    """The transforms that `back_end` lists or that target it.

    They keep the listed order, with the unlisted ones first, except that each waits for those
    that must precede it. A rule about a transform that this back end does not run is ignored.
    """
    known = host.transforms
    for name in back_end.transforms:
        if name not in known:
            raise PluginError(
                f"back end '{back_end.name}' of plugin '{host.owner(back_end).name}' "
                f"lists the unknown transform '{name}'{suggest(name, known)}"
            )
    for transform in known.values():
        _check_names(host, transform)

    guests = [name for name, transform in known.items() if back_end.name in transform.targets]
    waiting: dict[str, dict[str, str]] = {
        name: {} for name in [*sorted(set(guests) - set(back_end.transforms)), *back_end.transforms]
    }
    for name, reasons in waiting.items():
        reasons.update({k: why for k, why in known[name].after.items() if k in waiting})
        for later, why in known[name].before.items():
            if later in waiting:
                waiting[later][name] = why

    ordered = []
    while waiting:
        ready = next((n for n, first in waiting.items() if waiting.keys().isdisjoint(first)), None)
        if ready is None:
            raise PluginError(_describe_cycle(host, waiting))
        ordered.append(known[ready])
        del waiting[ready]
    return ordered


def _check_names(host: Host, transform: Transform) -> None:
    who = f"transform '{transform.name}' of plugin '{host.owner(transform).name}'"
    for word, rules in (("after", transform.after), ("before", transform.before)):
        if not hasattr(rules, "items"):
            raise PluginError(f"{who}: '{word}' must map each transform's name to the reason")
        for name in rules:
            if name not in host.transforms:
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


def _describe_cycle(host: Host, waiting: dict[str, dict[str, str]]) -> str:
    path = [next(iter(waiting))]
    while path.count(path[-1]) == 1:
        path.append(next(name for name in waiting[path[-1]] if name in waiting))
    cycle = path[path.index(path[-1]) :]
    lines = [f"transforms form a cycle: {' -> '.join(reversed(cycle))}"]
    for index, later in enumerate(cycle[:-1]):
        earlier, plugin = cycle[index + 1], host.owner(host.transforms[later]).name
        reason = waiting[later][earlier]
        lines.append(f"  '{later}' (plugin '{plugin}') follows '{earlier}': {reason}")
    return "\n".join(lines)
