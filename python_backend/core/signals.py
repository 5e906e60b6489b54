"""What muscle sensors, gloves and force sensors report. Times are on the visit's clock."""

from typing import Any

from msgspec import Struct
from numpy.typing import NDArray

RESTING_CURL = 0.25


class SignalSample(Struct, frozen=True, eq=False):
    """The next rows of a muscle signal, time first, as a decoder takes them."""

    captured_s: float  # Of the last row.
    # B-mode: frames × height × width. A-mode: frames × [channels ×] samples. EMG: rows × channels.
    rows: NDArray[Any]
    after_gap: bool = False  # Rows are missing before these, so a decoder should forget its past.


class GloveSample(Struct, frozen=True, tag="glove"):
    """Thumb to little finger, as shares of the range that the glove has seen: not angles."""

    captured_s: float
    curls: tuple[float, ...]  # 0 is straight and 1 is bent.
    splays: tuple[float, ...] | None = None  # From -1 to 1, where the glove measures them.

    @property
    def efforts(self) -> tuple[float, ...]:
        """The curls from 0 at rest, as a relaxed finger is not straight."""
        return tuple(max(curl - RESTING_CURL, 0.0) / (1 - RESTING_CURL) for curl in self.curls)


class ForceSample(Struct, frozen=True, tag="force"):
    captured_s: float
    newtons: tuple[float, ...]  # One sensor that each finger presses in turn, or thumb to little.
