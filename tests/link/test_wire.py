from itertools import islice

import msgpack
import pytest
import zmq
from hypothesis import given
from hypothesis import strategies as st

from protocol import make_golden
from protocol.client import watch
from python_backend.core.commands import Answer, Stop
from python_backend.core.errors import LimbwiseError
from python_backend.core.events import Ended, TrialBegan, TrialEnded, Vibrated
from python_backend.core.scene import Scene
from python_backend.link.client import Client
from python_backend.link.hub import Hub
from python_backend.link.server import Server
from tests.visits import PATIENCE_S, running, until, write_script


class Line:
    """A hub, and what it has said."""

    def __init__(self, **hello):
        self.said = []
        self.hub = Hub(lambda _, data: self.said.append(msgpack.unpackb(data)))
        self.hello = {"type": "hello", "protocol": 1, "client": "c", "role": "therapist"} | hello
        self.say(self.hello)

    def say(self, message, sender=b"a", now_s=0.0):
        return self.hub.receive(now_s, sender, msgpack.packb(message))


def test_the_golden_messages_are_current():
    files = dict(make_golden.files())
    assert {path: path.read_bytes() for path in make_golden.FOLDER.iterdir()} == files


def test_a_command_counts_once_even_across_a_reconnection():
    line, stop = Line(), {"type": "command", "id": 1, "body": {"type": "stop"}, "new": "key"}
    assert line.say(stop) == Stop()
    line.say(line.hello, b"b")
    assert line.say(stop, b"b") is None
    assert line.said[-1] == {"type": "ack", "id": 1}


def test_events_are_resent_until_acknowledged_but_not_old_scenes_or_pulses():
    line = Line()
    for report in (Scene(text="old"), TrialBegan(0, "x"), Vibrated(0, "a", "a", 1, 1), Scene()):
        line.hub.report(report)
    line.said.clear()
    line.hub.tend(0.3)
    assert [message["id"] for message in line.said] == [2, 4]
    for message in line.said:
        line.say({"type": "ack", "id": message["id"]})
    assert line.hub.delivered


def test_a_silent_client_is_forgotten_and_told_to_say_hello():
    line = Line(capabilities=["questions"])
    assert line.hub.answerable
    line.hub.tend(4.0)
    assert not line.hub.answerable
    line.say({"type": "ping"})
    assert line.said[-1]["code"] == "hello_first"


def test_another_protocol_is_refused_with_both_versions():
    (refusal,) = Line(protocol=2).said
    assert refusal["code"] == "version"
    assert "protocol 2" in refusal["reason"]
    assert "speaks 1" in refusal["reason"]


def test_an_answer_is_signed_by_the_senders_role_and_an_observer_cannot_give_one():
    body = {"type": "answer", "question": 1, "value": 4, "by": "patient"}
    answer = {"type": "command", "id": 1, "body": body}
    assert Line().say(answer) == Answer(1, 4, "therapist")
    assert Line(role="observer").say(answer) is None


@given(
    st.binary(max_size=60)
    | st.sampled_from(
        [
            b"\x81\xa1x" + b"\x91" * 15_000,
            b"\xdd\xff\xff\xff\xff",
            b"\x81\xa4type\xa2\xff\xfe",
            bytes(20_000),
            msgpack.packb({"type": "command", "id": 1, "body": {"type": "answer", "value": 11}}),
        ]
    )
)
def test_a_malformed_message_is_refused_and_counted(data):
    line = Line()
    assert line.hub.receive(0.0, b"a", data) is None
    assert (line.hub.refused, line.said[-1]["code"]) == (1, "malformed")


@pytest.mark.parametrize("offset", [0, 1])
def test_a_port_in_use_gets_a_message(port, offset):
    with zmq.Context() as context, context.socket(zmq.PUB) as other:
        other.bind(f"tcp://127.0.0.1:{port + offset}")
        with pytest.raises(LimbwiseError, match=f"Port {port + offset} .* --port"):
            Server(port)


def test_a_client_that_never_reads_cannot_hold_up_the_backend(port):
    with Server(port) as server, Client(port) as stalled:
        until(stalled, lambda _: _greeted(server, stalled))
        for _ in range(20_000):
            server.publish(bytes(1500))
            server.hub.report(TrialBegan(0.0, "x" * 1000))
            server.poll()
        assert server.hub.delivered  # It has been let go.


def _greeted(server, client):
    server.poll()
    return client.welcome


def test_late_and_restarted_clients_get_the_whole_scene_and_follow_a_new_backend(port, tmp_path):
    body = "session.show_target('sound_hand', up_degrees=0)\nsession.say(text)\nsession.rest(600)"
    script = write_script(tmp_path, body, "session, text=''")
    command = (
        "run",
        script,
        "--body",
        "sim",
        "--missing",
        "left_arm",
        "--headless",
        "--port",
        port,
    )
    with Client(port) as early:
        with running(*command, "--text", "first"):
            until(early, lambda _: early.scene and early.scene.text == "first")
            with Client(port) as late:
                until(late, lambda _: late.welcome and late.frame)
                assert len(late.welcome.scene.targets) == 1
            frames = [frame for frame, _ in islice(watch(port), 5)]
            assert len(frames[0]["rotations"]) == 16 * len(late.welcome.bones)
            assert frames[-1]["seq"] > frames[0]["seq"]
        with running(*command, "--text", "second"):
            until(early, lambda _: early.scene.text == "second")


def test_the_stop_works_while_the_script_hangs(port, tmp_path):
    body = "with session.trial('t'):\n  session.vibrate('chest', seconds=2)\n  10**10**9"
    command = ("run", write_script(tmp_path, body), "--body", "sim", "--affected", "right_arm")
    with (
        Client(port, "therapist") as client,
        running(*command, "--headless", "--port", port) as run,
    ):
        until(client, lambda _: client.scene and client.scene.trial)
        client.command(Stop("Enough."))
        events = until(client, lambda events: any(isinstance(e, Ended) for e in events))
        assert run.wait(PATIENCE_S) == 0
    assert (events[-1].status, events[-1].reason) == ("stopped", "Enough.")
    assert next(e for e in events if isinstance(e, TrialEnded)).outcome == "interrupted"
