"""What may be plugged in, by the system's own lists. Nothing is opened, written to or probed."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import NamedTuple

# These are stock chips that other products have too, so a match is only ever a suggestion.
_GLOVE = "glove", "a LucidGloves glove"
_USB = {
    (0x1915, 0x521A): ("wulpus", "a WULPUS dongle"),
    (0x0403, 0x6015): ("brainflow:cyton", "an OpenBCI Cyton dongle"),
    (0x10C4, 0xEA60): _GLOVE,  # CP210x, on ESP32 boards.
    (0x1A86, 0x7523): _GLOVE,  # CH340, on ESP32 and Nano boards.
}


class Found(NamedTuple):
    source: str  # The text that opens it.
    advice: str


def _serial_devices() -> Iterator[Found]:
    from python_backend.sensors.signals.serial_port import ports

    for port in ports("glove"):
        if match := _USB.get((port.vid, port.pid)):
            source = f"{match[0]}:{port.device}"
            yield Found(source, f"If this is {match[1]}, name it as {source}.")


def _cameras() -> Iterator[Found]:
    from python_backend.sensors.signals.camera import cameras

    for number, camera in enumerate(cameras()):
        source = f"camera:{number}"
        yield Found(source, f"If {camera.description} shows a scanner, name it as {source}.")


FINDERS: list[Callable[[], Iterator[Found]]] = [_serial_devices, _cameras]


def discover() -> list[Found]:
    """Return the likely devices, leaving out kinds that lack their extra or cannot be listed."""
    found: list[Found] = []
    for finder in FINDERS:
        with suppress(Exception):  # Wine, for one, cannot list its serial ports.
            found += finder()
    return found
