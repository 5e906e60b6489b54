"""A scanner's video output through a grabber, which the system shows as a camera."""

import sys
from collections.abc import Callable
from functools import partial
from time import sleep
from typing import Any

from python_backend.core.clock import Clock
from python_backend.core.errors import DeviceError, require
from python_backend.core.signals import SignalSample
from python_backend.sensors.signals.listener import Heard, SignalListener
from python_backend.sensors.signals.pictures import EchoGate
from python_backend.sensors.signals.source import Stamper

_SYSTEM = {"win32": "dshow", "darwin": "avfoundation"}.get(sys.platform, "v4l2")
# AVFoundation refuses FFmpeg's default of 29.97 frames a second. DirectShow's default buffer
# holds less than one full-HD frame.
_OPTIONS = {"avfoundation": {"framerate": "30"}, "dshow": {"rtbufsize": "32M"}}


def from_text(address: str) -> "CameraDriver":
    return CameraDriver(partial(_open_camera, address or "0"))


def cameras() -> list[Any]:
    """Return the system's video inputs, without starting any."""
    av = require("av", "ultrasound")
    try:
        return [d for d in av.enumerate_input_devices(_SYSTEM) if "video" in d.media_types]
    except av.FFmpegError:  # As DirectShow says that there are none.
        return []


def _open_camera(wanted: str) -> Any:
    found = cameras()
    for number, camera in enumerate(found):
        if wanted.lower() in (str(number), camera.description.lower(), camera.name.lower()):
            address = f"video={camera.name}" if _SYSTEM == "dshow" else camera.name
            av = require("av", "ultrasound")
            return av.open(address, format=_SYSTEM, container_options=_OPTIONS.get(_SYSTEM, {}))
    names = ", ".join(f"camera:{i} ({camera.description})" for i, camera in enumerate(found))
    raise DeviceError(f"It is not connected. Plug the grabber in. Connected: {names or 'none'}.")


class CameraDriver(SignalListener):
    name = "camera"
    kind = "bmode"
    silence = "Check the grabber's cables, and close any other program that uses it."
    start_s = 8.0
    patience_s = 10.0

    def __init__(self, connect: Callable[[], Any]) -> None:
        """`connect` returns an open PyAV container."""
        super().__init__()
        self._connect = connect

    def _listen(self, clock: Clock) -> Heard[SignalSample]:
        reformatter = require("av.video.reformatter", "ultrasound").VideoReformatter()
        gate, stamp = EchoGate(), Stamper()
        with self._connect() as camera:
            moved_s = clock.now()
            # A grabber that has lost its input can repeat its last frame until it is reopened.
            while clock.now() - moved_s < self.patience_s:
                try:
                    frame = next(camera.decode(video=0), None)
                except BlockingIOError:  # AVFoundation does not wait for a frame.
                    sleep(0.002)
                    yield None
                    continue
                if frame is None:
                    raise DeviceError(f"Its video has ended. {self.silence}")
                captured_s = stamp(frame.time or 0.0, clock.now())
                heard = gate(reformatter.reformat(frame, format="gray").to_ndarray(), captured_s)
                moved_s = moved_s if isinstance(heard, str) else clock.now()
                yield heard
