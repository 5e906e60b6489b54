"""Puts MakeHuman's A-posed body on the streamed skeleton, in its T-pose."""

from dataclasses import replace

import numpy as np
from scipy.spatial.transform import Rotation

from avatar.makehuman import MakeHuman
from avatar.mesh import Floats, Mesh, ramp, strongest, unit
from python_backend.body.humanoid import (
    BONE,
    BONE_COUNT,
    BONE_PARENT,
    FINGERS,
    PHALANGES,
    bone_offsets,
    forward,
)
from python_backend.body.quaternions import IDENTITY
from python_backend.body.skeleton import STANDARD_OFFSET, T_DIRECTION, T_POSE, Joint

STANDARD = np.array(
    forward(T_POSE[0], [IDENTITY] * BONE_COUNT, bone_offsets(list(STANDARD_OFFSET)))[0]
)
"""Where each bone of the standard adult starts."""

_EYE_HEIGHT_M = 1.6
_SOLE_M = 0.012
_SPLAY = {"Index": -0.05, "Middle": 0.0, "Ring": 0.04, "Little": 0.1}
_X, _Y, _Z = np.eye(3)


def _axes(along: Floats, aside: Floats) -> Floats:
    x = unit(along)
    y = unit(np.cross(aside, x))
    return np.stack([x, y, np.cross(x, y)], 1)


def _swing(start: Floats, end: Floats) -> Floats:
    return np.asarray(Rotation.align_vectors(unit(end), unit(start))[0].as_matrix())


class _Fit:
    """For each bone of the trunk and the right side, the map from the T-pose to the A-pose."""

    def __init__(self, source: MakeHuman, points: Floats) -> None:
        self._source, self._points = source, points
        self.starts = STANDARD.copy()
        self.maps = np.tile(np.eye(4), (BONE_COUNT, 1, 1))
        self._trunk()
        self._leg()
        self._arm()
        flip = np.diag([-1.0, 1.0, 1.0, 1.0])
        for name, right in BONE.items():
            if name.startswith("Right"):
                left = BONE[name.replace("Right", "Left")]
                self.maps[left] = flip @ self.maps[right] @ flip
                self.starts[left] = self.starts[right] * (-1, 1, 1)

    def _joint(self, name: str) -> Floats:
        return np.asarray(self._points[self._source.group(f"joint-r-{name}")].mean(0))

    def _place(self, name: str, at: Floats, linear: Floats) -> None:
        bone = BONE[name]
        self.maps[bone, :3] = np.column_stack([linear, at - linear @ self.starts[bone]])

    def _span(self, name: str, child: str, start: Floats, end: Floats, turn: Floats) -> None:
        """Lay a bone from `start` to `end`, stretching it along its length only."""
        rest = self.starts[BONE[child]] - self.starts[BONE[name]]
        stretch = np.linalg.norm(end - start) / np.linalg.norm(rest) - 1
        self._place(name, start, turn @ (np.eye(3) + stretch * np.outer(unit(rest), unit(rest))))

    def _trunk(self) -> None:
        hips = self._joint("upper-leg") * (0, 1, 1)
        rise = self._joint("shoulder") * (0, 1, 1) - hips
        height = STANDARD[BONE["RightUpperArm"], 1] + 0.018 - STANDARD[0, 1]
        self._place("Hips", hips, np.stack([_X, rise / height, _Z], 1))
        for name in ("Spine", "Chest", "UpperChest", "Neck", "RightShoulder"):
            self.maps[BONE[name]] = self.maps[0]
        eye = self._joint("eye")
        self.maps[BONE["Head"], :3, 3] = (0.0, eye[1] - _EYE_HEIGHT_M, eye[2] + 0.1)
        self.maps[BONE["Neck"]] = (self.maps[0] + self.maps[BONE["Head"]]) / 2

    def _leg(self) -> None:
        hip, knee, ankle = (self._joint(name) for name in ("upper-leg", "knee", "ankle"))
        hip[0] = STANDARD[BONE["RightUpperLeg"], 0]
        ankle[1] = STANDARD[BONE["RightFoot"], 1] - _SOLE_M
        self._span("RightUpperLeg", "RightLowerLeg", hip, knee, _swing(-_Y, knee - hip))
        self._span("RightLowerLeg", "RightFoot", knee, ankle, _swing(-_Y, ankle - knee))
        self._place("RightFoot", ankle, np.eye(3))
        self.maps[BONE["RightToes"]] = self.maps[BONE["RightFoot"]]

    def _arm(self) -> None:
        shoulder, elbow, wrist = (self._joint(name) for name in ("shoulder", "elbow", "hand"))
        shoulder[1] -= 0.008
        upper = _axes(elbow - shoulder, elbow - wrist)
        across = self._joint("finger-5-1") - self._joint("finger-2-1")
        hand = _axes(self._joint("finger-3-1") - wrist, across)
        lower = _swing(elbow - shoulder, wrist - elbow) @ upper
        lower = _axes(wrist - elbow, lower[:, 2] + hand[:, 2])
        self._span("RightUpperArm", "RightLowerArm", shoulder, elbow, upper)
        self._span("RightLowerArm", "RightHand", elbow, wrist, lower)
        self._place("RightHand", wrist, hand)
        for number, finger in enumerate(FINGERS, 1):
            joints = [self._joint(f"finger-{number}-{k}") for k in (1, 2, 3, 4)]
            thumb = np.array(T_DIRECTION[Joint.ThumbRight])
            rest = thumb if finger == "Thumb" else unit(_X + _SPLAY[finger] * _Z)
            at, turn = self.starts[BONE["RightHand"]] + hand.T @ (joints[0] - wrist), hand
            for phalanx, start, end in zip(PHALANGES, joints, joints[1:]):
                name = f"Right{finger}{phalanx}"
                self.starts[BONE[name]] = at
                turn = _swing(turn @ rest, end - start) @ turn
                self._place(name, start, turn)
                at = at + rest * np.linalg.norm(end - start)


