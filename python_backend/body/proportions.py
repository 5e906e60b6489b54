"""One person's bone lengths, learned as they are watched, and a skeleton that keeps to them."""

from bisect import insort
from collections.abc import Collection, Sequence
from math import dist, pi, radians

from python_backend.body.limbs import ARMS, LEGS, LIMBS
from python_backend.body.posture import BASE, HEAD, HIP_LEFT, HIP_RIGHT, MID, NECK, TOP, pelvis_axes
from python_backend.body.skeleton import (
    JOINT_COUNT,
    OUTWARD,
    PARENT,
    STANDARD_LENGTH,
    STANDARD_OFFSET,
    T_DIRECTION,
    TWIN,
    Pose,
)
from python_backend.body.vectors import (
    Vec,
    add,
    along,
    axes_from_right,
    into,
    lerp,
    out_of,
    scale,
    sub,
    towards,
    within_cone,
)

_WATCH_INTERVAL_S = 0.03
_ENOUGH = 150  # Five seconds of a bone in view, after which its length never changes.
_GROWTH_M_S = 0.15
_HIPS = (HIP_LEFT, HIP_RIGHT)
_LONG = (MID, TOP, *(joint for chain in ARMS + LEGS for joint in chain.joints[:2]))
# Trackers fold joints in ways that no body can.
_CONES = {
    joint: radians(limit)
    for chains, limits in ((ARMS, (150, 75, 80, 70)), (LEGS, (160, 135)))
    for chain in chains
    for joint, limit in zip(chain.joints[1:], limits)
} | dict.fromkeys((TOP, NECK, HEAD), radians(70))
_LIMB_RAD_S, _TRUNK_RAD_S = radians(900), radians(450)
_LIMBS = LIMBS["both_arms"] | LIMBS["both_legs"]
_PLAN = tuple(
    (j, PARENT[j], j in _LONG, _CONES.get(j), _LIMB_RAD_S if j in _LIMBS else _TRUNK_RAD_S)
    for j in OUTWARD
)


class Proportions:
    """Median bone lengths. A bone never seen takes its twin's, or else the standard adult's."""

    def __init__(self) -> None:
        self.lengths = list(STANDARD_LENGTH)
        self.hip = STANDARD_OFFSET[HIP_RIGHT]  # In the pelvis's axes; the left is its reflection.
        self.size = 1.0  # Against the standard adult.
        self.revision = 0  # Rises whenever any of the above changes.
        self._seen: list[list[float]] = [[] for _ in range(JOINT_COUNT)]
        self._hips: tuple[list[float], ...] = ([], [], [])
        self._watched_s: float | None = None
        self._wanted = set(OUTWARD)
        self._growing = False

    @property
    def offsets(self) -> Pose:
        """Each joint's offset from its parent in the T-pose."""
        offsets = [scale(direction, k) for direction, k in zip(T_DIRECTION, self.lengths)]
        x, y, z = offsets[HIP_RIGHT] = self.hip
        offsets[HIP_LEFT] = (-x, y, z)
        return offsets

    def watch(self, time_s: float, pose: Pose, seen: Collection[int]) -> None:
        """Learn from the joints of `pose` that were `seen`, and from no others."""
        first = self._watched_s is None
        elapsed_s = 0.0 if self._watched_s is None else time_s - self._watched_s
        if not first and elapsed_s < _WATCH_INTERVAL_S:
            return
        self._watched_s = time_s
        bones = [j for j in self._wanted if j in seen and PARENT[j] in seen]
        if not bones and not self._growing:
            return
        for joint in bones:
            insort(self._seen[joint], dist(pose[joint], pose[PARENT[joint]]))
            if len(self._seen[joint]) >= _ENOUGH:
                self._wanted.remove(joint)
        if HIP_LEFT in bones and HIP_RIGHT in bones:
            left, right = pose[HIP_LEFT], pose[HIP_RIGHT]
            _, y, z = into(pelvis_axes(pose), sub(lerp(left, right, 0.5), pose[BASE]))
            for values, value in zip(self._hips, (dist(left, right) / 2, y, z)):
                insort(values, value)
        self._settle(1e9 if first else _GROWTH_M_S * min(elapsed_s, 0.1))

    def adopt(self, lengths: Sequence[float], hip: Vec, size: float) -> None:
        """Take these proportions for good, in place of learning them."""
        self.lengths, self.hip, self.size = list(lengths), hip, size
        self._wanted.clear()
        self._growing = False
        self.revision += 1

    def _settle(self, most_m: float) -> None:
        medians = [values[len(values) // 2] if values else 0.0 for values in self._seen]
        known = [joint for joint in _LONG if medians[joint]]
        if known:
            self.size = sum(medians[j] for j in known) / sum(STANDARD_LENGTH[j] for j in known)
        goals = [
            max(medians[j] or medians[TWIN[j]] or STANDARD_LENGTH[j] * self.size, 0.005)
            for j in range(1, JOINT_COUNT)
        ]
        if self._hips[0]:
            x, y, z = (values[len(values) // 2] for values in self._hips)
            goals += (max(x, 0.02), y, z)
        else:
            goals += scale(STANDARD_OFFSET[HIP_RIGHT], self.size)
        now = [
            min(max(goal, value - most_m), value + most_m)
            for value, goal in zip((*self.lengths[1:], *self.hip), goals)
        ]
        self.lengths[1:], self.hip = now[:-3], (now[-3], now[-2], now[-1])
        self._growing = now != goals
        self.revision += 1

    def fit(self, loose: Pose, last: Pose | None = None, elapsed_s: float = 0.0) -> Pose:
        """Return a pose near `loose` with exactly these bone lengths and a rigid pelvis.

        No bone turns from the `last` pose faster than a person's can.
        """
        pose, lengths = list(loose), self.lengths
        directions = list(T_DIRECTION)
        for joint, parent, long, cone, speed in _PLAN:
            if joint in _HIPS:
                continue
            # Aiming a long bone from where its parent ended up keeps errors from adding up
            # along the limb. It would swing a short one wildly.
            direction = towards((pose if long else loose)[parent], loose[joint], directions[joint])
            most = min(speed * elapsed_s, pi)
            if last:
                was = towards(last[parent], last[joint], direction)
                direction = within_cone(direction, was, most)
            if cone:
                direction = within_cone(direction, directions[parent], cone)
            directions[joint] = direction
            pose[joint] = along(pose[parent], direction, lengths[joint])
            if joint == MID:
                right = pelvis_axes(pose)[0]
                if last:
                    right = within_cone(right, pelvis_axes(last)[0], min(2 * most, pi))
                axes, (x, y, z) = axes_from_right(right, direction), self.hip
                pose[HIP_LEFT] = add(pose[BASE], out_of(axes, (-x, y, z)))
                pose[HIP_RIGHT] = add(pose[BASE], out_of(axes, (x, y, z)))
        return pose
