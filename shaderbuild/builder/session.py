"""A builder that remembers: `build` uses one once, and `watch` for as long as it runs."""

from __future__ import annotations

import os
from collections.abc import Collection
from contextlib import nullcontext, suppress
from dataclasses import replace
from itertools import chain, compress
from operator import is_not
from typing import NoReturn, Self

from shaderbuild.builder import manifest
from shaderbuild.builder.changes import changes_between
from shaderbuild.builder.exports import run_exports, write_exports
from shaderbuild.builder.folder import OutputError, OutputFolder, remove
from shaderbuild.builder.history import Explanation, History
from shaderbuild.builder.ledger import Ledger
from shaderbuild.builder.messages import messages_of
from shaderbuild.builder.observed import UNSETTLED, Observed, digest_of
from shaderbuild.builder.outcome import Outcome
from shaderbuild.builder.progress import Progress
from shaderbuild.builder.project import Project
from shaderbuild.builder.result import Artifact, BuildResult, Change
from shaderbuild.builder.scheduler import Scheduler
from shaderbuild.builder.snapshot import Snapshot
from shaderbuild.builder.sources import find_sources
from shaderbuild.builder.store import Store
from shaderbuild.diagnostics import Diagnostic

# In the time that it takes to look up so many variants, another worker can start.
_LONG_LOOK_UP = 256

Hints = Collection[str] | None
"""The only paths that may have changed since the last build, or None if any may have."""


