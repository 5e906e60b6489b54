"""Joint positions to Humanoid rotations.

Every bone is aimed exactly at its joint. That leaves its twist about its own length, which
trackers report badly. So twist is read from how the next joint bends, trusted only as far as it
is bent, and limited in range and speed: it cannot flip.
"""

from dataclasses import dataclass
from math import atan2, exp, pi, radians, remainder, sqrt, tau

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
    twist_between,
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
    turn,
    unit,
)

_TWIST_SPEED_RAD_S = radians(540)
_SPINE = (
    (BONE["Spine"], BASE, MID, 0.33),
    (BONE["Chest"], MID, TOP, 0.75),
    (BONE["UpperChest"], TOP, NECK, 1.0),
)  # Each bone's ends, and its share of the turn from the hips to the shoulders.


def _shown_twist(evidence: Vec, axis: Vec, zero: Vec, limit: float, idle: float = 0.0) -> float:
    """Return the twist that turns `zero` to `evidence`, or `idle` as far as there is none."""
    a, b = dot(evidence, zero), dot(evidence, cross(axis, zero))
    goal = remainder(atan2(b, a) - idle, tau)
    # Evidence that points straight backwards is a joint bent the wrong way, not a twist.
    trust = smoothstep(sqrt(a * a + b * b), 0.12, 0.4) * smoothstep(pi - abs(goal), 0.0, 0.7)
    return idle + min(max(goal, -limit), limit) * trust


@dataclass(slots=True)
class _Bone:
    """A bone whose twist follows a goal from wherever it was, and so cannot jump."""

    axis: Vec
    lag_s: float
    rotation: Quat

    def twist(self, aimed: Quat, goal: float, elapsed_s: float) -> Quat:
        now = twist_between(aimed, self.rotation, self.axis)
        change = remainder(goal - now, tau) * (1.0 - exp(-elapsed_s / self.lag_s))
        most = _TWIST_SPEED_RAD_S * elapsed_s
        now += most if change > most else -most if change < -most else change
        self.rotation = multiply(aimed, about(self.axis, now))
        return self.rotation


class _Leg:
    """A ball joint, then a hinge. An arm is this and more."""

    def __init__(self, chain: Chain, bones: tuple[str, str, str]) -> None:
        self.chain = chain
        self.slots = [BONE[chain.side.title() + name] for name in bones]
        self.rest = rest = T_DIRECTION[chain.joints[0]]
        arm = chain.kind == "arm"
        self.bends, self.limit = (FORWARD, radians(115)) if arm else (BACK, radians(60))
        # Swinging from the middle of a joint's range puts the one direction that has no
        # natural twist, the opposite one, far from any usual pose.
        self.centre = unit((0.45 * rest[0], -0.4, -0.8) if arm else (0.0, -0.8, -0.6))
        self.to_centre = multiply(swing(DOWN, self.centre), swing(rest, DOWN))
        self.half_bent = turn(rest, self.bends, radians(60))
        self.to_half_bent = swing(rest, self.half_bent)
        # That detour twists the T-pose, and this undoes it.
        self.t_twist = twist_between(
            multiply(swing(self.centre, rest), self.to_centre), IDENTITY, rest
        )
        self.upper, self.lower = _Bone(rest, 0.04, IDENTITY), _Bone(rest, 0.1, IDENTITY)

    def solve(self, pose: Pose, parent: Quat, elapsed_s: float, out: list[Quat]) -> None:
        thigh, aimed = self.solve_upper(pose, parent, elapsed_s, out)
        out[self.slots[1]] = knee = self.lower.twist(aimed, 0.0, elapsed_s)
        out[self.slots[2]] = _aim(pose, self.chain.joints[1], self.chain.end, multiply(thigh, knee))

    def solve_upper(
        self, pose: Pose, parent: Quat, elapsed_s: float, out: list[Quat]
    ) -> tuple[Quat, Quat]:
        """Return the upper bone's absolute rotation, and the lower's local one, untwisted."""
        middle, end = self.chain.joints[:2]
        upper = unrotate(parent, towards(pose[self.chain.root], pose[middle]))
        lower = unrotate(parent, towards(pose[middle], pose[end]))
        aimed = multiply(swing(self.centre, upper), self.to_centre)
        idle = self.t_twist * dot(upper, self.rest)
        goal = _shown_twist(unrotate(aimed, lower), self.rest, self.bends, self.limit, idle)
        out[self.slots[0]] = local = self.upper.twist(aimed, goal, elapsed_s)
        hinge = multiply(swing(self.half_bent, unrotate(local, lower)), self.to_half_bent)
        return multiply(parent, local), hinge


class _Arm(_Leg):
    def __init__(self, chain: Chain) -> None:
        super().__init__(chain, ("UpperArm", "LowerArm", "Hand"))
        side = chain.side.title()
        self.clavicle = BONE[side + "Shoulder"]
        self.thumb, *self.fingers = (BONE[f"{side}{finger}Proximal"] for finger in FINGERS)
        self.thumb_side = unit((0.0, *T_DIRECTION[chain.joints[4]][1:]))
        self.hand = _Bone(self.rest, 0.1, IDENTITY)

    def solve(self, pose: Pose, parent: Quat, elapsed_s: float, out: list[Quat]) -> None:
        _, wrist, palm, tip, thumb = self.chain.joints
        out[self.clavicle] = clavicle = _aim(pose, TOP, self.chain.root, parent)
        arm, aimed = self.solve_upper(pose, multiply(parent, clavicle), elapsed_s, out)
        unrolled = multiply(arm, aimed)
        unrolled = multiply(unrolled, _aim(pose, wrist, palm, unrolled))
        evidence = unrotate(unrolled, towards(pose[wrist], pose[thumb]))
        # The forearm takes half of the hand's roll, or a skinned wrist would wring.
        half = 0.5 * _shown_twist(evidence, self.rest, self.thumb_side, radians(100))
        out[self.slots[1]] = elbow = self.lower.twist(aimed, half, elapsed_s)
        forearm = multiply(arm, elbow)
        out[self.slots[2]] = bent = self.hand.twist(
            _aim(pose, wrist, palm, forearm), half, elapsed_s
        )
        hand = multiply(forearm, bent)
        out[self.thumb] = _aim(pose, wrist, thumb, hand)
        curl = _aim(pose, palm, tip, hand)
        for finger in self.fingers:
            out[finger] = curl


def _aim(pose: Pose, start: int, end: int, parent: Quat) -> Quat:
    return swing(T_DIRECTION[end], unrotate(parent, towards(pose[start], pose[end])))


class Solver:
    """Solves one body, pose after pose. Give it poses from `Proportions.fit`."""

    def __init__(self) -> None:
        self._arms = [_Arm(chain) for chain in ARMS]
        self._legs = [_Leg(chain, ("UpperLeg", "LowerLeg", "Foot")) for chain in LEGS]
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
            leg.solve(pose, parent, elapsed_s, out)
        shoulders = towards(pose[SHOULDER_LEFT], pose[SHOULDER_RIGHT], RIGHT)
        for bone, start, end, share in _SPINE:
            axes = axes_from_up(towards(pose[start], pose[end]), lerp(pelvis[0], shoulders, share))
            absolute = nearest_sign(from_axes(axes), parent)
            out[bone], parent = multiply(inverse(parent), absolute), absolute
        out[BONE["Neck"]] = swing(UP, unrotate(parent, towards(pose[NECK], pose[HEAD])))
        for arm in self._arms:
            arm.solve(pose, parent, elapsed_s, out)
        return out
