import json
import socket
from contextlib import ExitStack, closing
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest

from shaderbuild import UsageError
from shaderbuild.builder.watch.server import Server
from toy_project import PACKED, Watcher


def request(url, path, method="GET", **headers):
    connection = HTTPConnection(urlsplit(url).netloc, timeout=60)
    connection.request(method, path, headers=headers)
    return closing(connection.getresponse())


def status(url, path, **keywords):
    with request(url, path, **keywords) as response:
        return response.status


def batch(stream):
    """The changes up to the next `built` event, and that."""
    changes = []
    for line in stream:
        if line.startswith(b"event: "):
            data = json.loads(stream.readline().removeprefix(b"data: "))
            if line == b"event: built\n":
                return changes, data
            changes.append(data)


@pytest.fixture
def url(project):
    with Server("127.0.0.1", 0) as server:
        server.publish(project.build())
        yield server.url


def test_a_game_hears_of_each_change_and_fetches_it_by_hash(project):
    with Watcher(project, "-j1", "--serve", "0") as watcher:
        url = watcher.report()["url"]
        assert url.startswith("http://127.0.0.1:") and url in watcher.errors
        with request(url, "/events") as stream:
            added = {"kind": "added", "interface_changed": True}
            assert batch(stream)[0] == [added | entry for entry in project.artifacts()]

            text = project.config.read_text().replace(PACKED, PACKED + "options.level = 2\n")
            project.write("next", text).replace(project.config)
            changes, built = batch(stream)
            assert [(c["kind"], c["interface_changed"]) for c in changes] == [
                ("changed", False)
            ] * 3
            assert built["compiled"] == 3
            for path in (f"/objects/{changes[2]['hash']}", f"/{changes[2]['path']}"):
                with request(url, path) as response:
                    assert response.read() == b"\2listing\npacked_third\n"

            project.write("next", "3rd").replace(project.folder / "shaders/b.toy")
            changes, built = batch(stream)
            assert (changes, built["failed"]) == ([], 1)
        with request(url, "/manifest.json") as response:
            assert response.read() == project.manifest.read_bytes()


def test_nothing_outside_the_store_is_served(project, url):
    name = "0" * 64
    project.write("out/objects/notes.txt", "mine")
    (project.output / f"objects/{name}.pak").symlink_to(project.config)
    paths = ["/", "/objects/", "/objects/notes.txt", "/.shaderbuild/snapshot", f"/objects/{name}"]
    paths += [f"/objects/{name}.pak", "/objects/../../shaderbuild.toml", "/%2e%2e/shaderbuild.toml"]
    assert {status(url, path) for path in paths} == {404}
    assert status(url, "/manifest.json", method="PUT") == 501


@pytest.mark.parametrize(
    ("headers", "expected"),
    [
        ({"Host": "localhost:7780"}, 200),
        ({"Host": "[::1]"}, 200),
        ({"Host": "rebound.example"}, 403),
        ({"Host": "127.0.0.1.example"}, 403),
        ({"Host": "192.0.2.1"}, 403),
        ({"Host": ""}, 403),
        ({"Origin": "http://localhost:5173"}, 200),
        ({"Origin": "https://page.example"}, 403),
        ({"Origin": "http://localhost.page.example"}, 403),
        ({"Origin": "null"}, 403),
    ],
    ids=str,
)
def test_host_and_origin_are_checked(url, headers, expected):
    assert [status(url, path, **headers) for path in ("/manifest.json", "/events")] == [
        expected
    ] * 2


def test_a_port_in_use_is_an_error(project):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        process = project.start("watch", "--serve", str(taken.getsockname()[1]))
        assert "error: cannot listen on 127.0.0.1, port" in process.communicate(timeout=60)[1]
    assert process.returncode == 2


def test_a_name_that_no_host_can_have_is_an_error():
    with pytest.raises(UsageError, match=r"cannot listen on é\.\.x, port 0: \w"):
        Server("é..x", 0)


def test_many_connections_can_wait_for_the_first_build(project):
    result = project.build()
    with Server("127.0.0.1", 0) as server, ExitStack() as stack:
        games = [HTTPConnection(*server.server_address, timeout=10) for _ in range(40)]
        for game in games:
            stack.callback(game.close)
            game.request("GET", "/" + result.artifacts[0].reflection.removesuffix(".json"))
        server.publish(result)
        assert {json.load(game.getresponse())["entry_point"] for game in games} == {"first"}
