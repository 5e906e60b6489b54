"""What the therapist says of the patient, and the body that fusion makes of them."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from msgspec import Struct

from python_backend.body.limbs import CHAINS, LIMBS, Chain
from python_backend.body.proportions import Proportions
from python_backend.body.skeleton import INFERRED, NOT_TRACKED, TRACKED, Pose
from python_backend.core.errors import LimbwiseError, no_such
from python_backend.core.samples import Plane

# Where a joint of a frame came from.
MEASURED, GUESSED, FILLED, GENERATED = range(4)
STATE_OF_PROVENANCE = (TRACKED, INFERRED, NOT_TRACKED, NOT_TRACKED)
"""In a motion file, so that no measure can take a made-up joint for a measured one."""

Posture = Literal["seated", "standing"]


class Patient(Struct, frozen=True):
    """Which limbs the phantom replaces."""

    missing: tuple[str, ...] = ()  # Amputated: whatever a tracker reports there is ignored.
    affected: tuple[str, ...] = ()  # Present but weak: still measured and recorded.
    posture: Posture | None = None  # None: tell from the legs.

    def __post_init__(self) -> None:
        for limb in self.missing + self.affected:
            if limb not in LIMBS:
                raise LimbwiseError(no_such("limb", limb, LIMBS))
        for limb in self.affected:
            if LIMBS[limb] <= self.missing_joints:
                raise LimbwiseError(
                    f"{limb} is given as affected, but it is missing. "
                    "Use --missing for an amputated limb and --affected for a weak one."
                )

    @property
    def missing_joints(self) -> frozenset[int]:
        return _joints(self.missing)

    @property
    def phantom_joints(self) -> frozenset[int]:
        return _joints(self.missing + self.affected)

    @property
    def phantom_chains(self) -> list[Chain]:
        """The arms and legs with any part replaced, arms first."""
        joints = self.phantom_joints
        return [chain for chain in CHAINS.values() if joints.intersection(chain.joints)]

    @property
    def sound_chains(self) -> list[Chain]:
        return [chain for chain in CHAINS.values() if chain not in self.phantom_chains]


def _joints(limbs: Iterable[str]) -> frozenset[int]:
    return frozenset(joint for limb in limbs for joint in LIMBS[limb])


@dataclass(slots=True)
class Body:
    """The patient at one instant, complete and in the tracker's own space."""

    captured_s: float
    pose: Pose  # Smoothed, on constant bone lengths.
    sensed: Pose  # Screened and gap-filled, but not smoothed.
    provenance: list[int]  # Per joint. A missing limb is FILLED, at rest.
    proportions: Proportions
    floor: Plane
    floor_seen: bool  # Whether the tracker reported the floor.
    seated: bool
