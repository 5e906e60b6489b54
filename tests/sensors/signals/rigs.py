"""Stand-ins for the far end of each driver, and ways of waiting on a driver."""

import os
import select
from contextlib import contextmanager, suppress
from functools import cache
from itertools import count
from threading import Event, Thread

import pytest

from python_backend.core.clock import RealClock
from python_backend.sensors.signals import open_source
from tests.formats.signals.test_echo_area import screen, speckle
from tests.sensors.waiting import until


@cache
def scanner(number):
    """A scanner's screen with a name on it. The echo differs from one number to the next."""
    return screen(speckle(number))


def shows_only_echo(frame):
    return frame[90:290, 160:380].mean() > 30 and not frame[:64].any() and not frame[:, :130].any()


@contextmanager
def repeating(step, every_s=0.02):
    """Call `step(0)`, `step(1)`, … on a thread."""
    stop = Event()

    def run():
        for number in count():
            step(number)
            if stop.wait(every_s):
                return

    thread = Thread(target=run, daemon=True)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()


@contextmanager
def opened(text, **options):
    source = open_source(text, RealClock(), **options)
    try:
        yield source
    finally:
        source.close()


def take(source, wanted=1):
    samples = []
    until(lambda: samples.extend(source.read(0.0)) or len(samples) >= wanted)
    return samples


def lost(source, words):
    """Wait for the driver to complain in these words, and discard what came before."""
    until(lambda: words in (source.problem or ""))
    source.read(0.0)


def recovered(source):
    samples = take(source)
    until(lambda: source.problem is None)
    return samples


class Cable:
    """The device's end of a pseudo-terminal, whose port exists only while it is plugged in."""

    def __init__(self, port):
        if not hasattr(os, "openpty"):
            pytest.skip("needs pseudo-terminals")
        self.port, self.received = port, bytearray()

    def __enter__(self):
        import tty

        self._device, self._host = os.openpty()
        tty.setraw(self._host)
        os.set_blocking(self._device, False)
        self.port.symlink_to(os.ttyname(self._host))
        return self

    def __exit__(self, *_):
        self.port.unlink()
        os.close(self._device)
        os.close(self._host)

    def send(self, content):
        with suppress(BlockingIOError):
            os.write(self._device, content)

    def listen(self):
        while select.select([self._device], [], [], 0)[0]:
            self.received += os.read(self._device, 4096)
        return self.received
