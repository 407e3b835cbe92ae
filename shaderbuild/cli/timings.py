"""`build --timings`: where a build's time went, in the Trace Event format that Perfetto opens."""

from __future__ import annotations

import json
import time
from concurrent.futures import Future
from dataclasses import dataclass
from typing import Any

from shaderbuild.builder.result import BuildResult
from shaderbuild.cli.building import Display


@dataclass
class _Job:
    kind: str
    name: str
    queued: float
    ended: float | None = None


class TimedDisplay(Display):
    """Writes the trace to `path` on leaving its context, however the build ended."""

    def __init__(self, as_json: bool, path: str) -> None:
        super().__init__(as_json)
        self._path = path
        self._origin = time.perf_counter()
        self._steps = [("load and look up", 0.0)]
        self._jobs: list[_Job] = []
        self._workers = 1

    def _now(self) -> float:
        return (time.perf_counter() - self._origin) * 1e6

    def started(self, total: int) -> None:
        self._steps.append(("run the jobs, export and write", self._now()))
        super().started(total)

    def queued(self, kind: str, name: str, future: Future[Any], workers: int) -> None:
        job = _Job(kind, name, self._now())
        self._jobs.append(job)
        self._workers = workers
        future.add_done_callback(lambda _: setattr(job, "ended", self._now()))

    def built(self, result: BuildResult) -> None:
        self._steps.append(("record and close", self._now()))
        super().built(result)

    def __exit__(self, *exception: object) -> None:
        super().__exit__(*exception)
        with open(self._path, "w", encoding="utf-8", errors="backslashreplace") as file:
            # Perfetto shows a JSON escape as it is written.
            json.dump({"traceEvents": self._events(self._now())}, file, ensure_ascii=False)

    def _events(self, now: float) -> list[dict[str, Any]]:
        ends = [*(start for _, start in self._steps[1:]), now]
        spans = [(0, "build", *step, end) for step, end in zip(self._steps, ends, strict=True)]
        # A pool takes its jobs in order, each on the worker that is free first.
        free = [0.0] * self._workers
        for job in self._jobs:
            worker = free.index(min(free))
            start = max(job.queued, free[worker])
            free[worker] = max(start, job.ended or now)
            spans.append((worker + 1, job.kind, f"{job.kind} {job.name}", start, free[worker]))
        rows = {row: f"worker {row}" if row else "builder" for row, *_ in spans}
        return [
            *(
                {"ph": "M", "pid": 1, "tid": row + 1, "name": "thread_name", "args": {"name": name}}
                for row, name in rows.items()
            ),
            *(
                {"ph": "X", "pid": 1, "tid": row + 1, "cat": kind, "name": name}
                | {"ts": int(start), "dur": int(end) - int(start)}
                for row, kind, name, start, end in spans
            ),
        ]
