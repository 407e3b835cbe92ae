"""Call functions in warm child processes, so that a crash or a hang fails one call alone."""

from shaderbuild.workers.pool import Pool
from shaderbuild.workers.worker import Worker, WorkerCrashed, WorkerError, WorkerTimedOut

__all__ = ["Pool", "Worker", "WorkerCrashed", "WorkerError", "WorkerTimedOut"]
