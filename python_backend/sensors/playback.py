"""A motion file, played as if it were a tracker."""

from collections.abc import Callable
from math import inf

from python_backend.core.clock import Clock
from python_backend.core.motion import Motion
from python_backend.core.samples import BodySample
from python_backend.sensors.driver import Driver


class Playback(Driver[BodySample]):
    live = False

    def __init__(self, motion: Motion, name: str = "file") -> None:
        self.name = name
        self._motion = motion
        self._next: BodySample | None = None

    def open(self, clock: Clock, wake: Callable[[], None]) -> None:
        self._samples = self._motion.samples(start_s=clock.now())
        self._next = next(self._samples)

    def read(self, now_s: float) -> list[BodySample]:
        due = []
        while self._next is not None and self._next.captured_s <= now_s:
            due.append(self._next)
            self._next = next(self._samples, None)
        return due

    @property
    def due_s(self) -> float:
        return inf if self._next is None else self._next.captured_s

    @property
    def finished(self) -> bool:
        return self._next is None
