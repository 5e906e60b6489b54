"""Fingertip force, sent as text over UDP by the program that reads the sensor."""

import socket

from python_backend.core.clock import Clock
from python_backend.core.errors import DeviceError
from python_backend.core.signals import ForceSample
from python_backend.sensors.signals.listener import WAIT_S, Heard, Listener
from python_backend.sensors.signals.source import port_number

MOST_NEWTONS = 1000.0
_UNREADABLE = (
    "What arrives is not a force. Send one number or five, in newtons, as text such as 2.5, "
    "and always as many."
)


def from_text(address: str) -> "ForceDriver":
    return ForceDriver(port_number(address))


def read_newtons(datagram: bytes) -> tuple[float, ...]:
    """Return a datagram's one or five forces, or none if it holds anything else."""
    try:
        forces = tuple(map(float, datagram.replace(b",", b" ").replace(b";", b" ").split()))
    except ValueError:
        return ()
    return forces if len(forces) in (1, 5) and all(abs(f) <= MOST_NEWTONS for f in forces) else ()


class ForceDriver(Listener[ForceSample]):
    name = "force"
    kind = "force"

    def __init__(self, port: int) -> None:
        super().__init__()
        self._port = port
        self._sensors = 0
        self.silence = f"Start the sensor's program, and have it send to 127.0.0.1:{port} by UDP."

    def _listen(self, clock: Clock) -> Heard[ForceSample]:
        with socket.socket(type=socket.SOCK_DGRAM) as inlet:
            try:
                inlet.bind(("127.0.0.1", self._port))
            except OSError as error:
                raise DeviceError(
                    f"Cannot listen on port {self._port} ({error.strerror}). Choose another."
                ) from error
            inlet.settimeout(WAIT_S)
            while True:
                try:
                    forces = read_newtons(inlet.recv(2**16))
                except TimeoutError:
                    yield f"No signal. {self.silence}"  # Binding again would not help.
                    continue
                self._sensors = self._sensors or len(forces)
                usable = forces and len(forces) == self._sensors
                yield ForceSample(clock.now(), forces) if usable else _UNREADABLE
