"""The Kinect driver's own logic, on any system, over a reader that the test feeds."""

import sys
import threading
from queue import Queue

import pytest

from python_backend.core.clock import VirtualClock
from python_backend.core.errors import DeviceError
from python_backend.core.samples import BodySample
from python_backend.sensors import kinect
from python_backend.sensors.catalogue import BODY_DEVICES
from python_backend.sensors.kinect import KinectDriver
from python_backend.sensors.kinect_repairs import KinectFrame
from tests.sensors.waiting import until


class Sensor:
    """Each item fed is a frame's ticks, seconds of silence as a float, or an error to raise."""

    def __init__(self):
        self.plugged = True
        self.opens = self.closes = self.wakes = 0
        self.items = Queue()
        self.driver = KinectDriver(self.connect)
        self._taken = False

    def start(self, first=1):
        self.items.put(first)
        self.driver.open(VirtualClock(), self.wake)

    def feed(self, *items):
        """Return once the driver has dealt with them all."""
        for item in items:
            self.items.put(item)
        until(lambda: not self.items.unfinished_tasks)

    def times(self):
        return [round(sample.captured_s * 30) for sample in self.driver.read(0.0)]

    def wake(self):
        self.wakes += 1

    def connect(self):
        self.opens += 1
        return self

    def available(self):
        return self.plugged

    def wait(self, clock, seconds):
        if self._taken:
            self._taken = False
            self.items.task_done()
        if self.items.empty():
            threading.Event().wait(0.002)
            return None
        item, self._taken = self.items.get(), True
        if isinstance(item, Exception):
            raise item
        if isinstance(item, float):
            return clock.advance_to(clock.now() + item)
        clock.advance_to(clock.now() + 1 / 30)
        return KinectFrame(item, BodySample(clock.now(), []))

    def close(self):
        self.closes += 1


@pytest.fixture
def sensor(monkeypatch):
    monkeypatch.setattr(kinect, "RETRY_S", 0.01)
    sensor = Sensor()
    yield sensor
    sensor.driver.close()
    assert sensor.closes == sensor.opens
    assert "kinect" not in [thread.name for thread in threading.enumerate()]


def test_each_frame_wakes_the_loop_and_is_read_once_oldest_first(sensor):
    sensor.start()
    sensor.feed(2, 3)

    assert (sensor.times(), sensor.wakes, sensor.driver.problem) == ([1, 2, 3], 3, None)
    assert sensor.times() == []


def test_a_sensor_that_repeats_its_last_frame_counts_as_silent(sensor):
    sensor.start()
    sensor.feed(*[1] * 15)

    assert sensor.times() == [1]
    assert sensor.driver.problem == kinect.NO_FRAMES


def test_a_few_dropped_frames_are_no_problem(sensor):
    sensor.start()
    sensor.feed(0.2)

    assert sensor.driver.problem is None


def test_a_replugged_sensor_is_heard_though_its_own_time_starts_again(sensor):
    sensor.start(9000)
    sensor.plugged = False
    sensor.feed(1.0)
    assert sensor.driver.problem == kinect.UNPLUGGED

    sensor.plugged = True
    sensor.feed(1)
    assert (sensor.times(), sensor.driver.problem, sensor.opens) == ([1, 32], None, 1)


def test_long_silence_opens_the_sensor_afresh_without_repeating_a_frame(sensor):
    sensor.start()
    sensor.feed(7.0, 1, 2)

    assert (sensor.times(), sensor.opens) == ([1, 213], 2)


@pytest.mark.parametrize("error", [DeviceError("The cable broke."), ValueError("The cable broke.")])
def test_an_error_becomes_the_problem_until_frames_return(sensor, error):
    sensor.start()
    sensor.feed(error)
    assert "The cable broke." in sensor.driver.problem

    sensor.feed(2)
    assert (sensor.times(), sensor.driver.problem) == ([1, 2], None)


def test_a_loop_that_stops_reading_finds_only_the_newest_samples(sensor):
    sensor.start()
    sensor.feed(*range(2, 1001))

    assert sensor.times() == list(range(1001 - kinect.BACKLOG, 1001))


@pytest.mark.parametrize(
    ("plugged", "message"), [(False, "No Kinect v2 is connected"), (True, "sends nothing")]
)
def test_opening_fails_when_no_frame_comes(sensor, plugged, message):
    sensor.plugged = plugged

    with pytest.raises(DeviceError, match=message):
        sensor.start(7.0)


def test_a_closed_driver_opens_again_with_nothing_left_over(sensor):
    sensor.start()
    sensor.feed(2, 3)
    sensor.driver.close()
    sensor.driver.close()
    sensor.start(3)

    assert sensor.times() == [1]


@pytest.mark.skipif(sys.platform == "win32", reason="for other systems")
def test_other_systems_are_told_what_to_use():
    with pytest.raises(DeviceError, match=r"only on Windows.*--body sim"):
        BODY_DEVICES["kinect"]().open(VirtualClock(), lambda: None)
