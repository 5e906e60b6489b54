"""Keeping a generated limb possible: within its joints' ranges, out of the trunk, on the floor."""

from math import dist, exp, radians, sqrt

from python_backend.body.limbs import Chain
from python_backend.body.posture import BASE, TOP, bend
from python_backend.body.quaternions import rotate, swing
from python_backend.body.skeleton import ANKLE_HEIGHT_M, FOOT_HEIGHT_M, Pose
from python_backend.body.vectors import (
    FORWARD,
    RIGHT,
    ZERO,
    Axes,
    Vec,
    add,
    along,
    cross,
    dot,
    into,
    norm,
    scale,
    smoothstep,
    sub,
    towards,
    unit,
    within_cone,
)
from python_backend.core.samples import Plane
from python_backend.generators.limb import Limb

# The middle of the right shoulder's or hip's range, and each joint's reach from its own middle.
_RANGES = {
    "arm": (unit((0.65, -0.2, -0.7)), radians(125), radians(148), radians(70)),
    "leg": (unit((0.25, -0.7, -0.65)), radians(88), radians(148), radians(120)),
}
_TRUNK_HALF_WIDTH_M, _TRUNK_HALF_DEPTH_M = 0.15, 0.12
_SOFT_SOLE_M = 0.015
_HOLD_M, _FARTHEST_M = 0.05, 0.14


def within_range(limb: Limb, chain: Chain) -> Limb:
    """Return the first three bones of `limb`, which is in the trunk's axes, as joints allow."""
    (x, y, z), ball, hinge, end = _RANGES[chain.kind]
    upper = within_cone(limb[0], (x if chain.side == "right" else -x, y, z), ball)
    lower = limb[1]
    if chain.kind == "leg":
        front = cross(RIGHT, upper)
        if (backwards := dot(lower, front)) > 0.0:  # A knee bent the wrong way.
            lower = unit(along(lower, front, -backwards / max(dot(front, front), 0.5)), upper)
    lower = within_cone(lower, upper, hinge)
    return [upper, lower, within_cone(limb[2], lower, end)]


def clear_of_trunk(
    limb: Limb, chain: Chain, pose: Pose, axes: Axes, lengths: list[float], size: float
) -> Limb:
    """Swing an arm about its shoulder until its wrist and palm are outside the trunk."""
    shoulder = into(axes, sub(pose[chain.root], pose[TOP]))
    trunk_m = dist(pose[BASE], pose[TOP])
    width_m, depth_m = _TRUNK_HALF_WIDTH_M * size, _TRUNK_HALF_DEPTH_M * size
    for bones in (2, 3, 3):
        reach = ZERO
        for bone, joint in zip(limb[:bones], chain.joints):
            reach = along(reach, bone, lengths[joint])
        x, y, z = add(shoulder, reach)
        inside = sqrt((x / width_m) ** 2 + (z / depth_m) ** 2)
        share = smoothstep(-y, -0.08, 0.0) * smoothstep(y + trunk_m, -0.16, -0.06)
        if inside < 1.0 and share:
            # Leaning forwards leaves no spot, deep inside, from which the way out is in doubt.
            ox, _, oz = unit(along((x / width_m, 0.0, z / depth_m), FORWARD, (1 - inside) ** 2))
            push = (ox * width_m - x, 0.0, oz * depth_m - z)
            turn = swing(unit(reach), unit(along(reach, push, share)))
            limb = [rotate(turn, bone) for bone in limb]
    return limb


class Foot:
    """Holds a planted foot where it landed, and any foot above the floor."""

    def __init__(self) -> None:
        self._free: Vec | None = None  # Where the ankle would be if nothing held it.
        self._held = ZERO  # How far it is from there.

    def place(
        self,
        hip: Vec,
        leg: Limb,
        lengths: tuple[float, ...],
        planted: float,
        floor: Plane | None,
        front: Vec,
        elapsed_s: float,
    ) -> Limb:
        """Return `leg`, whose bones are in the tracker's space, with its foot held."""
        thigh_m, shank_m, foot_m = lengths
        knee = along(hip, leg[0], thigh_m)
        free = along(knee, leg[1], shank_m)
        held = along(self._held, sub(self._free or free, free), planted)
        # It lets go as it lifts, and shuffles if the body has clearly moved on without it.
        far_m = norm(held)
        near_m = far_m * exp(-((1.0 - planted) ** 2) * elapsed_s / 0.06)
        near_m -= max(near_m - _HOLD_M, 0.0) * (1.0 - exp(-elapsed_s / 0.4))
        self._free, self._held = free, scale(held, min(near_m, _FARTHEST_M) / (far_m + 1e-12))
        ankle = add(free, self._held)

        # A straight knee would snap with any change of span, so there the leg only swings.
        span_m = dist(hip, free)
        give = smoothstep(1.0 - dot(leg[0], leg[1]), 0.02, 0.3)
        ankle = along(hip, towards(hip, ankle), span_m + (dist(hip, ankle) - span_m) * give)
        if floor:
            above_m = dot(floor[:3], ankle) + floor[3] - ANKLE_HEIGHT_M
            # A planted foot that hovers is put down, if it is not so high as to be on something.
            down = planted * (1.0 - smoothstep(above_m, 0.06, 0.14)) * give
            ankle = along(ankle, floor[:3], max(-above_m - _SOFT_SOLE_M, -max(above_m, 0) * down))
        turn = swing(towards(hip, free), towards(hip, ankle))
        hint = along(along(hip, rotate(turn, leg[0]), thigh_m), front, 0.02)
        knee = bend(hip, ankle, thigh_m, shank_m, hint)
        shank, foot = towards(knee, ankle), leg[2]
        if floor:
            height_m = dot(floor[:3], along(knee, shank, shank_m)) + floor[3]
            lowest = (FOOT_HEIGHT_M / 2 - height_m) / foot_m
            if (short := lowest - dot(floor[:3], foot)) > 0.0:
                foot = unit(along(foot, floor[:3], 1.3 * short))
        return [towards(hip, knee), shank, foot]
