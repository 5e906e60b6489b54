"""A signal file, played at its own rate as if it were the device."""

from collections.abc import Callable, Generator
from math import inf
from pathlib import Path
from typing import Self

from python_backend.core.clock import Clock
from python_backend.core.errors import DeviceError, LimbwiseError, no_such
from python_backend.core.signals import SignalSample
from python_backend.formats.signals import Signal, read_signal
from python_backend.formats.signals.signal import Array
from python_backend.sensors.signals.source import Source

CHUNK_S = 0.01
"""Fast signals come in pieces of this length, as they do from an amplifier."""
MOST_AT_ONCE = 256
"""A reader that is far behind gets the rest on its next call, so that memory stays bounded."""

_DIMENSIONS = {"bmode": (3,), "amode": (2, 3), "emg": (1, 2)}


class SignalPlayback(Source[SignalSample]):
    live = False

    def __init__(self, signal: Signal, kind: str, rate_hz: float, name: str = "file") -> None:
        if kind not in _DIMENSIONS:
            raise DeviceError(no_such("kind of signal", kind, _DIMENSIONS))
        if len(signal.shape) not in _DIMENSIONS[kind]:
            size = " × ".join(map(str, signal.shape))
            raise DeviceError(f"{name} is {size}, which cannot be {kind}. Check the kind.")
        if not 0 < rate_hz < inf:
            raise DeviceError(f"A rate of {rate_hz:g} Hz is not possible. Give one above zero.")
        self.name, self.kind, self.rate_hz = name, kind, rate_hz
        self.row_shape = signal.shape[1:] or (1,)
        self._signal = signal
        self._chunks: Generator[Array, None, None] | None = None
        self._next: SignalSample | None = None
        self._problem: str | None = None

    @classmethod
    def of_file(cls, path: Path, kind: str | None = None, rate_hz: float | None = None) -> Self:
        signal = read_signal(path)
        if signal.kind and kind not in (None, signal.kind):
            raise DeviceError(
                f"{path} holds {signal.kind}, not {kind}. Check the file or the kind."
            )
        kind, rate_hz = kind or signal.kind, signal.rate if rate_hz is None else rate_hz
        if kind is None:
            raise DeviceError(
                f"{path} does not say what it is. Give the kind: bmode, amode or emg."
            )
        if rate_hz is None:
            raise DeviceError(f"{path} does not say its rate. Give the rate, in rows a second.")
        return cls(signal, kind, rate_hz, path.name)

    def open(self, clock: Clock, wake: Callable[[], None]) -> None:
        self.close()
        size = max(1, round(CHUNK_S * self.rate_hz))
        self._chunks = (c if c.ndim > 1 else c[:, None] for c in self._signal.chunks(size))
        first = next(self._chunks)
        self._start_s, self._rows, self._problem = clock.now(), 0, None
        self._queue(first)

    def read(self, now_s: float) -> list[SignalSample]:
        due: list[SignalSample] = []
        while self._chunks and self._next and self.due_s <= now_s and len(due) < MOST_AT_ONCE:
            due.append(self._next)
            try:
                self._queue(next(self._chunks))
            except StopIteration:
                self.close()
            except LimbwiseError as error:
                self._problem = str(error)
                self.close()
        return due

    def close(self) -> None:
        if self._chunks is not None:
            self._chunks.close()
        self._chunks = self._next = None

    def _queue(self, rows: Array) -> None:
        self._rows += len(rows)
        self._next = SignalSample(self._start_s + (self._rows - 1) / self.rate_hz, rows)

    @property
    def due_s(self) -> float:
        return inf if self._next is None else self._next.captured_s

    @property
    def finished(self) -> bool:
        return self._next is None

    @property
    def problem(self) -> str | None:
        return self._problem
