"""Show verdicts: as lines of text, as JSON, and as the outcomes that other reports take."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median
from typing import Any

from shaderbuild.testing.auto.examining import VERDICTS, Finding
from shaderbuild.testing.auto.subjects import Subject
from shaderbuild.testing.instrumenting.coverage import Coverage
from shaderbuild.testing.instrumenting.hazards import Hazard
from shaderbuild.testing.json_report import report_to_json
from shaderbuild.testing.results import Outcome, Report, Status

_SHOWN_LINES = 6


@dataclass(frozen=True)
class Entry:
    """`saved` is the path of the test file that shows a difference."""

    subject: Subject
    finding: Finding
    saved: str = ""

    @property
    def outcome(self) -> Outcome:
        """What is neither a pass nor a failure is skipped."""
        finding = self.finding
        status: Status = "passed" if finding.verdict == "agrees" else "skipped"
        return Outcome(
            file=self.subject.source,
            name=self.subject.name,
            status="failed" if finding.verdict == "differs" or finding.broken else status,
            message=f"{finding.verdict}: {finding.reason}" if finding.reason else "",
            runs=finding.runs,
            notes=[*finding.notes, *[f"saved as {self.saved}"] * bool(self.saved)],
            seconds=finding.seconds,
        )


def count_verdicts(entries: Sequence[Entry]) -> dict[str, int]:
    verdicts = [entry.finding.verdict for entry in entries]
    return {word: verdicts.count(word) for word in VERDICTS}


def show_coverage(finding: Finding) -> str:
    """One line, or nothing where none was measured."""
    if not (coverage := finding.coverage):
        return ""
    statements, branches = coverage.statements, coverage.branches
    text = f"coverage: {coverage.reached(statements)} of {len(statements)} statements"
    text += f" and {coverage.reached(branches)} of {len(branches)} branches" * bool(branches)
    text += f", in {finding.trials} trial{'s' * (finding.trials != 1)}"
    if (lines := coverage.unreached_lines) and finding.verdict != "differs":
        own = [str(e.number if e.path == lines[0].path else e) for e in lines[1:_SHOWN_LINES]]
        more = len(lines) - _SHOWN_LINES
        text += f"; not reached: {', '.join([str(lines[0]), *own])}" + f" and {more} more" * (
            more > 0
        )
    return text


def show_median_coverage(entries: Sequence[Entry]) -> str:
    shares = [
        coverage.reached(coverage.statements) / len(coverage.statements)
        for entry in entries
        if (coverage := entry.finding.coverage) and coverage.statements
    ]
    # Rounding up would call a shader covered that is not.
    return f"median coverage: {int(100 * median(shares))}% of statements" if shares else ""


def verdicts_to_json(entries: Sequence[Entry], report: Report, seed: int) -> dict[str, Any]:
    """A test run's JSON, with more keys. `report` has the entries' outcomes."""
    whole = report_to_json(report)
    for test, entry in zip(whole["tests"], entries, strict=True):
        subject = entry.subject
        test |= {
            "entry_point": subject.entry_point,
            "stage": subject.stage,
            "variant": subject.variant.values,
            "verdict": entry.finding.verdict,
            "reason": entry.finding.reason,
            "saved": entry.saved or None,
            "trials": entry.finding.trials,
            "coverage": _coverage_to_json(entry.finding.coverage),
            "undefined": [_hazard_to_json(each) for each in entry.finding.undefined],
        }
    return {**count_verdicts(entries), "seed": seed, **whole}


def _coverage_to_json(coverage: Coverage | None) -> dict[str, Any] | None:
    if coverage is None:
        return None
    sites = {"statements": coverage.statements, "branches": coverage.branches}
    counts = {
        name: {"reached": coverage.reached(each), "total": len(each)}
        for name, each in sites.items()
    }
    lines = [{"path": each.path, "line": each.number} for each in coverage.unreached_lines]
    return {**counts, "unreached": lines}


def _hazard_to_json(hazard: Hazard) -> dict[str, Any]:
    path, line = hazard.line or (None, None)
    return {"what": hazard.what, "path": path, "line": line}
