"""Give an entry point its verdict.

Each trial runs one style of input, twice. The first difference that the shader's own freedom does
not explain decides. So does a run that cannot be trusted: one that does not end, or that differs
from itself. A trial that shows nothing either way leads on to the next.
"""

from __future__ import annotations

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

import numpy as np

from shaderbuild.errors import ShaderError, UsageError
from shaderbuild.testing.auto.drafts import Draft, draft_test
from shaderbuild.testing.auto.fields import Numbers
from shaderbuild.testing.auto.plausible import STYLES, Chooser, Style
from shaderbuild.testing.auto.readings import Readings
from shaderbuild.testing.auto.subjects import Subject
from shaderbuild.testing.reading.tables import Folder, Table
from shaderbuild.testing.reading.tests import prepare_test
from shaderbuild.testing.results import Run
from shaderbuild.testing.scenario import Scenario
from shaderbuild.testing.session import Session
from shaderbuild.testing.specs import Preparation
from shaderbuild.testing.verdict import agree, judge

Word = Literal["agrees", "differs", "inconclusive", "unsupported"]
VERDICTS: tuple[Word, ...] = ("agrees", "differs", "inconclusive", "unsupported")

_ENOUGH = 2
"""So many trials that agree, and that wrote more than zeros and ones, end the search."""
_CHANCE = 1000
"""A nudge explains a gap of up to so many times its own effect, which for a hash is random."""
_GUARDS = "bounds_checks"
_NOTHING = "it wrote nothing"
_NO_NUMBERS = "most of what it wrote is infinite or NaN"


@dataclass(frozen=True)
class Finding:
    """`broken` says that the shader would not build. A difference has the `draft` that shows it."""

    verdict: Word
    reason: str = ""
    runs: Sequence[Run] = ()
    notes: Sequence[str] = ()
    broken: bool = False
    draft: Draft | None = None
    seconds: float = 0.0


@dataclass(frozen=True)
class _Trial:
    """A `final` one needs no other. A `telling` one agreed on values that were worth comparing."""

    finding: Finding
    final: bool = False
    telling: bool = False


