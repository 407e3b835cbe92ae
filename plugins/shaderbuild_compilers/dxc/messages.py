"""What DXC prints, as messages about lines of the code."""

from __future__ import annotations

import re

from shaderbuild.plugin import CompilerMessage
from shaderbuild_compilers.dxc.source import SOURCE_NAME

_MESSAGE = re.compile(
    r"(?:(?P<file>[^\s:][^:]*):(?P<line>\d+):(?:(?P<column>\d+):)? |Function: \S+: |dxc failed : )?"
    r"(?:fatal )?(?P<severity>error|warning|note): (?P<text>.*)"
)
_CARET = re.compile(r"[ ~]*\^[ ~]*")
# The hash is filled in afterwards, which is all that these ask for.
_UNSIGNED = re.compile(r"DXIL(\.dll| signing library).* not found")
_NOISE = re.compile(r"\d+ (warning|error)s? .*generated\.|Validation failed\.")


def parse_messages(log: str, code: str, failed: bool) -> list[CompilerMessage]:
    """The messages of `log`. When DXC `failed`, at least one is an error."""
    rows = log.splitlines()
    messages: list[CompilerMessage] = []
    loose: list[str] = []
    for index, row in enumerate(rows):
        is_excerpt = index + 1 < len(rows) and _CARET.fullmatch(rows[index + 1])
        if is_excerpt or not row.strip() or _CARET.fullmatch(row):
            continue
        if _UNSIGNED.search(row) or _NOISE.fullmatch(row):
            continue
        if match := _MESSAGE.fullmatch(row):
            messages.append(_message(match, code))
        elif not row[0].isspace():
            loose.append(row.strip())
    if failed and not any(message.severity == "error" for message in messages):
        messages.append(CompilerMessage("error", " ".join(loose) or "failed, and gave no reason"))
    return list(dict.fromkeys(messages))


def _message(match: re.Match[str], code: str) -> CompilerMessage:
    text = match["text"].strip()
    if match["file"] != SOURCE_NAME:
        return CompilerMessage(match["severity"], text)
    line, column = int(match["line"]), int(match["column"] or 0)
    if column and not code.isascii():
        # DXC counts bytes.
        row = "".join(code.split("\n")[line - 1 : line])
        column = len(row.encode("utf-8", "replace")[: column - 1].decode("utf-8", "ignore")) + 1
    return CompilerMessage(match["severity"], text, line, column)
