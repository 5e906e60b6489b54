"""A-mode echoes from a WULPUS probe, through its USB dongle."""

import struct
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from python_backend.core.clock import Clock
from python_backend.core.signals import SignalSample
from python_backend.formats.signals.signal import Array
from python_backend.sensors.signals import serial_port
from python_backend.sensors.signals.listener import Heard, SignalListener
from python_backend.sensors.signals.source import Stamper
from python_backend.sensors.signals.wulpus_settings import RESTART, SAMPLES, Settings

BAUD = 4_000_000
RESTART_S = 2.5
"""The probe looks for a restart only after an acquisition, and those can be 2 s apart."""

_START = b"START\n\0\0\0\xff"
_HEADER = struct.Struct(f"<{len(_START)}xBH")
_FRAME_BYTES = _HEADER.size + 2 * SAMPLES
_OVERWRITTEN = 3
_LOUDEST = 4096  # The converter has 12 bits.


def from_text(address: str) -> "WulpusDriver":
    port, _, path = address.partition(":")
    if not port:
        raise ValueError(address)
    return WulpusDriver(port, Settings.read(Path(path)) if path else Settings())


def take_frames(buffer: bytearray) -> Iterator[tuple[int, int, Array]]:
    """Remove each whole frame from the buffer, and yield its configuration, counter and echo."""
    while (start := buffer.find(_START)) >= 0:
        del buffer[:start]
        if len(buffer) < _FRAME_BYTES:
            return
        frame = bytes(buffer[:_FRAME_BYTES])
        echo = np.frombuffer(frame, "<i2", offset=_HEADER.size)
        # There is no checksum, but bytes lost or added leave values that cannot have been measured.
        sound = echo[:-_OVERWRITTEN]
        if sound.min() >= -_LOUDEST and sound.max() <= _LOUDEST:
            config, counter = _HEADER.unpack_from(frame)
            yield config, counter, echo
        del buffer[: len(_START)]
    del buffer[: -len(_START)]


class WulpusDriver(SignalListener):
    """A row is one round of the configurations, in the shape that a saved recording has."""

    name = "wulpus"
    kind = "amode"
    silence = "Switch the probe on, charge it, and keep it near its dongle."

    def __init__(self, port: str, settings: Settings) -> None:
        super().__init__()
        self._port, self._settings = port, settings
        self.rate_hz = 1 / (settings.period_s * len(settings.configs))
        self.start_s += RESTART_S + 2 / self.rate_hz

    def _listen(self, clock: Clock) -> Heard[SignalSample]:
        with serial_port.opened(self._port, BAUD, "ultrasound", write_s=1.0) as link:
            try:
                link.write(RESTART)
                ready_s = clock.now() + RESTART_S
                while clock.now() < ready_s:
                    serial_port.arrived(link)
                    yield f"No signal, so the probe is being restarted. {self.silence}"
                link.write(self._settings.packet())
                yield from self._rounds(link, clock)
            finally:
                with suppress(OSError):
                    link.write(RESTART)  # Or it would go on pulsing into the arm.

    def _rounds(self, link: Any, clock: Clock) -> Heard[SignalSample]:
        count = len(self._settings.configs)
        # An echo that the radio lost from a round is replaced by the one before it.
        echoes: dict[int, Array] = {}
        buffer, stamp = bytearray(), Stamper()
        acquisition, sent = 0, -1
        while True:
            buffer += serial_port.arrived(link)
            arrived_s = clock.now()
            for config, counter, echo in take_frames(buffer):
                if config >= count:
                    continue
                acquisition += (counter - acquisition) % 2**16
                captured_s = stamp(acquisition * self._settings.period_s, arrived_s)
                ended = acquisition - (config + 1) % count  # Where the latest whole round ended.
                if ended - sent > self.silent_s / self._settings.period_s:
                    echoes.clear()
                    sent = ended - 1
                echoes[config] = echo
                if ended > sent:
                    sent = ended
                    if len(echoes) == count:
                        row = np.stack([echoes[i] for i in range(count)])
                        yield SignalSample(captured_s, row[None] if count > 1 else row)
            yield None
