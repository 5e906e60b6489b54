"""Where the patient's headset and hands are, as their client reports them."""

from math import hypot

from msgspec import Struct

from python_backend.body.quaternions import IDENTITY, Quat
from python_backend.body.vectors import ZERO, Vec

_FARTHEST_M = 1000.0


class Device(Struct, frozen=True, gc=False):
    """A headset, a controller or a bare hand, in the room. `protocol/README.md` gives its axes."""

    tracked: bool = False  # If not, the rest means nothing.
    position: Vec = ZERO
    rotation: Quat = IDENTITY
    bare: bool = False  # A tracked hand, with no controller.
    grip: float = 0.0  # From 0, open, to 1, a fist.

    def __post_init__(self) -> None:
        if self.tracked and not (
            hypot(*self.position) < _FARTHEST_M
            and 0.99 < hypot(*self.rotation) < 1.01
            and 0.0 <= self.grip <= 1.0
        ):
            raise ValueError("Expected a position in metres, a unit rotation and a grip of 0 to 1")


class Poses(Struct, frozen=True, gc=False, tag="poses"):
    """Sent once for each displayed frame, and never acknowledged."""

    worn: bool
    head: Device
    left: Device = Device()
    right: Device = Device()
