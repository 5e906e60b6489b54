"""The sensed skeleton: Kinect v2's 25 joints, and a standard adult to measure others by.

Axes are right-handed with y up. The T-pose faces -z with its right hand at +x.
"""

from enum import IntEnum

from python_backend.body.vectors import Vec, add, norm, unit


class Joint(IntEnum):
    """Kinect v2's joints, under its names and in its order. Sides are the patient's own."""

    SpineBase = 0
    SpineMid = 1
    Neck = 2
    Head = 3
    ShoulderLeft = 4
    ElbowLeft = 5
    WristLeft = 6
    HandLeft = 7
    ShoulderRight = 8
    ElbowRight = 9
    WristRight = 10
    HandRight = 11
    HipLeft = 12
    KneeLeft = 13
    AnkleLeft = 14
    FootLeft = 15
    HipRight = 16
    KneeRight = 17
    AnkleRight = 18
    FootRight = 19
    SpineShoulder = 20
    HandTipLeft = 21
    ThumbLeft = 22
    HandTipRight = 23
    ThumbRight = 24


JOINT_NAMES = tuple(joint.name for joint in Joint)
JOINT_COUNT = len(JOINT_NAMES)
INDEX = {name: index for index, name in enumerate(JOINT_NAMES)}

# What a tracker says of a joint.
NOT_TRACKED, INFERRED, TRACKED = 0, 1, 2

Pose = list[Vec]
"""One position in metres for each `Joint`."""

# Parent and T-pose offset in metres for a 1.72 m adult, parents first. The left side is the
# reflection of the right.
_STANDARD: dict[str, tuple[str, Vec]] = {
    "SpineMid": ("SpineBase", (0.0, 0.29, 0.0)),
    "SpineShoulder": ("SpineMid", (0.0, 0.215, 0.0)),
    "Neck": ("SpineShoulder", (0.0, 0.07, 0.0)),
    "Head": ("Neck", (0.0, 0.14, 0.0)),
    "HipRight": ("SpineBase", (0.085, 0.0, 0.0)),
    "ShoulderRight": ("SpineShoulder", (0.175, -0.04, 0.0)),
    "ElbowRight": ("ShoulderRight", (0.275, 0.0, 0.0)),
    "WristRight": ("ElbowRight", (0.245, 0.0, 0.0)),
    "HandRight": ("WristRight", (0.08, 0.0, 0.0)),
    "HandTipRight": ("HandRight", (0.085, 0.0, 0.0)),
    "ThumbRight": ("WristRight", (0.085, -0.015, -0.06)),
    "KneeRight": ("HipRight", (0.0, -0.41, 0.0)),
    "AnkleRight": ("KneeRight", (0.0, -0.40, 0.0)),
    "FootRight": ("AnkleRight", (0.0, -0.05, -0.12)),
}
FOOT_HEIGHT_M, ANKLE_HEIGHT_M = 0.03, 0.08
"""How far these joints are above the floor that they stand on."""


def _both_sides() -> dict[int, tuple[int, Vec]]:
    bones = {}
    for name, (parent, (x, y, z)) in _STANDARD.items():
        bones[INDEX[name]] = (INDEX[parent], (x, y, z))
        if name.endswith("Right"):
            left, left_parent = name.replace("Right", "Left"), parent.replace("Right", "Left")
            bones[INDEX[left]] = (INDEX[left_parent], (-x, y, z))
    return bones


_BONES = {0: (0, (0.0, 0.0, 0.0))} | _both_sides()

OUTWARD = tuple(_BONES)[1:]
"""Every joint but the root, each after its parent. A bone goes by the joint at its far end."""
PARENT = tuple(_BONES[joint][0] for joint in range(JOINT_COUNT))
"""The root, `SpineBase`, is its own parent."""
STANDARD_OFFSET = tuple(_BONES[joint][1] for joint in range(JOINT_COUNT))
STANDARD_LENGTH = tuple(norm(offset) for offset in STANDARD_OFFSET)
T_DIRECTION = tuple(unit(offset) for offset in STANDARD_OFFSET)
TWIN = tuple(
    INDEX[name.replace("Left", "Right") if "Left" in name else name.replace("Right", "Left")]
    for name in JOINT_NAMES
)
"""The same joint on the other side; a joint of the spine is its own twin."""


def assemble(root: Vec, bones: Pose | tuple[Vec, ...]) -> Pose:
    """Return the positions reached from `root` along each bone's vector."""
    pose = [root] * JOINT_COUNT
    for joint in OUTWARD:
        pose[joint] = add(pose[PARENT[joint]], bones[joint])
    return pose


T_POSE = tuple(assemble((0.0, 0.89, 0.0), STANDARD_OFFSET))
"""The standard adult, standing on the floor at the origin."""
