"""Finger and wrist bones from a few numbers. All is worked out for the right hand, and mirrored."""

from collections.abc import Sequence
from math import radians

from python_backend.body.humanoid import BONE
from python_backend.body.limbs import Side
from python_backend.body.quaternions import Quat, about, multiply, rotate
from python_backend.body.vectors import BACK, FORWARD, RIGHT, Vec, add, scale, unit

HAND_BONES = 16
"""The hand's own bone is followed by three for each finger, from the thumb."""
TRAVEL_DEGREES = 70.0
"""How far full effort turns a knuckle from rest, or the wrist from straight."""
REST_CURL = 0.125

_FIST_RAD = (radians(80), radians(95), radians(60))
# The thumb first swings under the palm, and then folds across the fingers.
_THUMB: tuple[tuple[Vec, float], ...] = (
    (unit((-0.8, -0.3, -0.5)), radians(30)),
    (unit((-0.35, -0.7, -0.55)), radians(40)),
    (unit((-0.35, -0.7, -0.55)), radians(45)),
)
_TIP_SHARE = 0.85  # A last phalanx's length, against that of the one before.


def hand_bone(side: Side) -> int:
    return BONE[f"{side.title()}Hand"]


def for_side(side: Side, turn: Quat) -> Quat:
    """Return a right arm's local rotation as this side makes it."""
    x, y, z, w = turn
    return turn if side == "right" else (x, -y, -z, w)


def finger_turns(side: Side, curls: Sequence[float]) -> list[Quat]:
    """Return the 15 finger bones' rotations. A curl is 0 when straight and 1 in a fist."""
    forward = FORWARD if side == "right" else BACK
    thumb = [for_side(side, about(axis, most * curls[0])) for axis, most in _THUMB]
    return thumb + [about(forward, most * curl) for curl in curls[1:5] for most in _FIST_RAD]


def curl_of(effort: float) -> float:
    return REST_CURL + (1.0 - REST_CURL) * effort


def wrist_turn(side: Side, extension: float, roll_rad: float = 0.0) -> Quat:
    """Return the hand's rotation, from fully flexed (-1) to fully extended (1)."""
    bent = about(BACK, radians(TRAVEL_DEGREES) * extension)
    return for_side(side, multiply(about(RIGHT, roll_rad), bent))


def finger_points(side: Side, turns: Sequence[Quat], offsets: Sequence[Vec]) -> list[list[Vec]]:
    """Return each finger's three joints and tip, from the wrist and in the forearm's axes.

    `turns` are those of the hand's `HAND_BONES`, and `offsets` those of the whole skeleton.
    """
    fingers, hand = [], hand_bone(side)
    for first in range(1, HAND_BONES, 3):
        turn, points = turns[0], [rotate(turns[0], offsets[hand + first])]
        middle, last = offsets[hand + first + 1 : hand + first + 3]
        for bone, span in enumerate((middle, last, scale(last, _TIP_SHARE)), first):
            turn = multiply(turn, turns[bone])
            points.append(add(points[-1], rotate(turn, span)))
        fingers.append(points)
    return fingers
