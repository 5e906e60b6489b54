"""B-mode images from an OpenIGTLink server, such as PLUS.

The protocol is read here because pyigtl's client keeps only the newest message, checks no CRC
and takes a closed connection for silence.
"""

import socket
from collections.abc import Generator
from math import prod
from struct import Struct

import numpy as np

from python_backend.core.clock import Clock
from python_backend.core.errors import DeviceError, require
from python_backend.core.signals import SignalSample
from python_backend.formats.signals.images import grey
from python_backend.formats.signals.signal import Array
from python_backend.sensors.signals.listener import WAIT_S, Heard, SignalListener
from python_backend.sensors.signals.pictures import EchoGate
from python_backend.sensors.signals.source import Stamper, port_number

PORT = 18944
MAX_MESSAGE = 2**26
_HEADER = Struct(">H12s20sIIQQ")
_IMAGE = Struct(">2xBB2x3H48x6x3H")  # Components, scalar type, size, and size of the part sent.
_UINT8 = 3


def from_text(address: str) -> "IgtlDriver":
    host, _, rest = address.partition(":")
    port, _, image = rest.partition(":")
    if host.isdecimal():
        host, port, image = "", host, rest
    return IgtlDriver(host or "127.0.0.1", port_number(port) if port else PORT, image or None)


class IgtlDriver(SignalListener):
    """Follows the images of one name: the one given, or else the first that holds a live echo."""

    name = "igtl"
    kind = "bmode"
    silence = "Check that the scanner is imaging, and that its server sends IMAGE messages."

    def __init__(self, host: str, port: int = PORT, image: str | None = None) -> None:
        super().__init__()
        self._address, self._image = (host, port), image

    def _listen(self, clock: Clock) -> Heard[SignalSample]:
        crc = require("anycrc", "ultrasound").Model("CRC64-ECMA-182").calc
        stamp, gates = Stamper(), dict[str, EchoGate]()
        with self._connect() as server:
            while True:
                header = yield from _receive(server, _HEADER.size)
                arrived_s = clock.now()
                version, kind, label, seconds, fraction, size, check = _HEADER.unpack(header)
                if version not in (1, 2, 3) or size > MAX_MESSAGE:
                    raise DeviceError("What it sends is not OpenIGTLink. Check the port.")
                body = yield from _receive(server, size)
                name = label.partition(b"\0")[0].decode(errors="replace").strip()
                if kind.rstrip(b"\0 ") != b"IMAGE" or self._image not in (None, name):
                    yield None
                elif check and check != crc(body):  # Some servers leave it zero, for speed.
                    yield "Its images arrive damaged. Check the cable, and restart the server."
                elif isinstance(frame := _picture(body, version), str):
                    yield frame
                else:
                    if name not in gates and len(gates) >= 8:
                        gates.clear()
                    captured_s = stamp(seconds + fraction / 2**32, arrived_s)
                    heard = gates.setdefault(name, EchoGate())(frame, captured_s)
                    if isinstance(heard, SignalSample):
                        self._image = name
                    yield heard

    def _connect(self) -> socket.socket:
        try:
            server = socket.create_connection(self._address, timeout=2.5)
        except OSError as error:
            raise DeviceError(
                f"No OpenIGTLink server answers ({error.strerror or error}). "
                "Start the PLUS server, and check its address and port."
            ) from error
        server.settimeout(WAIT_S)
        return server


def _receive(server: socket.socket, size: int) -> Generator[None, None, memoryview]:
    message, got = memoryview(bytearray(size)), 0
    while got < size:
        try:
            count = server.recv_into(message[got:])
        except TimeoutError:
            yield None
            continue
        if not count:
            raise DeviceError("The server closed the connection. Start it again.")
        got += count
    return message


def _picture(body: memoryview, version: int) -> Array | str:
    """Return an IMAGE message as a grey frame, or what is wrong with it."""
    content = body[int.from_bytes(body[:2]) if version > 1 else 0 :]
    if len(content) >= _IMAGE.size:
        components, scalar, *sizes = _IMAGE.unpack_from(content)
        shape = [side for side in sizes[2::-1] if side > 1]
        count = prod(sizes[:3]) * components
        if (
            (scalar, len(shape), sizes[:3]) == (_UINT8, 2, sizes[3:])
            and components in (1, 3, 4)
            and 0 < count <= len(content) - _IMAGE.size
        ):
            pixels = np.frombuffer(content, np.uint8, count, _IMAGE.size)
            return grey(pixels.reshape(*shape, components).squeeze())
    return "Its images are not whole 8-bit pictures. Have it send B-mode, not RF data or volumes."
