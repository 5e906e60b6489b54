"""A region of this computer's screen, on which a scanner's own program shows the echo."""

from time import sleep

import numpy as np
from PIL import Image

from python_backend.core.clock import Clock
from python_backend.core.errors import DeviceError, require
from python_backend.core.signals import SignalSample
from python_backend.sensors.signals.listener import Heard, SignalListener
from python_backend.sensors.signals.pictures import EchoGate

LOOKS_HZ = 60.0


def from_text(address: str) -> "ScreenDriver":
    left, top, width, height = map(int, address.split(","))
    if min(width, height) < 1:
        raise ValueError(address)
    return ScreenDriver(left, top, width, height)


class ScreenDriver(SignalListener):
    name = "screen"
    kind = "bmode"
    silence = "Unlock the screen, and show the scanner's window there. On Linux, use X11."

    def __init__(self, left: int, top: int, width: int, height: int) -> None:
        super().__init__()
        self._region = {"left": left, "top": top, "width": width, "height": height}

    def _listen(self, clock: Clock) -> Heard[SignalSample]:
        gate = EchoGate()
        with require("mss", "ultrasound").MSS() as screen:
            self._check_within(screen.monitors[0])
            while True:
                captured_s = clock.now()
                shot = screen.grab(self._region)
                picture = Image.frombuffer("RGB", tuple(shot.size), shot.raw, "raw", "BGRX", 0, 1)
                yield gate(np.asarray(picture.convert("L")), captured_s)
                sleep(max(0.0, captured_s + 1 / LOOKS_HZ - clock.now()))

    def _check_within(self, desktop: dict[str, int]) -> None:
        for start, size in ("left", "width"), ("top", "height"):
            if not 0 <= self._region[start] - desktop[start] <= desktop[size] - self._region[size]:
                whole = ",".join(str(desktop[key]) for key in self._region)
                raise DeviceError(f"The region is off the screen. Keep it within screen:{whole}.")
