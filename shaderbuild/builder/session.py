"""A builder that remembers: `build` uses one once, and `watch` for as long as it runs."""

from __future__ import annotations

import os
from collections.abc import Collection
from dataclasses import replace
from typing import Self

from shaderbuild.builder import manifest
from shaderbuild.builder.exports import run_exports, write_exports
from shaderbuild.builder.folder import remove
from shaderbuild.builder.observed import Observed, digest_of
from shaderbuild.builder.outcome import Outcome
from shaderbuild.builder.progress import Progress
from shaderbuild.builder.project import Project
from shaderbuild.builder.result import Artifact, BuildResult
from shaderbuild.builder.scheduler import Scheduler
from shaderbuild.builder.snapshot import Snapshot
from shaderbuild.builder.sources import SourceFile, find_sources
from shaderbuild.builder.store import Store
from shaderbuild.diagnostics import Diagnostic

Hints = Collection[str] | None
"""The only paths that may have changed since the last build, or None if any may have."""


class Session:
    """Builds the config at the absolute path `file`. `eager` keeps every worker warm."""

    def __init__(self, file: str, workers: int | None = None, eager: bool = False) -> None:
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

    def _unload(self) -> None:
        if self.project:
            self.project.close()
        self.project = None

    def _survey(self, hints: Hints) -> Project:
        """Load the config and find the sources where that is needed, and drop what changed."""
        if self.project is None or self.project.is_spoilt or self.setup.changed(hints):
            self._unload()
            self.setup, self.inputs, self._sources, self._outcomes = Observed(), Observed(), {}, {}
            self.project = Project(self.file, self.setup, self._workers, self._eager)
            if snapshot := Snapshot.load(self.project.folder):  # Saves reading every file again.
                self.inputs.files = snapshot.inputs.files
                self._outputs.files = snapshot.outputs.files
        changed = self.inputs.changed_files(hints) if self._sources else set()
        if not self._sources or self.inputs.changed_globs(hints):
            self.inputs.globs, self._sources = [], {}
            try:
                self._sources, self._warnings = find_sources(self.project.config, self.inputs)
            finally:
                self.inputs.keep_only({source.path for source in self._sources.values()})
            self._outcomes = {
                name: outcome
                for name, outcome in self._outcomes.items()
                if outcome.source == self._sources.get(name)
            }
        self._drop(changed)
        for name in self._sources.keys() - self._outcomes.keys():
            self.inputs.digest(self._sources[name].path)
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
        notices = [Diagnostic("warning", text) for text in project.config.warnings]
        result = BuildResult(
            output=project.config.output,
            artifacts=[artifact for outcome in outcomes for artifact in outcome.artifacts],
            translated=sum(outcome.translated for outcome in fresh),
            compiled=sum(outcome.compiled for outcome in fresh),
            failed=sum(outcome.failed for outcome in outcomes),
            changed=not self._outputs.holds(folder.manifest, digest_of(content)),
            diagnostics=[*notices, *self._warnings, *(d for o in outcomes for d in o.diagnostics)],
        )
        try:
            exports = run_exports(host, project.exports, result)
            written = write_exports(folder, self._outputs, exports)
            if result.changed:
                # The mark outlives a kill or a hook that raises, so the next build runs the hook.
                folder.write(folder.unannounced, b"")
                folder.write(folder.manifest, content)
        finally:
            is_intact = scheduler.save()
        if os.path.exists(folder.unannounced):
            host.after_build(result)
            remove(folder.unannounced)
        progress.built(result)

        self._outputs.keep_only({folder.manifest, *written}.union(*(o.files for o in outcomes)))
        if is_intact and all(outcome.repeatable for outcome in outcomes):
            report = replace(result, translated=0, compiled=0, changed=False).to_json()
            messages = [[each.render(), each.render(colour=True)] for each in result.diagnostics]
            seen = (self.setup, self.inputs, self._outputs)
            Snapshot(project.surroundings, *seen, report, messages).save(folder)
        return result

    def _close(self, fresh: list[Outcome], store: Store) -> None:
        previous: dict[str, list[Artifact]] = {}
        if any(outcome.failed for outcome in fresh):
            for artifact in manifest.read_manifest(store.folder) or ():
                previous.setdefault(artifact.source, []).append(artifact)
        for outcome in fresh:
            outcome.close(store, previous.get(outcome.source.name, ()))
            self._outcomes[outcome.source.name] = outcome
