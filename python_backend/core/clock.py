"""The one clock of a visit: seconds since it began."""

import ctypes
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from time import perf_counter
from typing import Protocol


class Clock(Protocol):
    def now(self) -> float: ...


class RealClock:
    """Real time, which changes to the system's date do not move."""

    def __init__(self, began: float | None = None) -> None:
        # On Windows, Python 3.11's monotonic() ticks only every 15.6 ms.
        self._began = perf_counter() if began is None else began

    def now(self) -> float:
        return perf_counter() - self._began


@contextmanager
def fine_timers() -> Iterator[None]:
    """Have Windows wake sleepers to the millisecond, and not every 15.6 ms."""
    if sys.platform == "win32":
        ctypes.windll.winmm.timeBeginPeriod(1)
    try:
        yield
    finally:
        if sys.platform == "win32":
            ctypes.windll.winmm.timeEndPeriod(1)


class VirtualClock:
    """Time that passes only when its owner says so."""

    def __init__(self) -> None:
        self._now = 0.0

    def now(self) -> float:
        return self._now

    def advance_to(self, time_s: float) -> None:
        self._now = max(self._now, time_s)
