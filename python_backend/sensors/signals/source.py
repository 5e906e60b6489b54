"""What all of these drivers say about themselves, and how they read a device's clock."""

from math import inf

from python_backend.sensors.driver import Driver, SampleT_co

_DRIFT = 0.01  # How much slower than ours a device's clock may run.
_LONGEST_WAIT_S = 1.0


class Source(Driver[SampleT_co]):
    kind: str
    """`bmode`, `amode` or `emg` for a muscle signal; otherwise `glove` or `force`."""
    rate_hz = 0.0
    """Rows a second, known once open: as the device states it, or else as measured."""
    row_shape: tuple[int, ...] | None = None
    """The shape of a muscle signal's rows, known once open. It never changes after that."""


class Stamper:
    """Puts a device's own times on our clock, so that samples held up on the way keep their place.

    The sample that came quickest is taken to have come at once.
    """

    def __init__(self) -> None:
        self._device_s, self._offset_s = inf, 0.0

    def __call__(self, device_s: float, arrived_s: float) -> float:
        step_s, offset_s = device_s - self._device_s, arrived_s - device_s
        if step_s > 0 and offset_s - self._offset_s < _LONGEST_WAIT_S:  # Or its clock was set.
            offset_s = min(offset_s, self._offset_s + _DRIFT * step_s)
        self._device_s, self._offset_s = device_s, offset_s
        return min(arrived_s, device_s + offset_s)


def port_number(text: str) -> int:
    if not 0 < int(text) < 2**16:
        raise ValueError(text)
    return int(text)
