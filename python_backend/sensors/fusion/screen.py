"""Which of a tracker's joints to believe."""

from math import dist

from python_backend.body.limbs import ARMS, LEGS
from python_backend.body.posture import (
    BASE,
    HIP_LEFT,
    HIP_RIGHT,
    MID,
    SHOULDER_LEFT,
    SHOULDER_RIGHT,
    TOP,
)
from python_backend.body.skeleton import OUTWARD, PARENT, Pose
from python_backend.body.vectors import ZERO, Vec, along, dot, lerp, sub
from python_backend.core.samples import TrackedBody

Sighting = dict[int, Vec]
"""The joints that were seen, and where."""

GIRDLES = ((SHOULDER_LEFT, SHOULDER_RIGHT), (HIP_LEFT, HIP_RIGHT))
DOUBT_S = 0.4
"""How long an impossible movement must last before it is taken for the truth."""

_LEAP_M = 0.17  # No joint strays this far from its own course in a thirtieth of a second.
_SHORTEST_TRUNK_M = 0.12
_LIMIT_M = 1e4
_TRUNK = (BASE, MID, TOP)
_PAIRS = tuple(
    pair for left, right in (ARMS, LEGS) for pair in zip(left.joints[:2], right.joints[:2])
)


def sight(body: TrackedBody, ignored: frozenset[int]) -> Sighting | None:
    """Return the usable joints, or None when there is no trunk to hang them on."""
    seen = {
        joint: point
        for joint, (point, state) in enumerate(zip(body.positions, body.states))
        # NaN fails the comparison. Only the root of a centred body is ever truly at zero.
        if state and joint not in ignored and (0.0 < dist(point, ZERO) < _LIMIT_M or not joint)
    }
    if not dist(seen.get(BASE, ZERO), ZERO) < _LIMIT_M:
        del seen[BASE]
    for joint, (left, right) in zip((TOP, BASE), GIRDLES):
        if left in seen and right in seen:
            if dist(seen[left], seen[right]) < 0.02:
                del seen[left], seen[right]
            elif joint not in seen:
                seen[joint] = lerp(seen[left], seen[right], 0.5)
    if BASE not in seen or TOP not in seen or dist(seen[BASE], seen[TOP]) < _SHORTEST_TRUNK_M:
        return None
    if MID not in seen or min(dist(seen[MID], seen[BASE]), dist(seen[MID], seen[TOP])) < 0.02:
        seen[MID] = lerp(seen[BASE], seen[TOP], 0.57)
    return seen


class Course:
    """Where the body was in the last two samples, to hold a new one against."""

    def __init__(self, last: Pose, before: Pose, elapsed_s: float, period_s: float) -> None:
        self._last, self._before = last, before
        self._steps = min(elapsed_s / period_s, 3.0)
        self._leap_m = _LEAP_M + 2.0 * max(elapsed_s - 1 / 30, 0.0)

    def trunk_is_wrong(self, seen: Sighting) -> bool:
        """Whether left and right have changed places, or the whole body has leapt."""
        last = self._last
        return any(self._leapt(joint, seen[joint]) for joint in _TRUNK) or any(
            dot(sub(seen[right], seen[left]), sub(last[right], last[left])) < 0.0
            for left, right in GIRDLES
            if left in seen and right in seen
        )

    def wrong_joints(self, seen: Sighting) -> set[int]:
        """Return the joints that leapt or took their twin's place, and all beyond them."""
        last, leap_m = self._last, self._leap_m
        moved = {joint: dist(point, last[joint]) for joint, point in seen.items()}
        wrong = {j for j, far in moved.items() if far > leap_m and self._leapt(j, seen[j])}
        for left, right in _PAIRS:
            straight = moved.get(left, 0.0) + moved.get(right, 0.0)
            if straight > 0.1 and left in seen and right in seen:
                crossed = dist(seen[left], last[right]) + dist(seen[right], last[left])
                if crossed < 0.5 * straight:
                    wrong.update((left, right))
        if wrong:
            for joint in OUTWARD:
                if PARENT[joint] in wrong and joint in seen:
                    wrong.add(joint)
        return wrong

    def _leapt(self, joint: int, point: Vec) -> bool:
        last = self._last[joint]
        return (
            dist(point, last) > self._leap_m
            and dist(point, along(last, sub(last, self._before[joint]), self._steps)) > self._leap_m
        )
