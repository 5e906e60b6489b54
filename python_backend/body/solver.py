"""Joint positions to Humanoid rotations.

Every bone is aimed exactly at its joint. That leaves its twist about its own length, which
trackers report badly. So twist is read from how the next joint bends, trusted only as far as it
is bent, and limited in range and speed: it cannot flip.
"""

from dataclasses import dataclass
from math import atan2, exp, pi, radians, sqrt

from python_backend.body.humanoid import BONE, BONE_COUNT, FINGERS
from python_backend.body.limbs import ARMS, LEGS, Chain
from python_backend.body.posture import (
    BASE,
    HEAD,
    MID,
    NECK,
    SHOULDER_LEFT,
    SHOULDER_RIGHT,
    TOP,
    pelvis_axes,
)
from python_backend.body.quaternions import (
    IDENTITY,
    Quat,
    about,
    from_axes,
    inverse,
    multiply,
    nearest_sign,
    swing,
    unrotate,
)
from python_backend.body.skeleton import T_DIRECTION, Pose
from python_backend.body.vectors import (
    BACK,
    DOWN,
    FORWARD,
    RIGHT,
    UP,
    Vec,
    axes_from_up,
    cross,
    dot,
    lerp,
    smoothstep,
    towards,
    unit,
)

_TWIST_SPEED_RAD_S = radians(540)
_SPINE = (
    (BONE["Spine"], BASE, MID, 0.33),
    (BONE["Chest"], MID, TOP, 0.75),
    (BONE["UpperChest"], TOP, NECK, 1.0),
)  # Each bone's ends, and its share of the turn from the hips to the shoulders.


@dataclass(slots=True)
class _Twist:
    """One bone's turn about its own length."""

    axis: Vec
    zero: Vec  # Where the evidence points when there is no twist.
    limit: float
    lag_s: float
    radians: float = 0.0

    def follow(self, evidence: Vec, elapsed_s: float, idle: float = 0.0) -> Quat:
        """Turn towards `evidence`, or towards `idle` radians as far as there is none."""
        a, b = dot(evidence, self.zero), dot(evidence, cross(self.axis, self.zero))
        goal = atan2(b, a)
        # Evidence that points straight backwards is a joint bent the wrong way, not a twist.
        trust = smoothstep(sqrt(a * a + b * b), 0.12, 0.4) * smoothstep(pi - abs(goal), 0.0, 0.7)
        goal = idle + (min(max(goal, -self.limit), self.limit) - idle) * trust
        change = (goal - self.radians) * (1.0 - exp(-elapsed_s / self.lag_s))
        most = _TWIST_SPEED_RAD_S * elapsed_s
        self.radians += min(max(change, -most), most)
        return about(self.axis, self.radians)


class _Limb:
    """What an arm and a leg share: a ball joint, then a hinge."""

    def __init__(self, chain: Chain, bones: tuple[str, str, str]) -> None:
        self.chain = chain
        self.upper, self.lower, self.end = (BONE[chain.side.title() + name] for name in bones)
        self.rest = T_DIRECTION[chain.joints[0]]
        arm = chain.kind == "arm"
        # Swinging from the middle of the joint's range puts the one direction that has no
        # defined twist, the opposite one, out of anyone's reach.
        self.centre = unit((0.45 * self.rest[0], -0.4, -0.8) if arm else (0.0, -0.8, -0.6))
        self.to_centre = multiply(swing(DOWN, self.centre), swing(self.rest, DOWN))
        # That detour twists the T-pose, and this undoes it.
        *leftover, w = multiply(swing(self.centre, self.rest), self.to_centre)
        self.t_twist = -2.0 * atan2(dot((leftover[0], leftover[1], leftover[2]), self.rest), w)
        self.twist = _Twist(self.rest, FORWARD if arm else BACK, radians(115 if arm else 60), 0.04)

    def solve(self, pose: Pose, parent: Quat, elapsed_s: float, out: list[Quat]) -> Quat:
        """Write the two long bones, and return the absolute rotation of the lower."""
        middle, end = self.chain.joints[:2]
        upper = unrotate(parent, towards(pose[self.chain.root], pose[middle]))
        aimed = multiply(swing(self.centre, upper), self.to_centre)
        absolute = multiply(parent, aimed)
        lower = unrotate(absolute, towards(pose[middle], pose[end]))
        twist = self.twist.follow(lower, elapsed_s, self.t_twist * dot(upper, self.rest))
        out[self.upper] = multiply(aimed, twist)
        out[self.lower] = hinge = swing(self.rest, unrotate(twist, lower))
        return multiply(absolute, multiply(twist, hinge))


