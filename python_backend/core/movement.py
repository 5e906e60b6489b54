"""A recorded movement of the four limbs, fit to be played on any patient."""

from msgspec import Struct


class Movement(Struct, frozen=True):
    rate_hz: float
    directions: bytes  # float16 (frames, 25, 3): each limb bone's direction in the trunk's axes.
