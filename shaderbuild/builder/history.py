"""What each source was last built from, and so why it was or would be built again.

Nothing here decides what is rebuilt: the cache's keys do.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import TypedDict

from shaderbuild.builder.folder import OutputError, OutputFolder, read_record
from shaderbuild.builder.observed import UNREADABLE
from shaderbuild.builder.outcome import Outcome
from shaderbuild.builder.project import Project
from shaderbuild.builder.recipes import Ingredients
from shaderbuild.builder.store import key_of, touch_entry
from shaderbuild.builder.variants import spelling
from shaderbuild.errors import UsageError

_FORMAT = 1


class Rebuild(TypedDict):
    reasons: list[str]
    translated: int
    compiled: int


class Explanation(TypedDict):
    """`reasons` are why a build now would differ from the last. `action` is what it would take.

    That is "none", "cache", "compile" or "translate". `last` is the latest time that it differed.
    It `fails` if the cache already holds an error for it.
    """

    action: str
    reasons: list[str]
    last: Rebuild | None
    fails: bool


class _Record(TypedDict):
    reads: dict[str, str]
    reader: str
    variants: str
    repeatable: bool
    keys: list[str]
    last: Rebuild


class _History:
    """`digest` gives a file's digest as it is now, by its name."""

    def __init__(self, project: Project, digest: Callable[[str], str]) -> None:
        self._toolchain = project.toolchain
        self._digest = digest
        targets, self.records = _load(project.folder)
        self.targets = {r.target.name: r.code | r.binary for r in project.toolchain.recipes}
        self._target_changes = list(_target_changes(targets, self.targets))

    def making(self, outcome: Outcome) -> tuple[str, str]:
        """Stand for a source's front end and libraries, and for its variants."""
        reader, source = "", outcome.source
        with suppress(UsageError):
            reader = self._toolchain.reader_key(source.name)
        return reader, key_of([each.key for each in source.variants]) if source.tables else ""

    def reasons(self, outcome: Outcome, takes_work: bool) -> list[str]:
        name = outcome.source.name
        if (old := self.records.get(name)) is None:
            return ["it is new"]
        reasons = []
        for path, before in old["reads"].items():
            if (now := self._digest(path)) != before:
                verb = {now: "is gone", before: "appeared"}.get(UNREADABLE, "changed")
                reasons.append(f"{'the source' if path == name else path} {verb}")
        reader, variants = self.making(outcome)
        if reader != old["reader"]:
            reasons.append(
                "its front end, its source options, the root or a library's folder changed"
            )
        if variants != old["variants"]:
            reasons.append("its variants changed")
        reasons += self._target_changes
        if takes_work and not old["repeatable"]:
            reasons.append("its failure is of a kind that is tried again")
        return reasons or (["a stored file is missing or damaged"] if takes_work else [])


def record_history(
    project: Project, outcomes: list[Outcome], fresh: list[Outcome], digest: Callable[[str], str]
) -> None:
    """`fresh` are those of `outcomes` that this build made. A history is not worth an error."""
    history = _History(project, digest)
    old = history.records
    records = {o.source.name: old[o.source.name] for o in outcomes if o.source.name in old}
    for outcome in {*fresh, *(each for each in outcomes if each.source.name not in old)}:
        name = outcome.source.name
        reasons = history.reasons(outcome, bool(outcome.translated or outcome.compiled))
        rebuild = Rebuild(reasons=reasons, translated=outcome.translated, compiled=outcome.compiled)
        reader, variants = history.making(outcome)
        records[name] = _Record(
            reads=outcome.reads,
            reader=reader,
            variants=variants,
            repeatable=outcome.repeatable,
            keys=sorted(outcome.keys),
            last=rebuild if reasons else old[name]["last"],
        )
    for key in _keys(old) - _keys(records):  # For `gc`, an entry ages from when it left use.
        touch_entry(project.folder, key)
    with suppress(OutputError):
        project.folder.write_record(project.folder.history, [_FORMAT, history.targets, records])


def explain(
    project: Project, planned: list[Outcome], digest: Callable[[str], str]
) -> dict[str, Explanation]:
    """`planned` are outcomes whose jobs have not run."""
    history = _History(project, digest)
    explanations = {}
    for outcome in planned:
        reasons = history.reasons(outcome, outcome.has_work)
        action = "cache" if reasons else "none"
        if outcome.needs_translation or outcome.is_misplaced:
            action = "translate"
        elif outcome.unfinished:
            action = "compile"
        old = history.records.get(outcome.source.name)
        last = old["last"] if old else None
        explanations[outcome.source.name] = Explanation(
            action=action, reasons=reasons, last=last, fails=outcome.failed
        )
    return explanations


def keys_in_use(folder: OutputFolder) -> set[str]:
    """The cache entries behind the last build."""
    return _keys(_load(folder)[1])


def _keys(records: dict[str, _Record]) -> set[str]:
    return set[str]().union(*(record["keys"] for record in records.values()))


def _load(folder: OutputFolder) -> tuple[dict[str, Ingredients], dict[str, _Record]]:
    data = read_record(folder.history)
    return (data[1], data[2]) if isinstance(data, list) and data[0] == _FORMAT else ({}, {})


def _target_changes(old: dict[str, Ingredients], new: dict[str, Ingredients]) -> Iterator[str]:
    for name, ingredients in new.items():
        if name not in old:
            yield f"target '{name}' is new"
            continue
        for part in dict.fromkeys([*ingredients, *old[name]]):
            before, now = (spelling(each.get(part)) for each in (old[name], ingredients))
            if before == now:
                continue
            if not part.startswith("option"):
                yield f"target '{name}': {part} changed"
            elif part in ingredients and part in old[name]:
                yield f"target '{name}': {part} changed from {before} to {now}"
