"""Drop the directives that wgpu refuses although it has what they ask for.

It runs subgroup operations without `enable subgroups`, and knows few of the names that `requires`
takes. Neither directive changes what a valid shader means. Lines and columns stay as they were.
"""

from __future__ import annotations

import re

_DIRECTIVE = re.compile(
    r"(?:^|(?<=;)|(?<=\*/))[ \t]*(enable|requires)\s+(\w+(?:\s*,\s*\w+)*)[\s,]*;", re.MULTILINE
)


def without_refused_directives(source: str) -> str:
    def rewrite(directive: re.Match[str]) -> str:
        names = re.findall(r"\w+", directive[2])
        if directive[1] == "requires" or set(names) == {"subgroups"}:
            return _blank(directive)
        return re.sub(r"\bsubgroups\b\s*,?", _blank, directive[0])

    return _DIRECTIVE.sub(rewrite, source)


def _blank(match: re.Match[str]) -> str:
    return re.sub(r"\S", " ", match[0])
