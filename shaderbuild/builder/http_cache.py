"""Bazel's HTTP cache protocol, in which `/ac/KEY` names files and `/cas/SHA256` holds each."""

from __future__ import annotations

import base64
import http.client
import io
import os
import socket
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext
from typing import Any
from urllib.parse import quote, urlsplit

from shaderbuild.builder import action_result
from shaderbuild.builder.config import CacheSettings
from shaderbuild.builder.observed import digest_of

TOKEN_VARIABLE = "SHADERBUILD_CACHE_TOKEN"

_LARGEST_RESULT = 16 << 20
_LARGEST_FILE = 256 << 20
_NEW_CONNECTIONS_AT_ONCE = 4
"""A small server, such as Python's own, lets five wait, and drops or resets the rest."""
_SLOW_IN_A_ROW = 8
_SLOW_SHARE = 0.1
"""Answers that each take this share of the time limit cost more than the work that they save."""


class Unreachable(Exception):
    """The server is down, slow or unwilling. The message completes "the shared cache ..."."""


class TooLarge(Unreachable):
    """The server refuses one file, and may take others."""


class _Hurried(io.RawIOBase):
    """Stands for a socket in one response, all of which must come before the deadline."""

    def __init__(self, connection: socket.socket, deadline: float) -> None:
        self._socket, self._deadline = connection, deadline
        self._file = connection.makefile("rb", buffering=0)

    def makefile(self, mode: str) -> io.BufferedReader:
        return io.BufferedReader(self)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int | None:
        if (left := self._deadline - time.monotonic()) <= 0:
            raise TimeoutError
        self._socket.settimeout(left)
        return self._file.readinto(buffer)

    def close(self) -> None:
        self._file.close()
        super().close()


class HttpCache:
    """Any thread may call it. It follows no redirect, so the token goes to no other server."""

    def __init__(self, settings: CacheSettings) -> None:
        self._url = urlsplit(settings.url)
        self._timeout = settings.timeout
        self._connections: dict[int, http.client.HTTPConnection] = {}
        self._sent: set[str] = set()
        self._opening = threading.Semaphore(_NEW_CONNECTIONS_AT_ONCE)
        self._timeouts = self._slow = 0
        self._headers = {}
        if token := os.environ.get(TOKEN_VARIABLE, "").strip():
            basic = f"Basic {base64.b64encode(os.fsencode(token)).decode()}"
            self._headers["Authorization"] = basic if ":" in token else f"Bearer {token}"

    def get(self, key: str) -> dict[str, bytes] | None:
        """The files under a key. Raises ValueError if one does not match its hash."""
        result = self._request("GET", f"ac/{key}", limit=_LARGEST_RESULT)
        if result is None:
            return None
        files = {}
        for path, (digest, size) in action_result.decode(result).items():
            content = self._request("GET", f"cas/{digest}", limit=min(size, _LARGEST_FILE))
            if content is None:  # The server has trimmed its store.
                return None
            if digest_of(content) != digest:
                raise ValueError("a file does not match its hash")
            files[path] = content
        return files

    def put(self, key: str, files: Mapping[str, bytes]) -> None:
        """The files go first, since a server may check that a result's files are there."""
        named = {}
        for path, content in files.items():
            named[path] = (digest := digest_of(content)), len(content)
            if digest not in self._sent:
                self._request("PUT", f"cas/{digest}", content)
                self._sent.add(digest)
        self._request("PUT", f"ac/{key}", action_result.encode(named))

    def close(self) -> None:
        for connection in list(self._connections.values()):
            connection.close()

    def _request(
        self, method: str, name: str, body: bytes | None = None, limit: int = 1 << 16
    ) -> bytes | None:
        url, thread = self._url, threading.get_ident()
        if thread not in self._connections:
            secure = url.scheme == "https"
            kind = http.client.HTTPSConnection if secure else http.client.HTTPConnection
            self._connections[thread] = kind(url.netloc, timeout=self._timeout)
        connection = self._connections[thread]
        path = f"{quote(url.path, safe='/%').rstrip('/')}/{name}"
        was_open = connection.sock is not None
        try:
            with nullcontext() if was_open else self._turn_to_connect():
                status, content = self._exchange(connection, method, path, body, limit)
        except (OSError, ValueError, http.client.HTTPException) as error:
            connection.close()
            if was_open and isinstance(error, ConnectionError):  # It was closed while idle.
                return self._request(method, name, body, limit)
            if isinstance(error, TimeoutError):
                raise Unreachable(f"did not answer in {self._timeout:g} s") from None
            # The text of a ValueError may hold a header, and so the token.
            cause = getattr(error, "strerror", None) or type(error).__name__
            raise Unreachable(f"cannot be reached ({cause})") from None
        if self._slow >= _SLOW_IN_A_ROW:
            self._slow = 0
            raise Unreachable(f"takes over {self._timeout * _SLOW_SHARE:g} s for each answer")
        if method == "GET" and status == 404:
            return None
        if status == 413:
            raise TooLarge(f"refused a file of {len(body or b''):,} bytes as too large")
        if status // 100 != 2:
            advice = f"; check {TOKEN_VARIABLE} and 'cache.read_only'" * (status in (401, 403, 405))
            raise Unreachable(f"answered a {method} with {status}{advice}")
        return content

    @contextmanager
    def _turn_to_connect(self) -> Iterator[None]:
        """Those that wait behind a request that times out give up with it."""
        before = self._timeouts
        with self._opening:
            if self._timeouts != before:
                raise TimeoutError
            try:
                yield
            except TimeoutError:
                self._timeouts += 1
                raise

    def _exchange(
        self,
        connection: http.client.HTTPConnection,
        method: str,
        path: str,
        body: bytes | None,
        limit: int,
    ) -> tuple[int, bytes]:
        start = time.monotonic()

        def respond(plain: socket.socket, method: str) -> http.client.HTTPResponse:
            hurried: Any = _Hurried(plain, start + self._timeout)
            return http.client.HTTPResponse(hurried, method=method)

        connection.response_class = respond  # type: ignore[assignment]
        if connection.sock:
            connection.sock.settimeout(self._timeout)
        connection.request(method, path, body, self._headers)
        content = bytearray()
        with connection.getresponse() as response:
            is_slow = time.monotonic() - start > self._timeout * _SLOW_SHARE
            self._slow = self._slow + 1 if is_slow else 0
            while chunk := response.read1(1 << 16):
                content += chunk
                if len(content) > limit:  # Too long to be right, which the caller will find.
                    connection.close()
                    break
            return response.status, bytes(content)
