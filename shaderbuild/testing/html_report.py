"""A report as one HTML page, which needs no other file and runs no script."""

from __future__ import annotations

import base64
from collections.abc import Iterator, Mapping
from html import escape
from pathlib import Path

from shaderbuild.testing.previews import preview
from shaderbuild.testing.results import FAULTY, STATED, Mismatch, Outcome, Report, Run
from shaderbuild.testing.terminal import show_extent, show_not_run, show_number

_ORDER = ("invalid", "failed", "known", "skipped", "passed")
_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"


def report_to_html(report: Report) -> str:
    """What went wrong comes first, and is open."""
    style = Path(__file__).with_name("report.css").read_text(encoding="utf-8")
    counts = {status: count for status, count in report.counts.items() if count}
    summary = ", ".join(f"{count} {status}" for status, count in counts.items())
    facts = {"device": str(report.device), **report.versions}
    outcomes = sorted(report.outcomes, key=lambda each: (_ORDER.index(each.status), not each.notes))
    lines = [
        '<!DOCTYPE html>\n<html lang="en">\n<meta charset="utf-8">',
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>shaderbuild: {summary}</title>\n<style>\n{style}</style>",
        "<header><h1>Shader tests</h1>",
        *(
            f'<span class="badge {status}">{count} {status}</span>'
            for status, count in counts.items()
        ),
        "</header>\n<dl>",
        *(f"<dt>{escape(name)}</dt><dd>{escape(value)}</dd>" for name, value in facts.items()),
        "</dl>\n<main>",
        *(f'<p class="note">{escape(line)}</p>' for line in show_not_run(report)),
        *(line for outcome in outcomes for line in _outcome(outcome)),
        "</main>\n</html>\n",
    ]
    return "\n".join(lines)


def _outcome(outcome: Outcome) -> Iterator[str]:
    wrong = outcome.status in FAULTY
    yield f'<details class="test"{" open" * wrong}><summary>'
    yield f'<span class="badge {outcome.status}">{outcome.status}</span>'
    yield f"<strong>{escape(outcome.name or outcome.file)}</strong>"
    yield f'<span class="file">{escape(outcome.file if outcome.name else "")}</span>'
    yield f"{'<em>see the note</em>' * bool(outcome.notes and not wrong)}</summary>"
    if outcome.runs:
        yield '<p class="runs">'
        for run in outcome.runs:
            yield f'<span>{escape(run.title)}: <b class="{run.result}">{run.result}</b></span>'
        yield "</p>"
    if outcome.message:
        yield f'<pre class="message">{escape(outcome.message)}</pre>'
    yield from (f'<p class="note">{escape(note)}</p>' for note in outcome.notes)
    # Runs that went wrong in the same way are shown once.
    groups: dict[tuple[str, str], list[Run]] = {}
    for run in outcome.runs:
        if run.result != "agrees":
            groups.setdefault((run.message, repr(run.mismatches)), []).append(run)
    for runs in groups.values():
        titles = escape("; ".join(run.title for run in runs))
        if runs[0].status != "done":
            yield f"<h2>{titles}: {runs[0].status}</h2>"
            yield f'<pre class="message">{escape(runs[0].message)}</pre>'
        for mismatch in runs[0].mismatches:
            problem = f"differs from {mismatch.against} in {show_extent(mismatch)}"
            yield f"<h2>{titles} {escape(problem)}</h2>"
            yield from _mismatch(mismatch)
    yield from _code(outcome, wrong)
    yield "</details>"


def _mismatch(mismatch: Mismatch) -> Iterator[str]:
    expected = "expected" if mismatch.against == STATED else escape(mismatch.against)
    yield '<div class="mismatch">'
    if mismatch.images:
        shown = preview(*mismatch.images)
        scale = f", from {shown.low:g} to {shown.high:g}" * ((shown.low, shown.high) != (0, 1))
        for caption, png in (
            (expected + scale, shown.expected),
            ("actual", shown.actual),
            (f"difference, up to {shown.largest:.3g}", shown.difference),
        ):
            source = f"data:image/png;base64,{base64.b64encode(png).decode()}"
            yield f'<figure><img alt="{caption}" src="{source}">'
            yield f"<figcaption>{caption}</figcaption></figure>"
    yield f"<table><tr><th>field</th><th>{expected}</th><th>actual</th></tr>"
    for each in mismatch.first:
        numbers = (show_number(value, each.scalar) for value in (each.expected, each.actual))
        yield f"<tr>{''.join(f'<td>{escape(cell)}</td>' for cell in (each.field, *numbers))}</tr>"
    yield "</table></div>"


def _code(outcome: Outcome, is_open: bool) -> Iterator[str]:
    """The source beside each different text that ran in its place."""
    source = next((run for run in outcome.runs if run.reference), None)
    shown: list[Mapping[str, str]] = []
    for run in sorted(outcome.runs, key=lambda run: run.result == "agrees"):
        if run.reference or not run.code or run.code in shown:
            continue
        yield f'<details class="code"{" open" * (is_open and not shown)}>'
        yield f"<summary>The source beside {escape(run.title)}</summary><div>"
        for code in (source.code, run.code) if source else (run.code,):
            yield "<section>"
            for title, text in code.items():
                lines = "".join(f"<span>{escape(line)}</span>\n" for line in text.splitlines())
                yield f"<h3>{escape(title)}</h3><pre>{lines}</pre>"
            yield "</section>"
        yield "</div></details>"
        shown.append(run.code)
