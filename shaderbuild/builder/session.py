"""A builder that remembers: `build` uses one once, and `watch` for as long as it runs."""

from __future__ import annotations

import os
from collections.abc import Collection
from contextlib import nullcontext
from dataclasses import replace
from typing import Self

from shaderbuild.builder import manifest
from shaderbuild.builder.changes import changes_between
from shaderbuild.builder.exports import run_exports, write_exports
from shaderbuild.builder.folder import OutputFolder, remove
from shaderbuild.builder.globs import absolute
from shaderbuild.builder.history import Explanation, explain, record_history
from shaderbuild.builder.messages import messages_of
from shaderbuild.builder.observed import UNSETTLED, Observed, digest_of
from shaderbuild.builder.outcome import Outcome
from shaderbuild.builder.progress import Progress
from shaderbuild.builder.project import Project
from shaderbuild.builder.result import Artifact, BuildResult, Change
from shaderbuild.builder.scheduler import Scheduler
from shaderbuild.builder.snapshot import Snapshot
from shaderbuild.builder.sources import SourceFile, find_sources
from shaderbuild.builder.store import Store
from shaderbuild.diagnostics import Diagnostic

Hints = Collection[str] | None
"""The only paths that may have changed since the last build, or None if any may have."""


class Session:
    """Builds the config at the absolute path `file`. `eager` keeps every worker warm."""

    def __init__(self, file: str, workers: int | str | None = None, eager: bool = False) -> None:
        self.file = file
        self.project: Project | None = None
        self.setup = Observed()
        self.inputs = Observed()
        self._outputs = Observed()
        self._workers = workers
        self._eager = eager
        self._sources: dict[str, SourceFile] = {}
        self._warnings: list[Diagnostic] = []
        self._outcomes: dict[str, Outcome] = {}
        # What `progress` last heard of. A watch starts from nothing, and a build from the manifest.
        self._announced: list[Artifact] | None = [] if eager else None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._unload()

    def is_outdated(self, hints: Hints = None) -> bool:
        """Whether anything changed since the last build, whether that one ended well or not."""
        if self.project and self.project.is_spoilt:
            return True
        return any(seen.changed(hints) for seen in (self.inputs, self.setup, self._outputs))

    def build(self, progress: Progress, hints: Hints = None) -> BuildResult:
        """Raises ShaderbuildError if it cannot build at all. A failed shader is in the result."""
        try:
            project = self._survey(hints)
            while True:
                manifest.check_ownership(project.folder)
                store = Store(project.folder, self._outputs)
                with store.locked(progress.waiting):
                    # Another process may have built newer files, or cleaned, since the survey.
                    if not self._outcomes or self._outputs.changed_files([project.folder.manifest]):
                        surveyed, project, hints = project, self._survey(None), None
                        if project is not surveyed:
                            continue
                    return self._build(project, store, progress, hints)
        except BaseException:
            self._outputs, self._outcomes = Observed(), {}
            raise

    def rehearse(self, progress: Progress) -> dict[str, Explanation]:
        """What a build would do for each source, and why."""
        project = self._survey(None)
        store = Store(project.folder, self._outputs)
        is_used = os.path.isdir(project.folder.private)
        with store.locked(progress.waiting) if is_used else nullcontext():
            scheduler = Scheduler(project, store, self.inputs)
            return explain(project, scheduler.plan(self._sources.values()), scheduler.digest)

    def _unload(self) -> None:
        if self.project:
            self.project.close()
        self.project = None

    def _survey(self, hints: Hints) -> Project:
        """Load the config and find the sources where that is needed, and drop what changed.

        Even if this raises, all that it saw is up to date, so `is_outdated` waits for a change.
        """
        if self.project is None or self.project.is_spoilt or self.setup.changed(hints):
            self._unload()
            self.setup, self.inputs, self._sources, self._outcomes = Observed(), Observed(), {}, {}
            self.project = Project(self.file, self.setup, self._workers, self._eager)
            if snapshot := Snapshot.load(self.project.folder):  # Saves reading every file again.
                self.inputs.files = snapshot.inputs.files
                self._outputs.files = snapshot.outputs.files
            hints = None
        changed = self.inputs.changed_files(hints)
        self._drop(changed)
        for path in changed:
            self.inputs.digest(path)
        if not self._sources or self.inputs.changed_globs(hints):
            self.inputs.globs, self._sources = [], {}
            self._sources, self._warnings = find_sources(self.project.config, self.inputs)
            self._outcomes = {
                name: outcome
                for name, outcome in self._outcomes.items()
                if outcome.source == self._sources.get(name)
            }
        return self.project

    def _drop(self, changed: set[str]) -> None:
        for name, outcome in list(self._outcomes.items()) if changed else ():
            if not changed.isdisjoint(outcome.files):
                del self._outcomes[name]

    def _build(
        self, project: Project, store: Store, progress: Progress, hints: Hints
    ) -> BuildResult:
        folder, host = project.folder, project.toolchain.host
        remove(folder.snapshot)  # So that another build waits for this one.
        if self._outcomes:
            self._drop(self._outputs.changed_files(hints))
        scheduler = Scheduler(project, store, self.inputs)
        fresh = scheduler.plan(s for name, s in self._sources.items() if name not in self._outcomes)
        scheduler.run(progress)
        self._close(fresh, store)
        outcomes = [self._outcomes[name] for name in self._sources]
        content = manifest.format_manifest(outcome.manifest_lines for outcome in outcomes)
        result = BuildResult(
            config=project.config.folder / project.config.path.name,
            root=project.config.files().packages["package"],
            output=project.config.output,
            artifacts=[artifact for outcome in outcomes for artifact in outcome.artifacts],
            translated=sum(outcome.translated for outcome in fresh),
            compiled=sum(outcome.compiled for outcome in fresh),
            failed=sum(outcome.failed for outcome in outcomes),
            changed=not self._outputs.holds(folder.manifest, digest_of(content)),
            diagnostics=project.toolchain.warnings
            + self._warnings
            + messages_of(project.config, outcomes),
            dependencies={outcome.source.name: outcome.dependencies for outcome in outcomes},
        )
        result.changes.extend(self._changes(result, folder))
        try:
            exports = run_exports(host, project.exports, result)
            written = write_exports(folder, self._outputs, exports)
            if result.changed:
                # The mark outlives a kill or a hook that raises, so the next build runs the hook.
                folder.write(folder.unannounced, b"")
                folder.write(folder.manifest, content)
        finally:
            is_intact = scheduler.save()
        if project.shared:
            project.shared.upload(
                store, set[str]().union(*(o.keys for o in outcomes)), scheduler.made
            )
            project.shared.finish(store, waits=not self._eager)
        lasting = replace(
            result, translated=0, compiled=0, changed=False, diagnostics=[*result.diagnostics]
        )
        while project.mishaps:
            result.diagnostics.append(Diagnostic("warning", project.mishaps.pop(0)))
        if os.path.exists(folder.unannounced):
            host.after_build(result)
            remove(folder.unannounced)
        self._announced = list(result.artifacts)
        progress.built(result)

        record_history(project, outcomes, fresh, scheduler.digest)
        used = {folder.manifest, *written}.union(*(outcome.files for outcome in outcomes))
        self._outputs.keep_only(used)
        self.inputs.keep_only(used)
        self._mark_unsettled(outcomes, str(project.config.folder))
        if is_intact and all(outcome.repeatable for outcome in outcomes):
            report = lasting.to_json()
            messages = [[each.render(), each.render(colour=True)] for each in lasting.diagnostics]
            seen = (self.setup, self.inputs, self._outputs)
            snapshot = Snapshot(
                project.surroundings, *seen, report, messages, result.dependencies, result.root
            )
            snapshot.save(folder)
        return result

    def _changes(self, result: BuildResult, folder: OutputFolder) -> list[Change]:
        old = self._announced
        if old is None:
            if os.path.exists(folder.unannounced):  # No hook has heard of that manifest in full.
                old = []
            else:
                old = (manifest.read_manifest(folder) or []) if result.changed else result.artifacts
        same = set(map(id, old)).intersection(map(id, result.artifacts))
        sides = (
            [each for each in side if id(each) not in same] for side in (old, result.artifacts)
        )
        return changes_between(result.output, *sides)

    def _mark_unsettled(self, outcomes: list[Outcome], home: str) -> None:
        """A file that changed during the build counts as changed, whatever it holds by now."""
        for name, digest in {pair for outcome in outcomes for pair in outcome.reads.items()}:
            source = self._sources.get(name)
            path = source.path if source else absolute(name, home)
            if path not in self.inputs.files or self.inputs.files[path][1] != digest:
                self.inputs.wrote(path, UNSETTLED)

    def _close(self, fresh: list[Outcome], store: Store) -> None:
        previous: dict[str, list[Artifact]] = {}
        if any(outcome.failed for outcome in fresh):
            for artifact in manifest.read_manifest(store.folder) or ():
                previous.setdefault(artifact.source, []).append(artifact)
        for outcome in fresh:
            outcome.close(store, previous.get(outcome.source.name, ()))
            self._outcomes[outcome.source.name] = outcome