class _Arm(_Limb):
    def __init__(self, chain: Chain) -> None:
        super().__init__(chain, ("UpperArm", "LowerArm", "Hand"))
        side = chain.side.title()
        self.clavicle = BONE[side + "Shoulder"]
        self.thumb, *self.fingers = (BONE[f"{side}{finger}Proximal"] for finger in FINGERS)
        thumb = T_DIRECTION[chain.joints[4]]
        self.roll = _Twist(self.rest, unit((0.0, thumb[1], thumb[2])), radians(100), 0.12)

    def solve(self, pose: Pose, parent: Quat, elapsed_s: float, out: list[Quat]) -> Quat:
        shoulder, (_, wrist, palm, tip, thumb) = self.chain.root, self.chain.joints
        out[self.clavicle] = clavicle = _aim(pose, TOP, shoulder, parent)
        forearm = super().solve(pose, multiply(parent, clavicle), elapsed_s, out)
        flexed = _aim(pose, wrist, palm, forearm)
        unrolled = multiply(forearm, flexed)
        roll = self.roll.follow(unrotate(unrolled, towards(pose[wrist], pose[thumb])), elapsed_s)
        # The forearm takes half of the hand's roll, or a skinned wrist would wring.
        half = about(self.rest, self.roll.radians * 0.5)
        out[self.lower] = multiply(out[self.lower], half)
        out[self.end] = multiply(inverse(half), multiply(flexed, roll))
        hand = multiply(unrolled, roll)
        out[self.thumb] = _aim(pose, wrist, thumb, hand)
        curl = _aim(pose, palm, tip, hand)
        for finger in self.fingers:
            out[finger] = curl
        return hand


def _aim(pose: Pose, start: int, end: int, parent: Quat) -> Quat:
    return swing(T_DIRECTION[end], unrotate(parent, towards(pose[start], pose[end])))


class Solver:
    """Solves one body, pose after pose. Give it poses from `Proportions.fit`."""

    def __init__(self) -> None:
        self._arms = [_Arm(chain) for chain in ARMS]
        self._legs = [_Limb(chain, ("UpperLeg", "LowerLeg", "Foot")) for chain in LEGS]
        self._hips = IDENTITY
        self._solved_s: float | None = None

    def solve(self, time_s: float, pose: Pose) -> list[Quat]:
        """Return each bone's local rotation. The first, that of the hips, is absolute."""
        elapsed_s = 10.0 if self._solved_s is None else min(max(time_s - self._solved_s, 0.0), 0.05)
        self._solved_s = time_s
        out = [IDENTITY] * BONE_COUNT
        pelvis = pelvis_axes(pose)
        out[0] = parent = self._hips = nearest_sign(from_axes(pelvis), self._hips)
        for leg in self._legs:
            shank = leg.solve(pose, parent, elapsed_s, out)
            out[leg.end] = _aim(pose, leg.chain.joints[1], leg.chain.end, shank)
        shoulders = towards(pose[SHOULDER_LEFT], pose[SHOULDER_RIGHT], RIGHT)
        for bone, start, end, share in _SPINE:
            axes = axes_from_up(towards(pose[start], pose[end]), lerp(pelvis[0], shoulders, share))
            absolute = nearest_sign(from_axes(axes), parent)
            out[bone], parent = multiply(inverse(parent), absolute), absolute
        out[BONE["Neck"]] = swing(UP, unrotate(parent, towards(pose[NECK], pose[HEAD])))
        for arm in self._arms:
            arm.solve(pose, parent, elapsed_s, out)
        return out
