import json
from dataclasses import replace

import pytest
import typer
from typer.testing import CliRunner

from python_backend.cli.devices import devices
from python_backend.core.errors import DeviceError
from python_backend.core.samples import BodySample
from python_backend.sensors import survey as module
from python_backend.sensors.catalogue import BODY_DEVICES
from python_backend.sensors.driver import Driver
from python_backend.sensors.signals.discovery import Found
from python_backend.sensors.survey import DEVICES, survey
from tests.sensors.kinect_sdk import FLOOR, lifting_the_right_arm


class Tracker(Driver):
    problem = None

    def __init__(self, hz=30, frames=20, people=1, floor=FLOOR, problem=None, refusal=None):
        bodies = lifting_the_right_arm(people)
        self.samples = [BodySample(5 + frame / hz, bodies, floor) for frame in range(frames)]
        self.problem, self.refusal, self.closed = problem, refusal, False

    def open(self, clock, wake):
        if self.refusal:
            raise DeviceError(self.refusal)

    def read(self, now_s):
        return self.samples

    def close(self):
        self.closed = True


def statuses(*trackers):
    found = survey([replace(DEVICES[0], driver=lambda t=t: t) for t in trackers], 0, find=list)
    assert all(tracker.closed for tracker in trackers)
    return found


def run(*arguments):
    app = typer.Typer()
    app.command()(devices)
    result = CliRunner().invoke(app, arguments)
    assert result.exit_code == 0
    return result.stdout


@pytest.mark.parametrize(
    ("tracker", "connected", "rate_hz", "fix"),
    [
        (Tracker(hz=15), True, 15.0, "should send 30 samples a second"),
        (Tracker(people=0), True, 30.0, "Nobody is in view"),
        (Tracker(floor=None), True, 30.0, "floor is not in view"),
        (Tracker(problem="It fell out."), False, 30.0, "It fell out."),
        (Tracker(refusal="Plug it in."), False, None, "Plug it in."),
        (Tracker(frames=0), False, None, "sends nothing"),
        (Tracker(frames=1), False, None, "sends nothing"),
    ],
)
def test_each_fault_gets_its_own_remedy(tracker, connected, rate_hz, fix):
    (status,) = statuses(tracker)

    assert (status.connected, status.rate_hz, len(status.fixes)) == (connected, rate_hz, 1)
    assert fix in status.fixes[0]


def test_every_body_device_is_surveyed():
    # A headset is the client's to open, so only a visit can try it.
    assert set(BODY_DEVICES) - {"headset"} <= {device.name for device in DEVICES}


def test_an_absent_device_does_not_hide_a_working_one(monkeypatch):
    found = statuses(Tracker(refusal="Plug it in."), Tracker())
    monkeypatch.setattr(module, "survey", lambda: found)

    assert run().splitlines() == [
        "kinect: not connected",
        "  - Plug it in.",
        "kinect: connected, 30.0 Hz, ready",
    ]


def test_a_likely_device_is_listed_unopened(monkeypatch):
    found = survey([], 0, lambda: [Found("glove:COM3", "Name it.")])
    monkeypatch.setattr(module, "survey", lambda: found)

    assert run().splitlines() == ["glove:COM3: found", "  - Name it."]


def test_the_command_succeeds_whatever_is_plugged_in_and_prints_only_json(monkeypatch, port):
    monkeypatch.setenv("LIMBWISE_VMC", f"127.0.0.1:{port}")
    listed = json.loads(run("--json"))["devices"]

    assert [status["name"] for status in listed][: len(DEVICES)] == [
        device.name for device in DEVICES
    ]
    assert all(status["connected"] or status["fixes"] for status in listed)
