"""Add the `#line`s that lead a compiler's messages to the source."""

from __future__ import annotations

from typing import Final

from shaderbuild import ir
from shaderbuild.lowering import Lines
from shaderbuild.plugin import Source

_GENERATED: Final = '"<generated>"'


def with_line_directives(lines: Lines, sources: list[Source]) -> Lines:
    """A copy with a `#line` wherever a compiler's own count would name the wrong place."""
    result = Lines()
    paths = {source.path: _quoted(source.path) for source in sources}
    file, number, conditionals = _GENERATED, 1, 0
    for index, text in enumerate(lines.texts):
        origin = lines.origins[index]
        # What a skipped branch holds is counted, but its directives are not obeyed.
        if conditionals == 0 and origin >= 0:
            source, offset = ir.locate(sources, origin)
            wanted, line = paths[source.path], source.line_of(offset)
            if wanted != file or line != number:
                result.add(f"#line {line}" if wanted == file else f"#line {line} {wanted}")
                file, number = wanted, line
        elif conditionals == 0 and file != _GENERATED and text[:1].isalpha():
            file, number = _GENERATED, len(result.texts) + 2
            result.add(f"#line {number} {file}")
        conditionals += 1 if text.startswith("#if") else -1 if text == "#endif" else 0
        result.add(text, origin)
        number += 1
    return result


def _quoted(path: str) -> str:
    """A string literal from which no character of the path can escape."""
    parts = []
    for char in path:
        if char in '\\"?':
            parts.append("\\" + char)
        elif char.isprintable():
            parts.append(char)
        else:
            parts.extend([f"\\{byte:03o}" for byte in char.encode("utf-8", "replace")])
    return '"' + "".join(parts) + '"'
