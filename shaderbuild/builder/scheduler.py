"""Bring sources up to date: take what the cache has, and keep the workers busy with the rest."""

from __future__ import annotations

import errno
import time
from collections import deque
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import Future
from functools import partial
from queue import Empty, SimpleQueue
from typing import Any

from shaderbuild.builder import jobs
from shaderbuild.builder.cache import Binary, Cache, binary_key, code_key, full_key, reflection_name
from shaderbuild.builder.contents import Contents
from shaderbuild.builder.jobs import Generated, Product, Translated
from shaderbuild.builder.observed import UNREADABLE, Observed
from shaderbuild.builder.outcome import Outcome, Unit
from shaderbuild.builder.progress import Progress
from shaderbuild.builder.project import Project
from shaderbuild.builder.result import Artifact
from shaderbuild.builder.sources import SourceFile
from shaderbuild.builder.store import Store, digest_in_name
from shaderbuild.diagnostics import Diagnostic
from shaderbuild.errors import PluginError, ShaderError, UsageError
from shaderbuild.plugin import Compiled, CompileJob, CompilerMessage
from shaderbuild.workers import WorkerError

# A source with more units than this is shared among the workers.
_UNITS_A_JOB = 32
_SECONDS_BETWEEN_CHECKS = 0.25
_SECONDS_BETWEEN_SAVES = 1


