"""The coach as a hand to copy: facing the patient, as their reflection would, with one hand up."""

from functools import cache
from math import pi, radians

from python_backend.body.fingers import HAND_BONES, for_side, hand_bone
from python_backend.body.limbs import LEGS, Side, other
from python_backend.body.posture import SEATED, STANDING
from python_backend.body.quaternions import Quat, about, multiply
from python_backend.body.skeleton import FOOT_HEIGHT_M, STANDARD_LENGTH, assemble
from python_backend.body.solver import Solver
from python_backend.body.vectors import BACK, RIGHT, UP, Vec, scale
from python_backend.core.frame import pack_floats
from python_backend.core.hand import Efforts
from python_backend.session.hand.posing import hand_turns

DISTANCE_M = 1.35  # As near as two people can sit without their feet meeting.
_UPPER_ARM = multiply(about(RIGHT, radians(55)), about(BACK, radians(-70)))
# Half turned, so that both the fingers and the wrist are seen to bend.
_FOREARM = multiply(about(UP, radians(115)), about(RIGHT, radians(-25)))


def demonstrator(side: Side, goal: Efforts, seated: bool, spot: Vec, facing: Quat) -> bytes:
    """Return the figure as a frame carries it, for a patient who faces it with this `side`."""
    side = other(side)
    height_m, rest = _at_rest(seated)
    hand, turns = hand_bone(side), list(rest)
    turns[0] = multiply(multiply(facing, about(UP, pi)), turns[0])
    arm = [for_side(side, _UPPER_ARM), for_side(side, _FOREARM)]
    turns[hand - 2 : hand + HAND_BONES] = arm + hand_turns(side, goal)
    return pack_floats([(spot[0], height_m, spot[2]), *turns])


@cache
def _at_rest(seated: bool) -> tuple[float, tuple[Quat, ...]]:
    bones = list(map(scale, SEATED if seated else STANDING, STANDARD_LENGTH))
    height_m = FOOT_HEIGHT_M - sum(bones[joint][1] for joint in (LEGS[0].root, *LEGS[0].joints))
    return height_m, tuple(Solver().solve(0.0, assemble((0.0, height_m, 0.0), bones)))
