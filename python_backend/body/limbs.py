"""The limbs that a patient can lose, and the joints that each loss takes."""

from dataclasses import dataclass
from typing import Literal

from python_backend.body.skeleton import INDEX

Side = Literal["left", "right"]
SIDES: tuple[Side, Side] = ("left", "right")


@dataclass(frozen=True, slots=True)
class Chain:
    """An arm or a leg."""

    side: Side
    kind: Literal["arm", "leg"]
    root: int  # The shoulder or hip, which no loss takes.
    joints: tuple[int, ...]  # Outwards from the elbow or knee.

    @property
    def name(self) -> str:
        return f"{self.side}_{self.kind}"

    @property
    def end(self) -> int:
        """The palm or the foot."""
        return self.joints[2]

    @property
    def twin(self) -> "Chain":
        return CHAINS[f"{other(self.side)}_{self.kind}"]


def other(side: Side) -> Side:
    return "right" if side == "left" else "left"


def _chain(side: Side, kind: Literal["arm", "leg"], names: str) -> Chain:
    root, *joints = (INDEX[name + side.title()] for name in names.split())
    return Chain(side, kind, root, tuple(joints))


ARMS = tuple(_chain(side, "arm", "Shoulder Elbow Wrist Hand HandTip Thumb") for side in SIDES)
LEGS = tuple(_chain(side, "leg", "Hip Knee Ankle Foot") for side in SIDES)
CHAINS = {chain.name: chain for chain in ARMS + LEGS}

LIMBS: dict[str, frozenset[int]] = {
    f"{chain.side}_{part}": frozenset(chain.joints[level:])
    for chains, parts in ((ARMS, ("arm", "forearm", "hand")), (LEGS, ("leg", "shank", "foot")))
    for chain in chains
    for level, part in enumerate(parts)
}
"""The joints that each named loss takes."""
LIMBS["both_arms"] = LIMBS["left_arm"] | LIMBS["right_arm"]
LIMBS["both_legs"] = LIMBS["left_leg"] | LIMBS["right_leg"]
