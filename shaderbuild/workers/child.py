"""The child's side of a worker, and the framing of messages that both sides use."""

from __future__ import annotations

import os
import pickle
import signal
import sys
import threading
import traceback
from queue import SimpleQueue
from typing import IO

GREETING = b"shaderbuild worker\n"


def send(pipe: IO[bytes], message: bytes) -> None:
    pipe.write(len(message).to_bytes(8, "little") + message)
    pipe.flush()


def receive(pipe: IO[bytes]) -> bytes | None:
    """The next message, or None once the other side is gone."""
    header = pipe.read(8)
    if len(header) < 8:
        return None
    size = int.from_bytes(header, "little")
    message = pipe.read(size)
    return message if len(message) == size else None


def serve(lifeline: int) -> None:
    """Answer calls for as long as the parent lives."""
    requests, replies = _take_standard_streams()
    _die_with_parent(lifeline)
    inbox: SimpleQueue[bytes] = SimpleQueue()
    threading.Thread(target=_listen, args=(requests, inbox), daemon=True).start()
    try:
        replies.write(b"\n" + GREETING)
        while True:
            send(replies, _answer(inbox.get()))
    finally:
        os._exit(1)


def _take_standard_streams() -> tuple[IO[bytes], IO[bytes]]:
    """Move the pipes to descriptors that native code and its child processes know nothing of."""
    requests, replies = open(os.dup(0), "rb"), open(os.dup(1), "wb")
    nothing = os.open(os.devnull, os.O_RDWR)
    os.dup2(nothing, 0)
    os.dup2(2 if sys.stderr else nothing, 1)
    os.close(nothing)
    sys.stdout = sys.stderr
    return requests, replies


def _die_with_parent(lifeline: int) -> None:
    """Have Linux kill this process group when the pipe that only the parent holds is closed.

    Unlike `_listen`, this needs no interpreter lock, which stuck native code may be holding.
    """
    if sys.platform == "linux":
        import fcntl

        os.set_inheritable(lifeline, False)
        fcntl.fcntl(lifeline, fcntl.F_SETOWN, -os.getpid())
        fcntl.fcntl(lifeline, fcntl.F_SETSIG, signal.SIGKILL)
        fcntl.fcntl(lifeline, fcntl.F_SETFL, os.O_ASYNC)


def _listen(requests: IO[bytes], inbox: SimpleQueue[bytes]) -> None:
    while (message := receive(requests)) is not None:
        inbox.put(message)
    if sys.platform != "win32":
        os.killpg(os.getpid(), signal.SIGKILL)
    os._exit(1)


def _answer(request: bytes) -> bytes:
    try:
        function, arguments = pickle.loads(request)
        return pickle.dumps((True, function(*arguments)), pickle.HIGHEST_PROTOCOL)
    except (Exception, SystemExit) as error:
        return _describe(error)


def _describe(error: BaseException) -> bytes:
    trace = "In the worker process:\n" + "".join(traceback.format_exception(error))
    if isinstance(error, Exception):
        error.add_note(trace)
        try:
            reply = pickle.dumps((False, error))
            pickle.loads(reply)
            return reply
        except Exception:
            pass
    substitute = RuntimeError(f"{type(error).__name__}: {error}")
    substitute.add_note(trace)
    return pickle.dumps((False, substitute))
