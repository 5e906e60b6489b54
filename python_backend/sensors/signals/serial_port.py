"""Serial ports, with errors that say which ports there are."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from python_backend.core.errors import DeviceError, require
from python_backend.sensors.signals.listener import WAIT_S


def ports(extra: str) -> list[Any]:
    """Return the system's list of serial ports, without opening any."""
    return sorted(require("serial.tools.list_ports", extra).comports())


@contextmanager
def opened(port: str, baud: int, extra: str, write_s: float) -> Iterator[Any]:
    serial = require("serial", extra)
    try:
        link = serial.Serial(port, baud, timeout=WAIT_S, write_timeout=write_s, exclusive=True)
    except OSError as error:
        names = ", ".join(found.device for found in ports(extra)) or "none"
        raise DeviceError(
            f"Cannot open {port}. Plug the device in, close any other program that uses it, "
            f"and check that you may use the port. Serial ports now: {names}."
        ) from error
    with link:
        try:
            yield link
        except OSError as error:
            raise DeviceError("It has been unplugged. Plug it into the same socket.") from error


def arrived(link: Any) -> bytes:
    """Return all that has come, after waiting briefly for the first byte."""
    first: bytes = link.read(1)
    return first and first + link.read(link.in_waiting)
