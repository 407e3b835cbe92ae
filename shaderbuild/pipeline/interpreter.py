"""Interpreter settings that hold while a translation runs."""

from __future__ import annotations

import gc
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

# Front ends limit nesting, so this much is always enough.
_RECURSION_HEADROOM = 6000

_lock = threading.Lock()
_users = 0
_saved = (True, 0)


@contextmanager
def tuned_interpreter() -> Iterator[None]:
    """Allow deep recursion, and pause the cycle collector, which would scan the IR for nothing."""
    global _users, _saved
    with _lock:
        if _users == 0:
            _saved = (gc.isenabled(), sys.getrecursionlimit())
            gc.disable()
            sys.setrecursionlimit(_saved[1] + _RECURSION_HEADROOM)
        _users += 1
    try:
        yield
    finally:
        with _lock:
            _users -= 1
            if _users == 0:
                sys.setrecursionlimit(_saved[1])
                if _saved[0]:
                    gc.enable()