class Examiner:
    """Sources' paths start at `home`. The stages that it supplies are written to `scratch`."""

    def __init__(self, session: Session, home: Path, scratch: Path, seed: int) -> None:
        self._session, self._home, self._seed = session, home, seed
        self._partner = scratch / "partner.wgsl"

    def examine(self, subject: Subject) -> Finding:
        started = time.perf_counter()
        try:
            finding = self._search(subject)
        except ShaderError as error:
            finding = Finding("unsupported", str(error), broken=True)
        except UsageError as error:
            finding = Finding("unsupported", str(error))
        # A long run would hold the bytes of every output.
        runs = [replace(run, outputs={}) for run in finding.runs]
        return replace(finding, runs=runs, seconds=time.perf_counter() - started)

    def _search(self, subject: Subject) -> Finding:
        if subject.problem:
            return Finding("unsupported", subject.problem, broken=True)
        trials: list[_Trial] = []
        for style in STYLES:
            if style.points and subject.stage != "vertex":
                continue
            trials.append(self._try(subject, style))
            if trials[-1].final:
                return trials[-1].finding
            if sum(trial.telling for trial in trials) == _ENOUGH:
                break
        findings = [trial.finding for trial in sorted(trials, key=lambda each: not each.telling)]
        doubts = dict.fromkeys(each.reason for each in findings if each.verdict != "agrees")
        for finding in findings:
            if finding.verdict == "agrees":
                excused = [each for each in doubts if each not in (_NOTHING, _NO_NUMBERS)]
                notes = [f"with other inputs, {each}" for each in excused]
                if not any(trial.telling for trial in trials):
                    notes.append("it wrote only zeros and ones, so this shows little")
                return replace(finding, notes=[*finding.notes, *notes])
        return Finding("inconclusive", f"in {len(trials)} trials, {', or '.join(doubts)}")

    def _try(self, subject: Subject, style: Style) -> _Trial:
        draft = draft_test(subject, Chooser(self._seed, style))
        if not draft.has_outputs:
            return _Trial(Finding("inconclusive", "it has nothing that it could write"), final=True)
        scenario = self._prepare(draft)
        runs = self._session.execute(scenario)
        if obstacle := _obstacle(runs):
            return _Trial(obstacle, final=True)
        readings = Readings(draft, scenario)
        done = [run for run in runs if run.status == "done"]
        written = np.concatenate([readings.written(run.outputs) for run in done])
        if not written.size:
            return _Trial(Finding("inconclusive", _NOTHING))
        for run, again in zip(runs, self._session.execute(scenario), strict=True):
            if run.status != "done":
                continue
            if again.status != "done":
                reason = f"{run.title}, when repeated: {again.message}"
                return _Trial(Finding("inconclusive", reason), final=True)
            if agree(scenario.outputs, run, again):
                continue
            # A reference that is known to leave memory unset may be unsteady by its own fault.
            if run.caveats and any(each.reference and not each.caveats for each in done):
                runs = [each for each in runs if each is not run]
                continue
            reason = f"{run.title} differs from itself when repeated"
            return _Trial(Finding("inconclusive", reason), final=True)

        verdict = judge(scenario.outputs, runs)
        notes = [*verdict.notes, *draft.remarks]
        if verdict.status == "failed":
            if excuse := self._excuse(subject, style, scenario, readings, verdict.runs):
                return _Trial(Finding("inconclusive", excuse))
            return _Trial(Finding("differs", "", verdict.runs, notes, draft=draft), final=True)
        finite = written[np.isfinite(written)]
        if 2 * finite.size < written.size:
            return _Trial(Finding("inconclusive", _NO_NUMBERS))
        telling = bool(((finite != 0) & (finite != 1)).any())
        return _Trial(Finding("agrees", "", verdict.runs, notes), telling=telling)

    def _prepare(self, draft: Draft) -> Scenario:
        self._partner.write_text(draft.partner, encoding="utf-8")
        keys = Table(draft.with_partner_at(self._partner.as_posix()))
        preparation = Preparation(self._session.workshop)
        return prepare_test(keys, Folder(self._home, self._home, preparation.files), preparation)

    def _excuse(
        self,
        subject: Subject,
        style: Style,
        scenario: Scenario,
        readings: Readings,
        runs: Sequence[Run],
    ) -> str:
        """Why the language allows every value that differs to do so, or nothing."""
        done = {run.title: run for run in runs if run.status == "done"}
        references = [run for run in done.values() if run.reference]
        culprits = [run for run in done.values() if run.mismatches and not run.reference]

        def movement(other: Scenario, watched: Sequence[Run]) -> Numbers:
            """How far each value of the `watched` runs moves in another scenario."""
            titles = {run.title for run in watched}
            again = [run for run in self._session.execute(other) if run.status == "done"]
            moves = [
                readings.gaps(done[run.title].outputs, run.outputs)
                for run in again
                if run.title in titles
            ]
            furthest: Numbers = np.max([np.zeros_like(gaps), *moves], axis=0)
            return furthest

        gaps = np.max(
            [
                np.min([readings.gaps(each.outputs, run.outputs) for each in references], axis=0)
                for run in culprits
            ],
            axis=0,
        )
        if not gaps.any():
            return "the references differ from each other" if len(references) > 1 else ""
        for run in references:
            gaps[~np.isfinite(readings.values(run.outputs))] = 0
        if not gaps.any():
            return "it differs only where a reference gives an infinity or a NaN"
        for nudge in (1, -1):
            nudged = self._prepare(draft_test(subject, Chooser(self._seed, style, nudge)))
            gaps[gaps <= _CHANCE * movement(nudged, references)] = 0
            if not gaps.any():
                return "it differs only where a rounding error in the inputs changes the result too"
        if any(_GUARDS in way.route.options for way in self._session.workshop.ways({})):
            gaps[movement(replace(scenario, options={_GUARDS: False}), culprits) > 0] = 0
        return "" if gaps.any() else "it differs only where the inputs lead out of bounds"


def _obstacle(runs: Sequence[Run]) -> Finding | None:
    """What keeps these runs from being compared."""
    targets = [run for run in runs if not run.reference]
    references = [run for run in runs if run.reference]
    for run in targets:
        if run.status == "refused":
            return Finding("unsupported", f"{run.title} was refused: {run.message}", broken=True)
    for side in (targets, references):
        crashed = any(run.status == "crashed" for run in side)
        finished = any(run.status == "done" for run in side)
        if crashed and (side is targets or not finished):
            reasons = [f"{run.title}: {run.message}" for run in runs if run.status == "crashed"]
            return Finding("inconclusive", "\n".join(reasons))
        if not finished:
            reasons = [f"{run.title}: {run.message}" for run in side]
            return Finding("unsupported", "\n".join(reasons) or "no reference runs its language")
    return None
