from contextlib import closing
from queue import Queue
from threading import Event

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from python_backend.core.clock import VirtualClock
from python_backend.core.errors import DeviceError
from python_backend.core.signals import SignalSample
from python_backend.sensors.signals import listener
from python_backend.sensors.signals.source import Stamper


class Scripted(listener.SignalListener):
    """Hangs between samples, as a driver stuck in a library would."""

    name, kind, silence, rate_hz = "rig", "emg", "Look at it.", 100.0

    def __init__(self):
        super().__init__()
        self.script, self.clock = Queue(), VirtualClock()
        self.woken = Event()

    def _listen(self, clock):
        while True:
            try:
                step = self.script.get()
                if isinstance(step, Exception):
                    raise step
                yield step
            finally:
                self.script.task_done()

    def play(self, *steps):
        for step in steps:
            self.script.put(step)
        self.script.join()

    def close(self):
        if self._thread is not None:
            self._closing.set()
            self.script.put(None)
        super().close()


def row(at_s, channels=2):
    return SignalSample(at_s, np.ones((1, channels)))


@pytest.fixture
def rig():
    with closing(Scripted()) as rig:
        rig.script.put(row(0.0))
        rig.open(rig.clock, rig.woken.set)
        rig.play()
        yield rig


def test_silence_is_noticed_even_while_the_thread_hangs(rig):
    assert rig.problem is None and rig.woken.is_set()
    rig.clock.advance_to(0.6)
    assert rig.problem == "rig: No signal. Look at it."
    rig.play(row(0.6))
    assert rig.problem is None


def test_a_failure_is_reported_at_once_and_the_driver_connects_again(rig):
    rig.play(RuntimeError("burnt"), None)
    assert "burnt" in rig.problem
    rig.play(row(0.01))
    assert rig.problem is None


def test_an_unread_backlog_keeps_its_newest_seconds_and_marks_the_gap(rig):
    rig.read(0.0)
    rig.play(*(row(i / 100) for i in range(1, 1001)))
    samples = rig.read(10.0)
    assert (samples[0].captured_s, samples[-1].captured_s) == (8.0, 10.0)
    assert [sample.after_gap for sample in samples] == [True] + [False] * 200


def test_a_flood_is_bounded_in_bytes(rig, monkeypatch):
    monkeypatch.setattr(listener, "BACKLOG_BYTES", 160)
    rig.play(*[row(0.0)] * 100)
    assert len(rig.read(0.0)) == 10


def test_rows_of_another_shape_are_withheld_and_explained(rig):
    rig.read(0.0)
    rig.clock.advance_to(1.0)
    rig.play(row(1.0, channels=3))
    assert not rig.read(1.0) and "from 2 to 3" in rig.problem


def test_a_device_that_fails_at_once_does_not_open():
    rig = Scripted()
    rig.script.put(DeviceError("Plug it in."))
    with pytest.raises(DeviceError, match="rig: Plug it in"):
        rig.open(rig.clock, lambda: None)
    rig.close()


def test_samples_that_arrive_in_a_burst_keep_their_spacing():
    stamp = Stamper()
    times = [stamp(5000 + i / 10, at) for i, at in enumerate([0.0, 0.1, 0.5, 0.5, 0.5, 0.5])]
    assert times == pytest.approx([0.0, 0.1, 0.2, 0.3, 0.4, 0.5], abs=0.005)


@given(st.lists(st.tuples(st.floats(0, 2**32), st.floats(0, 5))))
def test_no_device_clock_puts_a_stamp_far_from_its_arrival(steps):
    stamp, now_s = Stamper(), 0.0
    for device_s, wait_s in steps:
        now_s += wait_s
        assert now_s - 1.001 < stamp(device_s, now_s) <= now_s
