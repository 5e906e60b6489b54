"""Putting posed fingers and a wrist into frames."""

from math import atan2, hypot, radians
from struct import unpack_from

from msgspec.structs import replace

from python_backend.body.fingers import (
    HAND_BONES,
    REST_CURL,
    curl_of,
    finger_points,
    finger_turns,
    hand_bone,
    wrist_turn,
)
from python_backend.body.humanoid import BONE_PARENT
from python_backend.body.limbs import CHAINS, Side
from python_backend.body.quaternions import (
    IDENTITY,
    Quat,
    about,
    inverse,
    multiply,
    rotate,
    swing,
    unrotate,
)
from python_backend.body.skeleton import Pose
from python_backend.body.vectors import (
    FORWARD,
    RIGHT,
    UP,
    ZERO,
    Vec,
    add,
    along,
    slerp,
    smoothstep,
    sub,
    towards,
    unit,
)
from python_backend.core.frame import Frame, pack_floats, spliced
from python_backend.core.hand import Efforts
from python_backend.core.patient import GENERATED

_ROLL_RAD = radians(-40)  # The hand's share of turning the palm down. The forearm has the rest.
_RAISED = 0.35  # The sine of its slope.
_PRESS_CURL = 0.14  # A key stops a finger long before it is a fist.


def hand_turns(side: Side, efforts: Efforts, at_keys: float = 0.0) -> list[Quat]:
    """Return the hand's bones. As `at_keys` goes to 1, it takes a pianist's posture."""
    curls = [
        curl_of(effort) * (1.0 - at_keys) + (REST_CURL + _PRESS_CURL * effort) * at_keys
        for effort in efforts[:5]
    ]
    wrist = wrist_turn(side, efforts[5] * (1.0 - at_keys), _ROLL_RAD * at_keys)
    return [wrist, *finger_turns(side, curls)]


def with_hand(
    frame: Frame, side: Side, efforts: Efforts, at_keys: float, raised: float, offsets: list[Vec]
) -> tuple[Frame, Pose]:
    """Return the frame with this hand generated, and its wrist, palm, fingertip and thumb.

    As `raised` goes to 1, a phantom forearm that lies in the lap comes up into view.
    """
    hand, turns = hand_bone(side), hand_turns(side, efforts, at_keys)
    elbow, wrist, *joints = CHAINS[f"{side}_arm"].joints
    upper = _absolute(frame.rotations, hand - 2)
    forearm = multiply(upper, unpack_from("<4f", frame.rotations, 16 * (hand - 1)))
    start: Vec = unpack_from("<3f", frame.positions, 12 * wrist)
    if raised and frame.joint_provenance[wrist] == GENERATED:
        pivot: Vec = unpack_from("<3f", frame.positions, 12 * elbow)
        x, y, z = now = towards(pivot, start)
        ahead = rotate(_absolute(frame.rotations, 0), FORWARD)
        goal = unit(along((x, max(y, _RAISED), z), ahead, max(_RAISED - y, 0.0) / 2))
        lift = swing(now, slerp(now, goal, raised))
        forearm, start = multiply(lift, forearm), add(pivot, rotate(lift, sub(start, pivot)))
    if at_keys:
        _, up_y, up_z = unrotate(forearm, UP)
        # A forearm that hangs straight down has no way up.
        weight = at_keys * smoothstep(hypot(up_y, up_z), 0.2, 0.6)
        forearm = multiply(forearm, about(RIGHT, (atan2(up_z, up_y) - _ROLL_RAD) * weight))
    thumb, _, middle, *_ = finger_points(side, turns, offsets)
    points = [add(start, rotate(forearm, p)) for p in (ZERO, middle[0], middle[3], thumb[3])]
    positions, origins = frame.positions, bytearray(frame.joint_provenance)
    for joint, point in zip((wrist, *joints), points):
        positions = spliced(positions, 12 * joint, pack_floats([point]))
    for joint in joints:
        origins[joint] = GENERATED
    turns.insert(0, multiply(inverse(upper), forearm))
    return replace(
        frame,
        rotations=spliced(frame.rotations, 16 * (hand - 1), pack_floats(turns)),
        provenance=spliced(frame.provenance, hand, bytes([GENERATED] * HAND_BONES)),
        positions=positions,
        joint_provenance=bytes(origins),
    ), points


def _absolute(rotations: bytes, bone: int) -> Quat:
    turn = IDENTITY
    while bone >= 0:
        turn, bone = multiply(unpack_from("<4f", rotations, 16 * bone), turn), BONE_PARENT[bone]
    return turn
