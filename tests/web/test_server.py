import json
from contextlib import ExitStack
from http.client import HTTPConnection
from socket import create_connection, create_server
from threading import enumerate as threads
from time import perf_counter, sleep

import pytest
from msgspec import msgpack
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from protocol.generate_typescript import OUTPUT, typescript
from python_backend.core.commands import Pause
from python_backend.core.errors import LimbwiseError
from python_backend.link import web_files
from python_backend.link.messages import PROTOCOL, Hello, Ping, Request
from python_backend.link.server import Server
from python_backend.link.web import page
from tests.web.browser import WEB, until
from tests.web.stand_in import stand_in


def get(port, path, **headers):
    connection = HTTPConnection("127.0.0.1", port + 2, timeout=60)
    connection.request("GET", path, headers=headers)
    with connection.getresponse() as response:
        return response, response.read()


def socket(port, **options):
    return connect(f"ws://127.0.0.1:{port + 2}/socket", proxy=None, close_timeout=0.1, **options)


def first(link, kind):
    while (message := msgpack.decode(link.recv(60))).get("type", "frame") != kind:
        link.send(msgpack.encode(Ping()))
    return message


def test_the_typescript_types_are_up_to_date():
    assert OUTPUT.read_text("utf-8") == typescript(), "run python -m protocol.generate_typescript"


def test_the_lock_file_names_no_registry():
    packages = json.loads((WEB / "package-lock.json").read_bytes())["packages"]
    assert not [name for name, package in packages.items() if "resolved" in package]


def test_the_page_and_every_avatar_are_served(backend, port):
    response, html = get(port, "/?role=patient", Host=f"localhost:{port + 2}")
    assert b"page.js" in html
    assert "frame-ancestors 'none'" in response.headers["Content-Security-Policy"]
    assert get(port, "/page.js")[0].headers["Content-Type"].startswith("text/javascript")
    for build in json.loads(get(port, "/avatars.json")[1])["builds"]:
        assert get(port, f"/{build['file']}")[1].startswith(b"glTF")


@pytest.mark.parametrize("path", ["/../web.py", "/..%2Fweb.py", "/..\\web.py", "/nothing.js"])
def test_nothing_else_is_served(backend, port, path):
    assert get(port, path)[0].status == 404


@pytest.mark.parametrize("path", ["/", "/socket"])
@pytest.mark.parametrize("host", ["clinic.example:{}", "localhost.example:{}", "127.0.0.1", ""])
def test_unknown_hosts_are_refused(backend, port, path, host):
    assert get(port, path, Host=host.format(port + 2))[0].status == 403


@pytest.mark.parametrize("origin", ["https://clinic.example", "null", "http://127.0.0.1:1"])
def test_other_origins_are_refused(backend, port, origin):
    assert get(port, "/", Origin=origin)[0].status == 403
    with pytest.raises(InvalidStatus, match="403"):
        socket(port, origin=origin)


def test_a_page_that_was_not_built_says_how_to_build_it(backend, port, monkeypatch, tmp_path):
    monkeypatch.setattr(web_files, "PAGE", tmp_path / "page")
    assert b"pip install" in get(port, "/")[1]


def test_a_taken_port_is_named(port):
    taken = pytest.raises(LimbwiseError, match=f"Port {port + 2} cannot be used")
    with create_server(("127.0.0.1", port + 2)), Server(port) as server, taken, page(server):
        pass


def test_a_closing_page_is_heard_out_and_gives_up_the_patients_place(backend, port):
    with socket(port, origin=f"http://127.0.0.1:{port + 2}") as link:
        link.send(msgpack.encode(Hello(PROTOCOL, "page", "patient")))
        assert first(link, "welcome")["scene"]["missing"] == ["left_arm"]
        link.send(msgpack.encode(Request(1, Pause("Gone."))))
    assert until(lambda: backend.of(Pause)) == [Pause("Gone.", "patient")]
    until(lambda: not backend.server.hub.has("patient"))


def test_bad_messages_are_refused_and_huge_ones_disconnect(backend, port):
    with socket(port) as link:
        link.send("hello")
        assert first(link, "refused")["code"] == "malformed"
        with pytest.raises(ConnectionClosed):
            link.send(bytes(2**17))
            first(link, "welcome")
    with socket(port) as link:
        assert first(link, "frame")["seq"] > 0


def test_a_stalled_page_gets_the_newest_frame_and_no_backlog(port):
    with Server(port) as server, page(server), socket(port) as link:
        link.send(msgpack.encode(Ping()))
        until(lambda: server.transports[0].receive())
        sleep(0.9)
        for seq in range(1000):
            server.publish(msgpack.encode({"seq": seq}))
        link.send(msgpack.encode(Ping()))
        assert first(link, "frame")["seq"] == 999


def test_a_page_that_reads_nothing_holds_up_neither_frames_nor_the_end(port):
    before = set(threads())
    with ExitStack() as outliving, Server(port) as server, page(server):
        outliving.enter_context(create_connection(("127.0.0.1", port + 2)))
        link = outliving.enter_context(socket(port, max_queue=1, max_size=None))
        for _ in range(1000):  # Far more than the sockets' buffers hold.
            link.send(msgpack.encode(Ping()))
            server.poll()
            server.publish(bytes(2**14))
            sleep(0.001)
        ending_s = perf_counter()
    assert perf_counter() - ending_s < 30, "it waited for the page to give up"
    until(lambda: not [one for one in set(threads()) - before if one.name.startswith("page")])


def test_the_port_can_be_used_again_at_once(built, port):
    for _ in range(2):
        with stand_in(port):
            assert get(port, "/")[0].status == 200
