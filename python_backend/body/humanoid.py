"""The streamed skeleton: Unity's 55 Humanoid bones, each after its parent.

Rotations are local and are all the identity in the T-pose, whose palms face down.
"""

from collections.abc import Sequence

from python_backend.body.quaternions import Quat, multiply, rotate
from python_backend.body.skeleton import INDEX, Pose
from python_backend.body.vectors import ZERO, Vec, add, norm, scale

FINGERS = ("Thumb", "Index", "Middle", "Ring", "Little")
PHALANGES = ("Proximal", "Intermediate", "Distal")

# A bone: its name, its parent, the sensed joint whose offset places it ("-" for none), and the
# sensed joint that it points at, whose provenance it shares.
_TRUNK = """
    Hips       -          -             SpineBase
    Spine      Hips       -             SpineMid
    Chest      Spine      SpineMid      SpineShoulder
    UpperChest Chest      SpineShoulder Neck
    Neck       UpperChest Neck          Head
    Head       Neck       Head          Head
    Jaw        Head       -             Head
"""
_SIDE = """
    #Eye      Head       -         Head
    #UpperLeg Hips       Hip#      Knee#
    #LowerLeg #UpperLeg  Knee#     Ankle#
    #Foot     #LowerLeg  Ankle#    Foot#
    #Toes     #Foot      Foot#     Foot#
    #Shoulder UpperChest -         Shoulder#
    #UpperArm #Shoulder  Shoulder# Elbow#
    #LowerArm #UpperArm  Elbow#    Wrist#
    #Hand     #LowerArm  Wrist#    Hand#
""" + "".join(
    f"#{finger}{phalanx} #{parent} - {'Thumb' if finger == 'Thumb' else 'HandTip'}#\n"
    for finger in FINGERS
    for phalanx, parent in zip(PHALANGES, ("Hand", *(finger + p for p in PHALANGES)))
)
_ROWS = [
    line.split()
    for line in (_TRUNK + _SIDE.replace("#", "Left") + _SIDE.replace("#", "Right")).splitlines()
    if line.strip()
]

BONE_NAMES = tuple(row[0] for row in _ROWS)
BONE_COUNT = len(BONE_NAMES)
BONE = {name: index for index, name in enumerate(BONE_NAMES)}
BONE_PARENT = tuple(BONE.get(row[1], -1) for row in _ROWS)
BONE_JOINT = tuple(INDEX[row[3]] for row in _ROWS)
"""The sensed joint that decides each bone's rotation."""

_PHALANX_SHARES = (0.45, 0.3, 0.25)
_KNUCKLES = {  # Sideways from the middle knuckle in palm lengths, and the finger's length.
    "Index": (-0.26, 0.92),
    "Middle": (0.0, 1.0),
    "Ring": (0.24, 0.94),
    "Little": (0.46, 0.75),
}


def bone_offsets(joint_offsets: Pose) -> list[Vec]:
    """Return each bone's T-pose offset from its parent, for a person with these joint offsets."""
    offsets = [ZERO if row[2] == "-" else joint_offsets[INDEX[row[2]]] for row in _ROWS]
    offsets[BONE["Jaw"]] = (0.0, -0.04, -0.02)
    for side, outward in (("Left", -1.0), ("Right", 1.0)):
        offsets[BONE[side + "Eye"]] = (0.032 * outward, 0.01, -0.08)
        palm, tip, thumb = (joint_offsets[INDEX[n + side]] for n in ("Hand", "HandTip", "Thumb"))
        fingers = {"Thumb": (ZERO, thumb)} | {
            finger: (add(palm, (0.0, 0.0, aside * norm(palm))), scale(tip, share))
            for finger, (aside, share) in _KNUCKLES.items()
        }
        for finger, (knuckle, span) in fingers.items():
            first = BONE[f"{side}{finger}Proximal"]
            offsets[first : first + 3] = knuckle, *(scale(span, k) for k in _PHALANX_SHARES[:2])
    return offsets


def forward(
    root: Vec, rotations: Sequence[Quat], offsets: Sequence[Vec]
) -> tuple[list[Vec], list[Quat]]:
    """Return where each bone starts, and its absolute rotation."""
    starts, absolute = [root], [rotations[0]]
    for bone in range(1, BONE_COUNT):
        parent = BONE_PARENT[bone]
        starts.append(add(starts[parent], rotate(absolute[parent], offsets[bone])))
        absolute.append(multiply(absolute[parent], rotations[bone]))
    return starts, absolute


def joints_of(root: Vec, rotations: Sequence[Quat], offsets: Sequence[Vec]) -> Pose:
    """Return the sensed joints of a posed Humanoid."""
    starts, absolute = forward(root, rotations, offsets)
    pose = [root] * len(INDEX)
    for start, row in zip(starts, _ROWS):
        if row[2] != "-":
            pose[INDEX[row[2]]] = start
    for side in ("Left", "Right"):
        pose[INDEX["Hand" + side]] = starts[BONE[side + "MiddleProximal"]]
        for joint, finger in (("HandTip", "Middle"), ("Thumb", "Thumb")):
            last = BONE[f"{side}{finger}Distal"]
            tip = scale(offsets[last], _PHALANX_SHARES[2] / _PHALANX_SHARES[1])
            pose[INDEX[joint + side]] = add(starts[last], rotate(absolute[last], tip))
    return pose
