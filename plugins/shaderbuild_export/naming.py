"""Give a shader's names to a host language."""

from __future__ import annotations

from collections.abc import Iterable, Set

from shaderbuild import ir


def host_names(
    hints: Iterable[str], keywords: Set[str], prefixes: tuple[str, ...] = ()
) -> list[str]:
    """A distinct name for each. Those that the language allows choose first, and so stay."""
    given = list(hints)
    is_changed = [ir.Namer(keywords, prefixes).fresh(hint) != hint for hint in given]
    namer = ir.Namer(keywords, prefixes)
    order = sorted(range(len(given)), key=is_changed.__getitem__)
    names = {index: namer.fresh(given[index]) for index in order}
    return [names[index] for index in range(len(given))]