class Session:
    """Builds the config at the absolute path `file`.

    An `eager` one keeps every worker warm, and leaves its private records until `record` is called.
    """

    def __init__(self, file: str, workers: int | str | None = None, eager: bool = False) -> None:
        self.file = file
        self.project: Project | None = None
        self.setup = Observed()
        self.inputs = Observed()
        self._outputs = Observed()
        self._workers = workers
        self._eager = eager
        self._warnings: list[Diagnostic] = []
        self._ledger = Ledger({})
        self._history: History | None = None
        self._manifest: bytes | None = None
        self._unrecorded: BuildResult | None = None
        # What `progress` last heard of. A watch starts from nothing, and a build from the manifest.
        self._announced: dict[str, list[Artifact]] | None = {} if eager else None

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
        progress.began()
        try:
            project = self._survey(hints)
            while True:
                manifest.check_ownership(project.folder)
                store = project.store
                store.seen = self._outputs
                with store.locked(progress.waiting), manifest.held_open(project.folder):
                    # Another process may have built newer files, or cleaned, since the survey.
                    found = manifest.content_of(project.folder)
                    if found is None or found != self._manifest:
                        self._manifest, self._history = found, None
                        surveyed, project, hints = project, self._survey(None), None
                        if project is not surveyed:
                            continue
                    return self._build(project, store, progress, hints)
        except BaseException:
            self._outputs, self._ledger = Observed(), Ledger(self._ledger.sources)
            self._manifest = self._unrecorded = None
            raise

    def rehearse(self, progress: Progress) -> dict[str, Explanation]:
        """What a build would do for each source, and why."""
        project = self._survey(None)
        store = Store(project.folder, self._outputs)
        is_used = os.path.isdir(project.folder.private)
        with store.locked(progress.waiting) if is_used else nullcontext():
            scheduler = Scheduler(project, store, self.inputs)
            planned = scheduler.plan(self._ledger.sources.values(), {})
            return History(project).explain(planned, scheduler.contents.digest)

    def record(self) -> None:
        """Write the last build's history and snapshot, unless another process has come between."""

        def give_way() -> NoReturn:
            raise BlockingIOError

        if self.project and self._unrecorded and self._owns_manifest(folder := self.project.folder):
            with suppress(OutputError), Store(folder).locked(give_way):
                if self._owns_manifest(folder):
                    self._record(self.project, self._unrecorded)
        self._unrecorded = None

    def _owns_manifest(self, folder: OutputFolder) -> bool:
        return manifest.content_of(folder) == self._manifest

    def _unload(self) -> None:
        if project := self.project:
            try:
                self.record()
            finally:
                self.project = None
                project.close()

    def _survey(self, hints: Hints) -> Project:
        """Load the config and find the sources where that is needed, and drop what changed.

        Even if this raises, all that it saw is up to date, so `is_outdated` waits for a change.
        """
        if self.project is None or self.project.is_spoilt or self.setup.changed(hints):
            self._unload()
            self.setup, self.inputs, self._ledger = Observed(), Observed(), Ledger({})
            self._history = self._manifest = None
            self.project = Project(self.file, self.setup, self._workers, self._eager)
            if snapshot := self.project.snapshot:  # Saves reading every file again.
                self.inputs.files = snapshot.inputs.files
                self._outputs.files = snapshot.outputs.files
            hints = None
        self._unrecorded = None
        changed = self.inputs.changed_files(hints)
        self._ledger.reopen(changed)
        for path in changed:
            self.inputs.digest(path)
        if not self._ledger.sources or self.inputs.changed_globs(hints):
            known, self._ledger, self.inputs.globs = self._ledger.outcomes, Ledger({}), []
            sources, self._warnings = find_sources(self.project.config, self.inputs)
            self._ledger = Ledger(sources, known.values())
        return self.project

    def _build(
        self, project: Project, store: Store, progress: Progress, hints: Hints
    ) -> BuildResult:
        folder, host, ledger = project.folder, project.toolchain.host, self._ledger
        remove(folder.snapshot)  # So that another build waits for this one.
        if ledger.outcomes:
            ledger.reopen(self._outputs.changed_files(hints))
        scheduler = Scheduler(project, store, self.inputs)
        sources = ledger.open
        if sum(len(source.variants) for source in sources) > _LONG_LOOK_UP:
            project.pool.start(2)
        fresh = scheduler.plan(sources, ledger.dependencies)
        try:
            scheduler.run(progress)
            self._close(fresh, store)
            content = ledger.manifest()
            result = self._result(project, fresh, content)
            exports = run_exports(host, project.exports, result)
            written = write_exports(folder, self._outputs, exports)
            if result.changed:
                if host.has_after_build:  # The mark outlives a kill, or a hook that raises.
                    folder.write(folder.unannounced, b"")
                folder.write(folder.manifest, content)
                self._manifest = content
            lasting = replace(result, translated=0, compiled=0, changed=False, changes=[])
            is_unannounced = os.path.exists(folder.unannounced)
            if is_unannounced or project.shared or not self._eager:  # Else a game hears first.
                scheduler.save()
            mishaps = self._share(project, store, scheduler.made)
            result = replace(result, diagnostics=result.diagnostics + mishaps)
            if is_unannounced:
                host.after_build(result)
                remove(folder.unannounced)
            self._announced = ledger.artifacts.copy()
            progress.built(result)
        finally:
            scheduler.save()

        self._history = self._history or History(project)
        self._history.note(fresh, ledger.outcomes, scheduler.contents.digest)
        self._outputs.wrote(folder.manifest, digest_of(content))
        self._outputs.keep_only(ledger.files | {folder.manifest, *written})
        self.inputs.keep_only(ledger.files)
        self._mark_unsettled(scheduler.contents.paths)
        if self._eager:
            self._unrecorded = lasting
        else:
            self._record(project, lasting)
        return result

    def _close(self, fresh: list[Outcome], store: Store) -> None:
        previous: dict[str, list[Artifact]] = {}
        if any(outcome.failed for outcome in fresh):
            for artifact in manifest.read_manifest(store.folder) or ():
                previous.setdefault(artifact.source, []).append(artifact)
        for outcome in fresh:
            outcome.close(store, previous.get(outcome.source.name, ()))
            self._ledger.put(outcome)

    def _result(self, project: Project, fresh: list[Outcome], content: bytes) -> BuildResult:
        config, notable = project.config, self._ledger.notable
        return BuildResult(
            config=config.folder / config.path.name,
            root=config.packages["package"],
            output=config.output,
            artifacts=list(chain.from_iterable(self._ledger.artifacts.values())),
            translated=sum(outcome.translated for outcome in fresh),
            compiled=sum(outcome.compiled for outcome in fresh),
            failed=sum(outcome.failed for outcome in notable),
            changed=content != self._manifest,
            diagnostics=project.toolchain.warnings + self._warnings + messages_of(config, notable),
            dependencies=self._ledger.dependencies.copy(),
            changes=self._changes(project, content),
        )

    def _changes(self, project: Project, content: bytes) -> list[Change]:
        before, now = self._announced, self._ledger.artifacts
        if before is None:
            # While the mark is there, no hook has heard of the last manifest in full.
            last = None if os.path.exists(project.folder.unannounced) else self._manifest
            old, new = manifest.differences(last or b"", content, chain(*now.values()))
        else:
            built = list(compress(now, map(is_not, now.values(), map(before.get, now))))
            gone = sorted(before.keys() - now.keys())
            old = [each for name in built + gone for each in before.get(name, ())]
            new = [each for name in built for each in now[name]]
        return changes_between(project.config.output, old, new)

    def _share(self, project: Project, store: Store, made: set[str]) -> list[Diagnostic]:
        """Send new entries to the shared cache. Returns the warnings about other machines."""
        if project.shared:
            used = set[str]().union(*(outcome.keys for outcome in self._ledger.outcomes.values()))
            project.shared.upload(store, used, made)
            project.shared.finish(store, waits=not self._eager)
        warnings = []
        while project.mishaps:
            warnings.append(Diagnostic("warning", project.mishaps.pop(0)))
        return warnings

    def _mark_unsettled(self, paths: list[str]) -> None:
        """A file that changed during the build counts as changed, whatever it holds by now."""
        for path in paths:
            held = self.inputs.files.get(path, (None, None))[1]
            if any(user.inputs.get(path) != held for user in self._ledger.users_of(path)):
                self.inputs.wrote(path, UNSETTLED)

    def _record(self, project: Project, result: BuildResult) -> None:
        assert self._history
        self._history.save()
        if not project.is_spoilt and all(each.repeatable for each in self._ledger.notable):
            messages = [[each.render(), each.render(colour=True)] for each in result.diagnostics]
            seen = (self.setup, self.inputs, self._outputs)
            report = result.to_json()
            Snapshot(
                project.surroundings, *seen, report, messages, result.dependencies, result.root
            ).save(project.folder)
