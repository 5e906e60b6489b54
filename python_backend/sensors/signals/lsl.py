"""EMG from a Lab Streaming Layer stream on this computer."""

import os
from pathlib import Path
from typing import Any

from python_backend.core.clock import Clock
from python_backend.core.errors import DeviceError, require
from python_backend.core.signals import SignalSample
from python_backend.sensors.signals.listener import (
    BACKLOG_S,
    WAIT_S,
    Heard,
    SignalListener,
    stamp_by_age,
)

# A query to the shared port on loopback reaches only one outlet. KnownPeers asks each at its own.
THIS_COMPUTER_ONLY = """\
[ports]
IPv6 = disable
[multicast]
ResolveScope = machine
ListenAddress = 127.0.0.1
[lab]
KnownPeers = {127.0.0.1}
[log]
level = -3
"""
_SEARCH_S = 1.0
_ANSWER_S = 3.0


def from_text(address: str) -> "LslDriver":
    return LslDriver(address or None)


def _library() -> Any:
    """Return pylsl, which reads its settings at first use and by default searches the network."""
    pylsl = require("pylsl", "emg")
    if not (own := os.environ.get("LSLAPICFG")):
        pylsl.set_config_content(THIS_COMPUTER_ONLY)
    elif not Path(own).is_file():
        raise DeviceError(f"LSLAPICFG names {own}, which is not a file. Correct it or unset it.")
    return pylsl


class LslDriver(SignalListener):
    """The stream of this name, or else the only one of type EMG."""

    name = "lsl"
    kind = "emg"
    silence = "Switch the amplifier on, and start streaming in its program."
    start_s = 10.0

    def __init__(self, stream: str | None = None) -> None:
        super().__init__()
        self._stream = stream

    def _listen(self, clock: Clock) -> Heard[SignalSample]:
        pylsl = _library()
        # Left to recover by itself, an inlet hides the loss and then delivers minutes of backlog.
        inlet = pylsl.StreamInlet(self._find(pylsl), max_buflen=round(BACKLOG_S), recover=False)
        try:
            inlet.time_correction(_ANSWER_S)
            inlet.open_stream(_ANSWER_S)
            while True:
                rows, times = inlet.pull_chunk(WAIT_S, min_samples=1, as_numpy=True)
                if not len(times):
                    yield None
                    continue
                sent_s = float(times[-1]) + inlet.time_correction(_ANSWER_S)
                yield SignalSample(stamp_by_age(clock, pylsl.local_clock() - sent_s), rows.copy())
        except pylsl.util.LostError as error:
            raise DeviceError(f"The stream has stopped. {self.silence}") from error
        finally:
            inlet.close_stream()

    def _find(self, pylsl: Any) -> Any:
        streams = pylsl.resolve_streams(_SEARCH_S)
        if self._stream is None:
            found = [stream for stream in streams if stream.type().lower() == "emg"]
        else:
            found = [stream for stream in streams if stream.name() == self._stream]
        names = ", ".join(sorted(f"lsl:{stream.name()}" for stream in streams)) or "none"
        if not found:
            raise DeviceError(f"There is no such stream. {self.silence} Streams now: {names}.")
        if len(found) > 1:
            raise DeviceError(f"Several streams match. Name one, or stop the others: {names}.")
        stream, rate_hz = found[0], found[0].nominal_srate()
        if rate_hz <= 0 or stream.channel_format() == pylsl.cf_string:
            raise DeviceError(f"It is not numbers at a steady rate. Choose EMG from: {names}.")
        if self.rate_hz not in (0, rate_hz):
            raise DeviceError(
                f"Its rate has changed from {self.rate_hz:g} to {rate_hz:g} Hz. Set it as it was."
            )
        self._stream, self.rate_hz = stream.name(), rate_hz
        return stream
