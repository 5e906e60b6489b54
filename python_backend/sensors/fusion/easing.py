"""Gliding, not jumping, from where the avatar was to where the tracker now has the patient."""

from collections.abc import Collection
from math import dist, exp, remainder, tau

from python_backend.body.posture import BASE, chest_axes, heading
from python_backend.body.quaternions import about, rotate
from python_backend.body.skeleton import JOINT_COUNT, OUTWARD, PARENT, Pose
from python_backend.body.vectors import (
    UP,
    ZERO,
    Vec,
    add,
    along,
    angle,
    cross,
    norm,
    scale,
    square_to,
    sub,
    towards,
    unit,
)

_FADE_S = 0.08
_GLIDE_M_S = 1.2
_TURN_RAD_S = 2.2


class Easing:
    """Turns that hide a break and then die away, so each bone closes its gap by SLERP.

    New movement passes through undelayed meanwhile.
    """

    def __init__(self) -> None:
        self._bones: dict[int, tuple[Vec, float, float]] = {}  # Axis, radians and extra metres.
        self._shift = ZERO
        self._turn = 0.0

    def break_body(self, shown: Pose, sensed: Pose) -> None:
        # Without the turn, a body that came back facing the other way would fold flat.
        self._turn = remainder(heading(chest_axes(shown)[0]) - heading(chest_axes(sensed)[0]), tau)
        self._shift = sub(shown[BASE], sensed[BASE])
        self.break_joints(range(JOINT_COUNT), shown, sensed)

    def break_joints(self, joints: Collection[int], shown: Pose, sensed: Pose) -> None:
        turn = about(UP, self._turn)
        for joint in OUTWARD:
            parent = PARENT[joint]
            if joint in joints or parent in joints:
                new = rotate(turn, towards(sensed[parent], sensed[joint]))
                old = towards(shown[parent], shown[joint])
                extra_m = dist(shown[parent], shown[joint]) - dist(sensed[parent], sensed[joint])
                self._bones[joint] = cross(new, square_to(new, old)), angle(new, old), extra_m

    def apply(self, sensed: Pose, elapsed_s: float) -> Pose:
        if not self._bones and not self._turn and self._shift == ZERO:
            return sensed
        gone = 1.0 - exp(-elapsed_s / _FADE_S)

        def fade(value: float, speed: float) -> float:
            most = speed * elapsed_s
            return value - min(max(value * gone, -most), most) if abs(value) > 1e-3 else 0.0

        self._turn = fade(self._turn, _TURN_RAD_S)
        self._shift = scale(unit(self._shift), fade(norm(self._shift), _GLIDE_M_S))
        self._bones = {
            joint: (axis, fade(radians, _TURN_RAD_S), fade(extra_m, _GLIDE_M_S))
            for joint, (axis, radians, extra_m) in self._bones.items()
            if radians or extra_m
        }
        pose = [add(sensed[BASE], self._shift)] * JOINT_COUNT
        turn = about(UP, self._turn)
        for joint in OUTWARD:
            bone = sub(sensed[joint], sensed[PARENT[joint]])
            if self._turn:
                bone = rotate(turn, bone)
            if joint in self._bones:
                axis, radians, extra_m = self._bones[joint]
                bone = rotate(about(axis, radians), along(bone, unit(bone), extra_m))
            pose[joint] = add(pose[PARENT[joint]], bone)
        return pose
