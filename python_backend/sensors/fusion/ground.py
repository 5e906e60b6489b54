"""The floor, the camera's tilt, and whether the patient is sitting."""

from collections.abc import Collection
from math import cos, exp, radians

from python_backend.body.limbs import LEGS
from python_backend.body.posture import BASE, TOP
from python_backend.body.proportions import Proportions
from python_backend.body.skeleton import ANKLE_HEIGHT_M, Pose
from python_backend.body.vectors import (
    UP,
    ZERO,
    Vec,
    add,
    along,
    dot,
    lerp,
    norm,
    sub,
    towards,
    unit,
    within_cone,
)
from python_backend.core.patient import Posture
from python_backend.core.samples import Plane

_STRAIGHT = cos(radians(20))
_STEEPEST_CAMERA = cos(radians(35))
_ENOUGH_EVIDENCE_S = 10.0
_LEVELLING_RAD_S = radians(15)
_SITTING_DOWN_S = 2.5
_SLACK_M = 0.02  # The floor stays put while the lowest foot is within this of it.
_THIGH_DROP = {True: 0.1, False: 1.0}  # The share of the thigh that adds height, by `seated`.


class Ground:
    """Takes the tracker's floor if it reports one, and otherwise finds it from the body."""

    def __init__(self, posture: Posture | None) -> None:
        self.normal = UP
        self.reported = False
        self.seated = posture == "seated"
        self.phantom: Pose | None = None
        self._posture = posture
        self._low_s = self._high_s = 0.0
        self._offset: float | None = None
        self._evidence = ZERO
        self._watched_s = 0.0

    @property
    def plane(self) -> Plane:
        return (*self.normal, self._offset or 0.0)

    def update(
        self,
        elapsed_s: float,
        pose: Pose,
        known: Collection[int],
        proportions: Proportions,
        reported: Plane | None,
    ) -> None:
        """Learn from `pose`, trusting only its `known` joints."""
        legs = [leg.joints for leg in LEGS if leg.joints[0] in known and leg.joints[1] in known]
        hips = [leg.root for leg in LEGS if leg.joints in legs]
        if reported is not None and 0.9 < norm(reported[:3]) < 1.1 and abs(reported[3]) < 1e4:
            k = 1.0 - exp(-elapsed_s / 0.5) if self.reported else 1.0
            self.normal = unit(lerp(self.normal, reported[:3], k))
            self._offset = reported[3] * k + (self._offset or 0.0) * (1.0 - k)
            self.reported = True
        elif not self.reported and self._watched_s < _ENOUGH_EVIDENCE_S:
            self._level(elapsed_s, pose, hips, legs)
        if not legs and self.phantom and not self.reported:
            pose, hips, legs = (
                self.phantom,
                [leg.root for leg in LEGS],
                [leg.joints for leg in LEGS],
            )
        if self._posture is None:
            self._notice_posture(elapsed_s, pose, hips, legs, proportions)
        if not self.reported:
            self._find_height(elapsed_s, pose, legs, proportions)

    def _level(
        self, elapsed_s: float, pose: Pose, hips: list[int], legs: list[tuple[int, ...]]
    ) -> None:
        trunk = towards(pose[BASE], pose[TOP])
        shanks = [towards(pose[leg[1]], pose[leg[0]]) for leg in legs]
        thighs = [towards(pose[leg[0]], pose[hip]) for hip, leg in zip(hips, legs)]
        if legs and all(dot(trunk, part) > _STRAIGHT for part in shanks + thighs):
            # Someone who stands straight must be upright, or they would fall.
            upright, weight = sub(pose[TOP], pose[BASE]), elapsed_s
            for hip, leg in zip(hips, legs):
                upright = along(upright, sub(pose[hip], pose[leg[1]]), 1.0 / len(legs))
        else:
            # A slanted trunk is as likely a lean as a tilted camera.
            upright, weight = add(trunk, UP), elapsed_s * 0.05
        upright = unit(upright)
        if upright[1] < _STEEPEST_CAMERA:
            return
        self._evidence = along(self._evidence, upright, weight)
        self._watched_s += weight
        normal = unit(self._evidence)
        if self._offset is not None:
            normal = within_cone(normal, self.normal, _LEVELLING_RAD_S * elapsed_s)
            self._offset += dot(sub(self.normal, normal), pose[BASE])  # Pivot under the patient.
        self.normal = normal

    def _notice_posture(
        self,
        elapsed_s: float,
        pose: Pose,
        hips: list[int],
        legs: list[tuple[int, ...]],
        proportions: Proportions,
    ) -> None:
        if legs:
            rise = max(dot(self.normal, towards(pose[g[0]], pose[h])) for h, g in zip(hips, legs))
        elif self.reported:
            knee_m, hips_m = (self._hip_height_m(proportions, seated) for seated in (True, False))
            rise = (self._height_m(pose[BASE]) - knee_m) / (hips_m - knee_m)
        else:
            return
        low = rise < (0.7 if self.seated else 0.5)
        self._low_s = self._low_s + elapsed_s if low else 0.0
        self._high_s += 0.0 if low else elapsed_s
        # A squat is not a seat. Someone who has not yet stood needs no time to prove it.
        self.seated = low and (self._low_s > _SITTING_DOWN_S or self._high_s < 0.3)

    def _find_height(
        self, elapsed_s: float, pose: Pose, legs: list[tuple[int, ...]], proportions: Proportions
    ) -> None:
        if legs:
            above_m = min(self._height_m(pose[leg[1]]) for leg in legs) - ANKLE_HEIGHT_M
            rise_s, fall_s = (30.0 if self.seated or len(legs) == 1 else 1.0), 0.3
        else:
            # Hips go down in a squat, but never far above their standing height.
            above_m = self._height_m(pose[BASE]) - self._hip_height_m(proportions, self.seated)
            rise_s, fall_s = 0.5, 30.0
        if self._offset is None:
            self._offset = -above_m
        elif above_m > _SLACK_M:
            self._offset -= (above_m - _SLACK_M) * min(elapsed_s / rise_s, 1.0)
        elif above_m < -_SLACK_M:
            self._offset -= (above_m + _SLACK_M) * min(elapsed_s / fall_s, 1.0)

    def _height_m(self, point: Vec) -> float:
        return dot(self.normal, point) + (self._offset or 0.0)

    @staticmethod
    def _hip_height_m(proportions: Proportions, seated: bool) -> float:
        thigh_m, shank_m = (proportions.lengths[joint] for joint in LEGS[0].joints[:2])
        return ANKLE_HEIGHT_M + shank_m + thigh_m * _THIGH_DROP[seated] - proportions.hip[1]
