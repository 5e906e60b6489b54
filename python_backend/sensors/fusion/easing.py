"""Gliding, not jumping, from where the avatar was to where the tracker now has the patient."""

from collections.abc import Iterable
from math import exp, remainder, tau

from python_backend.body.posture import BASE, chest_axes, heading
from python_backend.body.quaternions import about, rotate
from python_backend.body.skeleton import JOINT_COUNT, Pose
from python_backend.body.vectors import UP, Vec, add, norm, scale, sub

_FADE_S = 0.08
_GLIDE_M_S = 1.5
_TURN_RAD_S = 3.5


class Easing:
    """Offsets that hide a break and then die away. New movement passes through undelayed."""

    def __init__(self) -> None:
        self._offsets: dict[int, Vec] = {}
        self._turn = 0.0

    def break_body(self, shown: Pose, sensed: Pose) -> None:
        # Without the turn, a body that came back facing the other way would fold flat.
        self._turn = remainder(heading(chest_axes(shown)[0]) - heading(chest_axes(sensed)[0]), tau)
        self.break_joints(range(JOINT_COUNT), shown, sensed)

    def break_joints(self, joints: Iterable[int], shown: Pose, sensed: Pose) -> None:
        turned = self._turned(sensed)
        self._offsets.update((joint, sub(shown[joint], turned[joint])) for joint in joints)

    def apply(self, sensed: Pose, elapsed_s: float) -> Pose:
        if not self._offsets and not self._turn:
            return sensed
        gone = 1.0 - exp(-elapsed_s / _FADE_S)
        most = _TURN_RAD_S * elapsed_s
        self._turn -= min(max(self._turn * gone, -most), most)
        if abs(self._turn) < 1e-3:
            self._turn = 0.0
        pose = list(self._turned(sensed))
        # One share for all joints, so that the body keeps its shape on the way.
        farthest_m = max(map(norm, self._offsets.values()), default=0.0)
        keep = 1.0 - min(gone, _GLIDE_M_S * elapsed_s / (farthest_m + 1e-9))
        self._offsets = {
            joint: scale(offset, keep)
            for joint, offset in self._offsets.items()
            if norm(offset) > 5e-4
        }
        for joint, offset in self._offsets.items():
            pose[joint] = add(pose[joint], offset)
        return pose

    def _turned(self, pose: Pose) -> Pose:
        if not self._turn:
            return pose
        turn, root = about(UP, self._turn), pose[BASE]
        return [add(root, rotate(turn, sub(point, root))) for point in pose]
