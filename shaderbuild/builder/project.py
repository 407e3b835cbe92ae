"""A loaded config with its plugins and workers. It lasts until one of its own files changes."""

from __future__ import annotations

import time
from functools import partial

from shaderbuild.builder import jobs
from shaderbuild.builder.config import load_config
from shaderbuild.builder.exports import plan_exports
from shaderbuild.builder.folder import OutputFolder
from shaderbuild.builder.observed import Observed, is_recent
from shaderbuild.builder.recipes import Toolchain
from shaderbuild.builder.snapshot import surroundings
from shaderbuild.diagnostics import Diagnostic
from shaderbuild.errors import UsageError
from shaderbuild.workers import Pool


class Project:
    """`seen` learns of each file before it is used, so also of the one that makes this raise.

    With `eager`, every worker starts at once. Otherwise all but one wait until there is work.
    """

    def __init__(self, file: str, seen: Observed, workers: int | None, eager: bool) -> None:
        if workers is not None and workers < 1:
            raise UsageError(f"the number of jobs must be 1 or more, not {workers}")
        self._seen = seen
        self.is_spoilt = False
        """Whether a file changed during a build. Changing it back does not undo that."""
        seen.digest(file)
        self.config = config = load_config(file)
        self.folder = OutputFolder(str(config.output))
        self.surroundings = surroundings(file, self.folder)
        prepare = partial(jobs.prepare, config, eager)
        moment = time.time_ns()
        self.pool = Pool(workers, prepare)
        try:
            self.pool.start(None if eager else 1)  # It warms up while the plugins load here.
            self.toolchain = Toolchain(config, seen)
            self.exports = plan_exports(config, self.toolchain.host)
            if any(is_recent(path, moment) for path in seen.files):
                # A worker may have loaded an older plugin than the one just fingerprinted.
                self.pool.close()
                self.pool = Pool(workers, prepare)
                self.pool.start(None if eager else 1)
        except BaseException:
            self.pool.close()
            raise

    @property
    def warnings(self) -> list[Diagnostic]:
        said = [Diagnostic("warning", text) for text in self.config.warnings]
        return said + self.toolchain.warnings

    def is_intact(self) -> bool:
        """Whether the config, plugins and tools are still those that were loaded."""
        self.is_spoilt = self.is_spoilt or bool(self._seen.changed_files())
        return not self.is_spoilt

    def close(self) -> None:
        self.pool.close()
