"""Show verdicts: as lines of text, as JSON, and as the outcomes that other reports take."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from shaderbuild.testing.auto.subjects import Subject
from shaderbuild.testing.auto.trials import VERDICTS, Finding
from shaderbuild.testing.json_report import report_to_json
from shaderbuild.testing.results import Outcome, Report, Status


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
        }
    return {**count_verdicts(entries), "seed": seed, **whole}
