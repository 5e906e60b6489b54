"""The poses that a Virtual Motion Capture sender has given, as one body."""

from re import sub as substitute

from python_backend.body.humanoid import BONE, BONE_JOINT, BONE_NAMES, bone_offsets, joints_of
from python_backend.body.limbs import SIDES
from python_backend.body.posture import BASE, HEAD, heading
from python_backend.body.quaternions import IDENTITY, Quat, about, multiply, rotate, unrotate
from python_backend.body.skeleton import INDEX, JOINT_COUNT, STANDARD_OFFSET, TRACKED
from python_backend.body.vectors import RIGHT, UP, ZERO, Vec, add, sub
from python_backend.core.poses import Device
from python_backend.core.samples import BodySample, TrackedBody
from python_backend.sensors.headset import FLOOR, head_joint, sparse_body

Key = tuple[str, str]
"""A message's kind (Root, Bone, Hmd, Con or Tra), and its bone's name or device's serial."""
Placed = dict[Key, tuple[Vec, Quat]]

_OFFSETS = bone_offsets(list(STANDARD_OFFSET))
_HANDS = (INDEX["HandLeft"], INDEX["HandRight"])
_TRUNK = [INDEX[name] for name in ("SpineBase", "SpineMid", "SpineShoulder", "Neck", "Head")]
_ROOTS = [INDEX[name + side.title()] for name in ("Hip", "Shoulder") for side in SIDES]
_PARTS = {"hand": "Hand", "elbow": "Elbow", "knee": "Knee", "foot": "Ankle", "ankle": "Ankle"}
_JOINT_OF_WORD = {
    word: INDEX[joint + side.title()]
    for side in SIDES
    for part, joint in _PARTS.items()
    for word in (side + part, part + side)
} | {"waist": BASE, "hip": BASE, "pelvis": BASE}
_ANKLE_BELOW_M = 0.3


class Performer:
    def __init__(self) -> None:
        self._devices: set[Key] = set()
        self._joints: dict[Key, int] = {}

    def sample(self, time_s: float, placed: Placed) -> BodySample:
        """Prefer the sender's bones, and fall back on its headset, controllers and trackers."""
        head = next(
            (Device(True, *pose) for (kind, _), pose in placed.items() if kind == "Hmd"), None
        )
        tracked = self._trackers(head, placed) if head else {}
        if ("Bone", "Hips") in placed:
            return BodySample(time_s, [_skeleton(placed, tracked)])
        return BodySample(time_s, [sparse_body(tracked, {})] if tracked else [], FLOOR)

    def _trackers(self, head: Device, placed: Placed) -> dict[int, tuple[Vec, Quat | None]]:
        devices = {key for key in placed if key[0] in ("Con", "Tra")}
        if not devices <= self._devices:
            self._devices, self._joints = (
                devices,
                _roles(head, {k: placed[k][0] for k in sorted(devices)}),
            )
        worn = {
            joint: (placed[key][0], None) for key, joint in self._joints.items() if key in placed
        }
        return {HEAD: (head_joint(head), head.rotation), **worn}


def _roles(head: Device, spots: dict[Key, Vec]) -> dict[Key, int]:
    """Tell where each device is worn from its name, or else from where it is now."""
    facing = about(UP, heading(rotate(head.rotation, RIGHT)))
    roles: dict[Key, int] = {}
    pairs: dict[str, list[tuple[float, Key]]] = {"Hand": [], "Ankle": []}
    for key, spot in spots.items():
        name = substitute("[^a-z]", "", key[1].lower())
        x, y, z = unrotate(facing, sub(spot, head.position))
        if named := [joint for word, joint in _JOINT_OF_WORD.items() if name.endswith(word)]:
            roles[key] = named[0]
        elif key[0] == "Con":
            pairs["Hand"].append((x, key))
        elif spot[1] < _ANKLE_BELOW_M and abs(x) < 0.6 and abs(z) < 0.9:
            pairs["Ankle"].append((x, key))
        elif -0.85 < y < -0.5 and abs(x) < 0.15 and abs(z) < 0.25:
            roles[key] = BASE
    for part, found in pairs.items():
        sides = SIDES if len(found) == 2 else [SIDES[x > 0.0] for x, _ in sorted(found)]
        for (_, key), side in zip(sorted(found), sides):
            if (joint := INDEX[part + side.title()]) not in roles.values():
                roles[key] = joint
    return roles


def _skeleton(placed: Placed, tracked: dict[int, tuple[Vec, Quat | None]]) -> TrackedBody:
    """Pose the standard adult. A sender's bone lengths are its avatar's, or all zero."""
    rotations = [placed.get(("Bone", name), (ZERO, IDENTITY))[1] for name in BONE_NAMES]
    origin, turn = next((p for (kind, _), p in placed.items() if kind == "Root"), (ZERO, IDENTITY))
    rotations[0] = multiply(turn, rotations[0])
    pose = joints_of(add(origin, rotate(turn, placed["Bone", "Hips"][0])), rotations, _OFFSETS)
    seen = {BONE_JOINT[BONE[name]] for kind, name in placed if kind == "Bone" and name in BONE}
    seen.update(_TRUNK, _ROOTS)
    for hand in _HANDS:  # SlimeVR leaves out an arm that a controller tracks.
        if hand not in seen and hand in tracked:
            pose[hand] = add(pose[HEAD], sub(tracked[hand][0], tracked[HEAD][0]))
            seen.add(hand)
    return TrackedBody(pose, bytes(TRACKED * (joint in seen) for joint in range(JOINT_COUNT)))
