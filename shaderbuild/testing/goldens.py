"""Write golden files, but only from a result beyond doubt."""

from __future__ import annotations

from collections.abc import Sequence

from shaderbuild.testing.results import Run
from shaderbuild.testing.scenario import Output, Scenario
from shaderbuild.testing.verdict import agree


def update_goldens(
    scenario: Scenario, runs: Sequence[Run], outputs: dict[str, Output]
) -> list[str]:
    """Write each that is missing, differs or stops short, and renew `outputs`. Gives notes."""
    runs = [run for run in runs if not run.stand_in]
    done = [run for run in runs if run.status == "done"]
    targets = [run for run in done if not run.reference]
    sources = [run for run in done if run.reference] or targets
    broken = any(not run.reference and run.status in ("refused", "crashed") for run in runs)
    notes = []
    for name, golden in scenario.goldens.items():
        output = outputs[name]
        if broken or not targets:
            notes.append(f"{golden.path.name} was not written, because a target did not run")
            continue
        agreed = [one for one in sources if all(agree({name: output}, one, t) for t in targets)]
        if any(each.resource == name for run in done for each in run.undefined_values):
            notes.append(f"{golden.path.name} was not written, because the result is undefined")
        elif not agreed:
            notes.append(f"{golden.path.name} was not written, because the runs do not agree")
        elif not output.complete or output.against_expected(agreed[0].outputs[name]):
            outputs[name] = golden.save(agreed[0].outputs[name])
            unchecked = "" if agreed[0].reference else f" from {agreed[0].title}: no reference ran"
            notes.append(f"wrote {golden.path.name}{unchecked}")
    return notes