def _along_the_spine(body: Mesh) -> Mesh:
    """Share the trunk's weight among the four bones that carry it."""
    weights, y = body.weights.copy(), body.points[:, 1]
    for lower, upper, start, end in (
        ("Hips", "Spine", 0.88, 1.06),
        ("Spine", "Chest", 1.06, 1.3),
        ("Chest", "UpperChest", 1.3, 1.46),
    ):
        moved = weights[:, BONE[lower]] * ramp(y, start, end)
        weights[:, BONE[lower]] -= moved
        weights[:, BONE[upper]] += moved
    return replace(body, weights=weights)


def _with_shoulder_blades(body: Mesh) -> Mesh:
    """Give each collarbone the trunk's weight round its shoulder, to rise in one piece."""
    weights = body.weights.copy()
    for side in ("Left", "Right"):
        distance = np.linalg.norm(body.points - STANDARD[BONE[side + "UpperArm"]], axis=1)
        moved = weights[:, BONE["Hips"]] * ramp(distance, 0.2, 0.06)
        weights[:, BONE["Hips"]] -= moved
        weights[:, BONE[side + "Shoulder"]] += moved
    return replace(body, weights=weights)


def _with_firm_hinges(weights: Floats) -> Floats:
    """Narrow the blend across each elbow and knee, which would otherwise thin as it bends."""
    weights = weights.copy()
    for name in ("LeftLowerArm", "RightLowerArm", "LeftLowerLeg", "RightLowerLeg"):
        lower, upper = BONE[name], BONE_PARENT[BONE[name]]
        both = weights[:, lower] + weights[:, upper]
        edge = 0.12 if "Leg" in name else 0.0  # An elbow needs some width to take the roll.
        weights[:, lower] = both * ramp(weights[:, lower] / np.maximum(both, 1e-9), edge, 1 - edge)
        weights[:, upper] = both - weights[:, lower]
    return weights


def t_posed(source: MakeHuman, body: Mesh) -> tuple[Mesh, Floats]:
    """Return the body in the T-pose, and where its bones start.

    The skinning is inverted rather than applied, so that lowering the arms gives the sculpted
    shoulders and elbows back, instead of losing their volume twice.
    """
    points = body.points - _Y * body.points[source.group("body"), 1].min()
    points *= (_EYE_HEIGHT_M - _SOLE_M) / points[source.group("joint-r-eye"), 1].mean()
    fit = _Fit(source, points)
    weights = body.blurred(body.weights, 4, 0.5 * (1 - body.share("Head", "Hand", *FINGERS)))
    weights = _with_firm_hinges(weights)
    maps = np.einsum("pb,bij->pij", strongest(weights), fit.maps)
    points = np.linalg.solve(maps[:, :3, :3], (points - maps[:, :3, 3])[..., None])[..., 0]
    body = replace(body, points=points, weights=weights)
    return _along_the_spine(_with_shoulder_blades(body)), fit.starts
