"""`watch --serve`: stream changes to a running game, and serve the artifacts that they name."""

from __future__ import annotations

import ipaddress
import json
import re
import socket
import socketserver
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler
from queue import Empty, SimpleQueue
from typing import Any
from urllib.parse import urlsplit

from shaderbuild.builder.output.changes import changes_between
from shaderbuild.builder.output.folder import MANIFEST, OBJECTS, content_of
from shaderbuild.builder.output.manifest import format_lines, format_manifest
from shaderbuild.builder.result import BuildResult, Change
from shaderbuild.builder.tracking.file_states import digest_of
from shaderbuild.errors import UsageError

_OBJECT = re.compile(rf"/{OBJECTS}/([0-9a-f]{{64}})(\.[\w.-]+)?", re.ASCII)
_SUFFIX_START = len(f"{OBJECTS}/") + 64
_KEEP_ALIVE = 10.0
_MOST_UNREAD = 1000


class Server(socketserver.ThreadingTCPServer):
    """Listens from the start, and answers from the first `publish` on."""

    daemon_threads = True
    request_queue_size = socket.SOMAXCONN  # A game that starts asks for everything at once.
    allow_reuse_address = hasattr(socket, "AF_UNIX")  # On Windows it would let two share a port.

    def __init__(self, host: str, port: int) -> None:
        self.address_family = socket.AF_INET6 if ":" in host else socket.AF_INET
        try:
            super().__init__((host, port), _Handler)
        except (OSError, TypeError) as error:  # The second is for a name that cannot be encoded.
            cause = getattr(error, "strerror", error)
            raise UsageError(f"cannot listen on {host}, port {port}: {cause}") from None
        self.host = host.lower()
        self.url = f"http://{f'[{host}]' if ':' in host else host}:{self.server_address[1]}/"
        self.result: BuildResult | None = None
        self._suffixes = {".json"}
        self._lock = threading.Lock()
        self._listeners: set[SimpleQueue[bytes]] = set()

    def publish(self, result: BuildResult) -> None:
        with self._lock:
            is_first, self.result = self.result is None, result
            paths = (change.artifact.path for change in result.changes)
            self._suffixes = self._suffixes | {path[_SUFFIX_START:] for path in paths}
            if is_first:  # Requests are waiting, so all that answers them must be set by now.
                threading.Thread(target=self.serve_forever, args=[0.1], daemon=True).start()
            batch = _batch(result, result.changes) if self._listeners else b""
            for listener in list(self._listeners):
                if listener.qsize() < _MOST_UNREAD:
                    listener.put(batch)
                else:  # It is dropped, and starts afresh when it connects again.
                    listener.put(b"")
                    self._listeners.remove(listener)

    def subscribe(self) -> SimpleQueue[bytes]:
        """Batches of events: first all that there is, then each build's. An empty one ends it."""
        listener: SimpleQueue[bytes] = SimpleQueue()
        with self._lock:
            result = self.result
            assert result
            listener.put(_batch(result, changes_between(result.output, [], result.artifacts)))
            self._listeners.add(listener)
        return listener

    def unsubscribe(self, listener: SimpleQueue[bytes]) -> None:
        with self._lock:
            self._listeners.discard(listener)

    def stored(self, path: str) -> bytes | None:
        """Only content that has the hash asked for, so no link or stray file leaks anything."""
        assert self.result
        if match := _OBJECT.fullmatch(path):
            for suffix in [match[2]] if match[2] else self._suffixes:
                content = content_of(str(self.result.output / OBJECTS / (match[1] + suffix)))
                if content is not None and digest_of(content) == match[1]:
                    return content
        return None

    def server_close(self) -> None:
        if getattr(self, "result", None):
            self.shutdown()
        super().server_close()


def _batch(result: BuildResult, changes: list[Change]) -> bytes:
    events = [("change", change.to_json()) for change in changes] + [("built", result.to_json())]
    return "".join(f"event: {name}\ndata: {json.dumps(data)}\n\n" for name, data in events).encode()


def _host_of(url: str) -> str:
    try:
        return urlsplit(url).hostname or ""
    except ValueError:
        return ""


def _address(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address("127.0.0.1" if host == "localhost" else host)
    except ValueError:
        return None


class _Handler(BaseHTTPRequestHandler):
    server: Server
    timeout = 30
    disable_nagle_algorithm = True

    def handle(self) -> None:
        with suppress(OSError):  # The game has gone.
            super().handle()

    def log_message(self, format: str, *args: Any) -> None:
        pass

    def do_GET(self) -> None:
        path = self.path.partition("?")[0]
        result = self.server.result
        assert result
        if refusal := self._refusal():
            self.send_error(403, explain=refusal)
        elif path == "/events":
            self._stream()
        elif path == f"/{MANIFEST}":
            self._reply("application/json", format_manifest([format_lines(result.artifacts)]))
        elif (content := self.server.stored(path)) is not None:
            self._reply("application/octet-stream", content)
        else:
            self.send_error(404)

    def _refusal(self) -> str:
        """A web page can reach loopback too: by its own origin, or by a name that it rebinds."""
        host = _host_of(f"//{self.headers['Host'] or ''}")
        address, own = _address(host), _address(self.server.host)
        is_local = own is not None and own.is_loopback
        if host != self.server.host and (not address or (is_local and not address.is_loopback)):
            return "The Host header is missing, or names another server"
        if (origin := self.headers["Origin"]) is not None:
            page = _address(_host_of(origin))
            if not (page and page.is_loopback and re.fullmatch(r"https?://[\w.:\[\]]+", origin)):
                return "Only a page from this machine may use this server"
        return ""

    def _reply(self, kind: str, content: bytes | None) -> None:
        self.send_response(200)
        self.send_header("Content-Type", kind)
        self.send_header("Cache-Control", "no-store")
        self.send_header("X-Content-Type-Options", "nosniff")
        if origin := self.headers["Origin"]:
            self.send_header("Access-Control-Allow-Origin", origin)
        if content is not None:
            self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content or b"")

    def _stream(self) -> None:
        listener = self.server.subscribe()
        try:
            self._reply("text/event-stream", None)
            while True:
                try:
                    batch = listener.get(timeout=_KEEP_ALIVE)
                except Empty:
                    batch = b":\n\n"
                if not batch:
                    return
                self.wfile.write(batch)
        finally:
            self.server.unsubscribe(listener)
