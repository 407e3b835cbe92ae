"""The shared cache, against a real nginx."""

import hashlib
import shutil
import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from google.protobuf.empty_pb2 import Empty
from google.protobuf.unknown_fields import UnknownFieldSet

from nginx import TOKEN, nginx
from shaderbuild.builder import action_result
from shaderbuild.builder.config import CacheSettings
from shaderbuild.builder.http_cache import HttpCache
from toy_project import LISTING, PACKED, ToyProject


@pytest.fixture
def server(tmp_path_factory, monkeypatch):
    monkeypatch.delenv("SHADERBUILD_CACHE_TOKEN", raising=False)
    with nginx(tmp_path_factory.mktemp("nginx")) as server:
        yield server


def share(project, url, more=""):
    project.configure(f'{PACKED}{LISTING}[cache]\nurl = "{url}"\ntimeout = 60\n{more}')


def checkout(project, name="second"):
    copy = ToyProject(project.folder.with_name(name))
    ignore = shutil.ignore_patterns("out")
    shutil.copytree(project.folder, copy.folder, ignore=ignore, dirs_exist_ok=True)
    return copy


def fields(message):
    """As Google's own library reads them."""
    return [(each.field_number, each.data) for each in UnknownFieldSet(Empty.FromString(message))]


def test_a_second_checkout_does_no_work_and_gets_the_same_manifest(project, server):
    project.shader("b", "old_name +lib.txt")
    project.write("lib.txt", "included")
    share(project, server.url)
    first = project.build()
    second = checkout(project)
    result = second.build()
    assert (first.compiled, result.translated, result.compiled) == (4, 0, 0)
    assert result.diagnostics == first.diagnostics != []
    assert second.artifacts() == project.artifacts()

    second.write("lib.txt", "other")
    assert second.work() == (4, 1)
    third = checkout(second, "third")
    third.shader("a", "first\nsecond")
    assert third.work() == (4, 0)
    assert third.artifacts() == second.artifacts()


def test_each_result_is_a_real_action_result_that_names_its_blobs(project, server):
    share(project, server.url)
    project.build()
    paths = set()
    for file in (server.store / "ac").iterdir():
        for number, output_file in fields(file.read_bytes()):
            (_, path), (_, digest) = described = fields(output_file)
            assert [number, *dict(described), *dict(fields(digest))] == [2, 1, 2, 1, 2]
            name, size = dict(fields(digest)).values()
            content = (server.store / "cas" / name.decode()).read_bytes()
            assert (hashlib.sha256(content).hexdigest(), len(content)) == (name.decode(), size)
            paths.add(path.decode())
    assert {entry["path"] for entry in project.artifacts() if entry["format"] == "packed"} < paths


def test_fields_that_a_server_adds_are_passed_over():
    files = {"a": ("0" * 64, 300)}
    assert action_result.decode(b"\x20\x00" + action_result.encode(files) + b"\x4a\x01x") == files


def test_a_warm_checkout_fills_a_new_cache_unless_it_is_read_only(project, server):
    project.configure(PACKED + LISTING)
    project.build()
    share(project, server.url, "read_only = true")
    assert project.work() == (0, 0) and not server.store.exists()
    share(project, server.url)
    assert project.work() == (0, 0)
    share(project, server.url, "read_only = true")
    assert checkout(project).work() == (0, 0)


def test_the_token_comes_from_the_environment(project, server, monkeypatch):
    share(project, server.url + "private/team")
    (warning,) = project.build().diagnostics
    assert "with 401; check SHADERBUILD_CACHE_TOKEN" in warning.message
    monkeypatch.setenv("SHADERBUILD_CACHE_TOKEN", TOKEN)
    assert checkout(project).work() == (6, 3)
    assert checkout(project, "third").work() == (0, 0)


@pytest.mark.parametrize("damage", ["cas altered", "cas longer", "ac garbage", "ac swapped"])
def test_a_corrupt_cache_costs_one_warning_and_is_mended(project, server, damage):
    share(project, server.url)
    project.build()
    files = sorted((server.store / damage.split()[0]).iterdir())
    contents = [file.read_bytes() for file in files]
    for file, own, other in zip(files, contents, contents[1:] + contents[:1], strict=True):
        spoilt = {"altered": own[::-1], "longer": own * 50, "garbage": b"<html>", "swapped": other}
        file.write_bytes(spoilt[damage.split()[1]])
    second = checkout(project)
    result = second.build()
    (warning,) = result.diagnostics
    assert "gave damaged files" in warning.message and result.compiled == 3
    assert second.artifacts() == project.artifacts()
    assert checkout(project, "third").work() == (0, 0)


@pytest.mark.parametrize("said", ["cannot be reached", "did not answer in 0.2 s"])
def test_a_cache_that_is_down_or_slow_costs_one_warning(project, said):
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        if "answer" in said:
            ours.listen()
        url = f"http://127.0.0.1:{ours.getsockname()[1]}"
        project.configure(f'{PACKED}[cache]\nurl = "{url}"\ntimeout = 0.2')
        result = project.build()
        (warning,) = result.diagnostics
        assert said in warning.message and (result.ok, result.compiled) == (True, 3)
        assert project.build().diagnostics == []


def test_a_server_that_keeps_no_connection_is_not_sent_more_than_it_lets_wait():
    waiting, counts = [], []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            waiting.append(self)
            counts.append(len(waiting))
            time.sleep(0.05)
            waiting.remove(self)
            self.send_error(404)

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as small:
        threading.Thread(target=small.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{small.server_port}/"
        cache = HttpCache(CacheSettings(url=url, read_only=False, timeout=60))
        with ThreadPoolExecutor(16) as threads:
            assert list(threads.map(cache.get, map(str, range(32)))) == [None] * 32
        small.shutdown()
    assert max(counts) <= small.request_queue_size