class Scheduler:
    """One build's work. `plan` looks in the cache, and `run` does what that left."""

    def __init__(self, project: Project, store: Store, inputs: Observed) -> None:
        self._project = project
        self._store = store
        self.contents = Contents(project.toolchain.host, str(project.config.folder), inputs)
        self._cache = Cache(store, self.contents)
        self._inputs = inputs
        self._translations: list[tuple[bytes, list[list[Unit]], bool]] = []
        self._compiles: deque[str] = deque()
        self._awaited: dict[str, list[tuple[Unit, Product]]] = {}
        self._running: dict[Future[Any], Callable[[Future[Any]], None]] = {}
        self._ended: SimpleQueue[Future[Any]] = SimpleQueue()
        self._unfetched: list[tuple[bytes, list[list[Unit]]]] = []
        self._unfetched_binaries: list[str] = []
        self._fetching = 0
        self._progress = Progress()
        self._outcomes: list[Outcome] = []
        self._imported: Mapping[str, list[str]] = {}

    def plan(
        self, sources: Iterable[SourceFile], imported: Mapping[str, list[str]]
    ) -> list[Outcome]:
        """An open outcome for each source. One that needs a job is `unfinished`.

        `imported` has what each source imported in an earlier build, where that is known.
        """
        self._imported = imported
        self._outcomes = [Outcome(source) for source in sources]
        for outcome in self._outcomes:
            self._plan(outcome)
        return self._outcomes

    def run(self, progress: Progress) -> None:
        self._progress = progress
        progress.started(sum(1 for outcome in self._outcomes if outcome.has_work))
        self._drain()
        if misplaced := [outcome for outcome in self._outcomes if outcome.is_misplaced]:
            self.save()
            for outcome in misplaced:
                outcome.start_again()
                self._plan(outcome)
            self._drain()

    def _drain(self) -> None:
        # The largest go first, so that no long job is left to run alone at the end.
        self._translations.sort(key=lambda job: len(job[0]))
        saved = time.monotonic()
        while self._start_jobs():
            self._progress.check()
            self._cache.write_reflections()
            try:
                # An endless wait would miss a signal that came just before it, and on Windows all.
                future = self._ended.get(timeout=_SECONDS_BETWEEN_CHECKS)
            except Empty:
                pass
            else:
                self._running.pop(future)(future)
            if time.monotonic() - saved > _SECONDS_BETWEEN_SAVES:
                self.save()
                saved = time.monotonic()
        self._cache.write_reflections()

    @property
    def made(self) -> set[str]:
        """The keys of the entries that were saved."""
        return self._cache.made

    def _start_jobs(self) -> bool:
        """Whether any is running. All that misses here is first sought in the shared cache."""
        while self._unfetched:
            content, groups = self._unfetched.pop()
            keys, name = [units[0].key for units in groups], groups[0][0].outcome.source.name
            self._fetch(name, keys, partial(self._fetched, content, groups))
        while self._unfetched_binaries:
            key = self._unfetched_binaries.pop()
            self._fetch("", [key], partial(self._fetched_binary, key))
        while (self._compiles or self._translations) and (
            len(self._running) - self._fetching < 2 * self._project.pool.size
        ):
            if self._compiles:
                self._start_compile(self._compiles.popleft())
            else:
                self._start_translation(*self._translations.pop())
        return bool(self._running)

    def _fetch(self, source: str, keys: list[str], then: Callable[[], None]) -> None:
        shared, left = self._project.shared, len(keys)
        assert shared

        def ended(future: Future[None]) -> None:
            nonlocal left
            future.result()
            left, self._fetching = left - 1, self._fetching - 1
            if not left:
                then()

        self._fetching += len(keys)
        for key in keys:
            lead = partial(self._cache.follow, source, key)
            self._follow(shared.fetch(self._store, key, lead), ended)

    def _fetched(self, content: bytes, groups: list[list[Unit]]) -> None:
        outcome, missed = groups[0][0].outcome, []
        for units in groups:
            entries = list(map(self._cached, units))
            if not all(entries):
                missed.append(units)
                continue
            for unit, entry in zip(units, filter(None, entries), strict=True):
                self._take(unit, entry, is_new=False)
        self._queue_translations(content, missed)
        self._step(outcome)

    def _fetched_binary(self, key: str) -> None:
        if binary := self._cache.binary(key):
            self._deliver(key, binary)
        else:
            self._compiles.append(key)

    def save(self) -> None:
        """Keep the work done so far, unless a plugin or a tool changed since it was fingerprinted.

        A worker may have loaded the changed one, and its output would be stored under a wrong key.
        """
        if self._project.is_intact():
            self._cache.save()

    def _plan(self, outcome: Outcome) -> None:
        source = outcome.source
        digest = self.contents.digest(source.name)
        try:
            reader = self._project.toolchain.reader_key(source.name)
            found = self._look_up(outcome, reader, digest)
            if digest == UNREADABLE or None in found:
                # The keys must be of the very bytes that are translated.
                content = self._inputs.read(source.path)
                if (read := self._inputs.files[source.path][1]) != digest:
                    digest, found = read, self._look_up(outcome, reader, read)
                missed = [unit for unit, hit in zip(outcome.units, found, strict=True) if not hit]
                self._queue(outcome, content, missed)
        except (UsageError, OSError) as error:
            found = self._refuse(outcome, error)
        outcome.read(source.name, source.path, digest)
        for unit, entry in zip(outcome.units, found, strict=True):
            if entry:
                self._take(unit, entry, is_new=False)

    def _look_up(self, outcome: Outcome, reader: str, digest: str) -> list[Generated | None]:
        name = outcome.source.name
        outcome.units = [
            Unit(outcome, recipe, variant, code_key(name, digest, reader, recipe, variant))
            for variant in outcome.source.variants
            for recipe in self._project.toolchain.recipes
        ]
        return list(map(self._cached, outcome.units))

    def _cached(self, unit: Unit) -> Generated | None:
        entry = self._cache.generated(unit.outcome.source.name, unit.key, unit.recipe)
        return None if entry and unit.outcome.needs_places and self._has_moved(entry) else entry

    def _has_moved(self, entry: Generated) -> bool:
        """Whether an import changed around the parts in use, whose lines may then have moved."""
        return any(entry["reads"][name] != self.contents.digest(name) for name in entry["parts"])

    def _refuse(self, outcome: Outcome, error: UsageError | OSError) -> list[Generated | None]:
        name = outcome.source.name
        self._look_up(outcome, "", UNREADABLE)
        if isinstance(error, UsageError):
            message = str(error).removeprefix(f"{name}: ")
        else:
            message = f"cannot be read: {error.strerror}"
        if isinstance(error, OSError) and error.errno in (errno.ENOENT, errno.ELOOP):
            warning = Diagnostic("warning", "is a broken link, or is gone; skipped", name)
            entry = jobs.refusal([warning], repeatable=True)
            entry["failed"] = []
        else:
            entry = jobs.refusal([Diagnostic("error", message, name)], repeatable=True)
        return [entry] * len(outcome.units)

    def _queue(self, outcome: Outcome, content: bytes, units: list[Unit]) -> None:
        """Targets that need the same generated code, as `hlsl` and `dxil` do, share its key."""
        shared: dict[str, list[Unit]] = {}
        for unit in units:
            shared.setdefault(unit.key, []).append(unit)
        if not units:
            return
        outcome.needs_translation = True
        for name in self._imported.get(outcome.source.name, ()):
            self.contents.digest(name)  # Before the job, for `_lost`.
        if self._project.shared:
            self._unfetched.append((content, list(shared.values())))
            outcome.unfinished += 1
        else:
            self._queue_translations(content, list(shared.values()))

    def _queue_translations(self, content: bytes, groups: list[list[Unit]]) -> None:
        for start in range(0, len(groups), _UNITS_A_JOB):
            alone = len(groups) <= _UNITS_A_JOB
            self._translations.append((content, groups[start : start + _UNITS_A_JOB], alone))
            groups[0][0].outcome.unfinished += 1

    def _submit(
        self, kind: str, name: str, function: Callable[..., Any], *arguments: Any
    ) -> Future[Any]:
        project = self._project
        future = project.pool.submit(function, *arguments, timeout=project.config.timeout)
        self._progress.queued(kind, name, future, project.pool.size)
        return future

    def _follow(self, future: Future[Any], ended: Callable[[Future[Any]], None]) -> None:
        self._running[future] = ended
        future.add_done_callback(self._ended.put)

    def _start_translation(self, content: bytes, groups: list[list[Unit]], alone: bool) -> None:
        name = groups[0][0].outcome.source.name
        requests = [(units[0].recipe.target.name, units[0].variant) for units in groups]
        future = self._submit("translate", name, jobs.translate, name, content, requests, alone)
        self._follow(future, partial(self._end_translation, groups))

    def _end_translation(self, groups: list[list[Unit]], future: Future[Translated]) -> None:
        outcome = groups[0][0].outcome
        try:
            translated = future.result()
        except WorkerError as error:
            translated = Translated(
                {n: self._lost(each[0], error) for n, each in enumerate(groups)}
            )
        keys = [units[0].key for units in groups]
        self._cache.put_translated(keys, translated)
        outcome.translated += translated.runs
        for index, units in enumerate(groups):
            for unit in units:
                self._take(unit, translated.entries[index], is_new=True)
        self._step(outcome)

    def _lost(self, unit: Unit, error: WorkerError) -> Generated:
        """A job that died cannot say what it read. The cause may lie in any earlier import."""
        source = unit.outcome.source.name
        failure = Diagnostic("error", f"the translation {error}", source)
        entry = jobs.refusal([failure], repeatable=False)
        names = [*self._imported.get(source, ()), *self._cache.imports(unit.key)]
        entry["reads"] = {name: self.contents.digest(name) for name in names}
        return entry

    def _take(self, unit: Unit, entry: Generated, is_new: bool) -> None:
        outcome, recipe = unit.outcome, unit.recipe
        outcome.keys |= {unit.key, full_key(unit.key, entry)}
        outcome.features.update(entry["features"])
        for name, digest in entry["reads"].items():
            now = self.contents.digest(name)
            outcome.read(name, self.contents.path_of(name), digest if is_new else now)
        if not is_new and self._has_moved(entry):
            outcome.moved.add(unit)
        outcome.repeatable &= entry["repeatable"]
        outcome.tell(unit, map(Diagnostic.from_json, entry["diagnostics"]))
        failed = entry["failed"]
        for entry_point in [None] if failed is None else failed:
            outcome.fail(unit, entry_point)
        for product in entry["products"]:
            if not recipe.compiler:
                _add_artifact(unit, product, self._cache.text(recipe, product), validated=False)
                continue
            key = binary_key(recipe, product)
            outcome.keys.add(key)
            if binary := self._cache.binary(key):
                self._take_binary(unit, product, binary)
                continue
            if key not in self._awaited:
                (self._unfetched_binaries if self._project.shared else self._compiles).append(key)
            self._awaited.setdefault(key, []).append((unit, product))
            outcome.unfinished += 1

    def _start_compile(self, key: str) -> None:
        unit, product = self._awaited[key][0]
        job = CompileJob(
            code=self._cache.code(product).decode(),
            function=product["function"],
            stage=product["stage"],
            requirements=product["requirements"],
            options=unit.recipe.route.compiler_options,
        )
        target = unit.recipe.target.name
        name = f"{unit.outcome.source.name}: {product['entry_point']}, for {target}"
        future = self._submit("compile", name, jobs.compile_code, target, job)
        self._follow(future, partial(self._end_compile, key))

    def _end_compile(self, key: str, future: Future[Compiled]) -> None:
        first, product = self._awaited[key][0]
        try:
            compiled = future.result()
        except (WorkerError, PluginError, ShaderError, UsageError) as error:
            cause = f"{error}, on '{product['function']}'"
            compiled = Compiled(None, [CompilerMessage("error", cause)])
        if compiled.binary is None and all(m.severity != "error" for m in compiled.messages):
            silence = CompilerMessage("error", "failed, and gave no reason")
            compiled = Compiled(None, [*compiled.messages, silence])
        first.outcome.compiled += 1
        self._deliver(key, self._cache.put_compiled(key, compiled, first.recipe.route.suffix))

    def _deliver(self, key: str, binary: Binary) -> None:
        for unit, product in self._awaited.pop(key):
            self._take_binary(unit, product, binary)
            self._step(unit.outcome)

    def _take_binary(self, unit: Unit, product: Product, binary: Binary) -> None:
        outcome, compiler = unit.outcome, unit.recipe.compiler
        assert compiler
        outcome.is_misplaced |= bool(binary["messages"]) and unit in outcome.moved
        outcome.tell(unit, self._cache.traced(outcome.source.name, compiler.name, product, binary))
        if binary["path"]:
            _add_artifact(unit, product, binary["path"], binary["validated"])
        else:
            outcome.fail(unit, product["entry_point"])
            outcome.repeatable = False

    def _step(self, outcome: Outcome) -> None:
        outcome.unfinished -= 1
        if not outcome.unfinished and not outcome.is_misplaced:
            self._progress.finished(outcome.source.name, outcome.failed)


def _add_artifact(unit: Unit, product: Product, path: str, validated: bool) -> None:
    artifact = Artifact(
        source=unit.outcome.source.name,
        entry_point=product["entry_point"],
        stage=product["stage"],
        target=unit.recipe.target.name,
        variant=dict(unit.variant.values),
        format=unit.recipe.target.format,
        function=product["function"],
        hash=digest_in_name(path) or "",
        path=path,
        reflection=reflection_name(product),
        validated=validated,
    )
    unit.outcome.artifacts.append(artifact)
