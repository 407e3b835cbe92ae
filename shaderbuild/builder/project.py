"""A loaded config with its plugins and workers. It lasts until one of its own files changes."""

from __future__ import annotations

from functools import partial

from shaderbuild.builder import jobs
from shaderbuild.builder.config import load_config
from shaderbuild.builder.exports import plan_exports
from shaderbuild.builder.folder import OutputFolder
from shaderbuild.builder.observed import Observed
from shaderbuild.builder.recipes import Toolchain
from shaderbuild.builder.snapshot import surroundings
from shaderbuild.errors import UsageError
from shaderbuild.workers import Pool


class Project:
    """`seen` learns of each file before it is used, so also of the one that makes this raise.

    With `eager`, every worker starts at once. Otherwise each waits until there is work for it.
    """

    def __init__(self, file: str, seen: Observed, workers: int | None, eager: bool) -> None:
        if workers is not None and workers < 1:
            raise UsageError(f"the number of jobs must be 1 or more, not {workers}")
        self._seen = seen
        seen.digest(file)
        self.config = config = load_config(file)
        self.folder = OutputFolder(str(config.output))
        self.surroundings = surroundings(file, self.folder)
        self.toolchain = Toolchain(config, seen)
        self.exports = plan_exports(config, self.toolchain.host)
        targets = {name: (each.format, each.options) for name, each in config.targets.items()}
        self.pool = Pool(
            workers, partial(jobs.prepare, config.plugins, targets, config.tools, eager)
        )
        if eager:
            self.pool.start()

    def is_intact(self) -> bool:
        """Whether a worker that started late still loaded the plugins and tools that keys name."""
        return not self._seen.changed_files()

    def close(self) -> None:
        self.pool.close()
