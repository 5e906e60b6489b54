"""Which of a tracker's joints to believe."""

from math import dist, inf
from typing import Literal

from python_backend.body.limbs import ARMS, LEGS
from python_backend.body.posture import (
    BASE,
    EXTREMITIES,
    HIP_LEFT,
    HIP_RIGHT,
    MID,
    SHOULDER_LEFT,
    SHOULDER_RIGHT,
    TOP,
)
from python_backend.body.skeleton import OUTWARD, PARENT, TWIN, Pose
from python_backend.body.vectors import ZERO, Vec, add, along, dot, lerp, sub
from python_backend.core.samples import TrackedBody

Sighting = dict[int, Vec]
"""The joints that were seen, and where."""

GIRDLES = ((SHOULDER_LEFT, SHOULDER_RIGHT), (HIP_LEFT, HIP_RIGHT))

_LONG_DOUBT_S, _SHORT_DOUBT_S = 0.4, 0.12
_JOLT_M = 0.03
_MID_SHARE = 0.57  # How far up the trunk SpineMid is.
_ROOTS = tuple(joint for pair in GIRDLES for joint in pair)
_LEAP_M = 0.17  # No joint strays this far from its own course in a thirtieth of a second.
_SHORTEST_TRUNK_M = 0.12
_FOLDED = {"arm": 0.2, "leg": 0.35}  # Of the trunk's length.
_CHAINS = ARMS + LEGS
_COLLAPSED = 0.65  # Of the patient's own trunk.
_LIMIT_M = 1e4
_TRUNK = (BASE, MID, TOP)
_PAIRS = tuple(
    pair for left, right in (ARMS, LEGS) for pair in zip(left.joints[:2], right.joints[:2])
)


def sight(body: TrackedBody, ignored: frozenset[int], known_trunk_m: float) -> Sighting | None:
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
    if BASE not in seen and MID in seen and TOP in seen:  # As at a desk.
        seen[BASE] = lerp(seen[TOP], seen[MID], 1.0 / (1.0 - _MID_SHARE))
    trunk_m = dist(seen[BASE], seen[TOP]) if BASE in seen and TOP in seen else 0.0
    if trunk_m < max(_SHORTEST_TRUNK_M, _COLLAPSED * known_trunk_m):
        return None
    if MID not in seen or min(dist(seen[MID], seen[BASE]), dist(seen[MID], seen[TOP])) < 0.02:
        seen[MID] = lerp(seen[BASE], seen[TOP], _MID_SHARE)
    # A tracker that has lost an arm or a leg folds it up into next to nothing.
    for chain in _CHAINS:
        start = seen.get(chain.root)
        for level in (0, 1):
            end = seen.get(chain.joints[level])
            if start and end and dist(start, end) < _FOLDED[chain.kind] * trunk_m:
                for joint in chain.joints[level:]:
                    seen.pop(joint, None)
                break
            start = end
    return seen


class Screen:
    """Holds each sample against where the body was going, and doubts what it cannot have done.

    A tracker's mistakes last a few frames. So what is doubted is left out for a while, and is
    believed after all if it lasts.
    """

    def __init__(self) -> None:
        self._trunk_since_s: float | None = None
        self._doubts: dict[int, tuple[float, Vec]] = {}  # Until when, and the last report.
        self._believed: set[int] = set()
        self._last: Pose = []
        self._before: Pose = []
        self._steps = 1.0
        self._leap_m = _LEAP_M

    def expect(self, last: Pose, before: Pose, elapsed_s: float, period_s: float) -> None:
        """Set the course from the last two believed poses."""
        self._last, self._before = last, before
        self._steps = min(elapsed_s / period_s, 3.0)
        self._leap_m = _LEAP_M + 2.0 * max(elapsed_s - 1 / 30, 0.0)

    def trunk(
        self, time_s: float, seen: Sighting, believed_s: float
    ) -> Literal["sound", "doubted", "changed"]:
        """Judge the sample as a whole: left and right may have changed places, or it has leapt.

        A change is doubted no longer than what came before it had been believed.
        """
        last = self._last
        wrong = any(self._leapt(joint, seen[joint]) for joint in _TRUNK) or any(
            dot(sub(seen[right], seen[left]), sub(last[right], last[left])) < 0.0
            for left, right in GIRDLES
            if left in seen and right in seen
        )
        if wrong and self._trunk_since_s is None:
            self._trunk_since_s = time_s
        if wrong and time_s - (self._trunk_since_s or 0.0) < min(_LONG_DOUBT_S, believed_s):
            return "doubted"
        self._trunk_since_s = None
        return "changed" if wrong else "sound"

    def believe(self, seen: Sighting) -> None:
        """Take a sample as it is, when there is no course to hold it against."""
        self._doubts, self._believed = {}, set(seen)

    def limbs(self, time_s: float, seen: Sighting) -> set[int]:
        """Drop the doubted joints from `seen`, and return those that must glide to their place."""
        last, leap_m = self._last, self._leap_m
        moved = {joint: dist(point, last[joint]) for joint, point in seen.items()}
        wrong = {j for j, far in moved.items() if far > leap_m and self._leapt(j, seen[j])}
        for left, right in _PAIRS:
            straight = moved.get(left, 0.0) + moved.get(right, 0.0)
            if straight > 0.1 and left in seen and right in seen:
                crossed = dist(seen[left], last[right]) + dist(seen[right], last[left])
                if crossed < 0.5 * straight:
                    wrong.update((left, right))
        # The midline hangs on the shoulders and hips, so even a small jolt there is spread out.
        for joint in _ROOTS:
            if moved.get(joint, 0.0) > _JOLT_M and joint not in wrong:
                self._cushion(joint, seen)
        if wrong or self._doubts:
            self._doubt(time_s, seen, wrong, moved)
        before, self._believed = self._believed, set(seen)
        appeared, vanished = self._believed - before, (before - self._believed) & EXTREMITIES
        return appeared | vanished | wrong & self._believed

    def _cushion(self, joint: int, seen: Sighting) -> None:
        parent = PARENT[joint]
        last, before = (sub(pose[joint], pose[parent]) for pose in (self._last, self._before))
        expected = add(seen[parent], lerp(last, before, -0.6 * self._steps))
        most_m = _JOLT_M * max(self._steps, 1.0)
        if (off_m := dist(seen[joint], expected)) > most_m:
            seen[joint] = lerp(expected, seen[joint], most_m / off_m)

    def _doubt(
        self, time_s: float, seen: Sighting, wrong: set[int], moved: dict[int, float]
    ) -> None:
        doubts, dropped = {}, set()
        for joint in OUTWARD:
            if joint not in seen:
                continue
            point, until_s = seen[joint], -inf
            if joint in wrong and joint in self._doubts:
                until_s, reported = self._doubts[joint]
                if dist(point, reported) > self._leap_m:
                    until_s = -inf  # It has leapt back, and the limb has moved on meanwhile.
            elif joint in wrong and joint in self._believed:
                # Otherwise it is coming back into sight, and its last place was only a guess.
                swapped = dist(point, self._last[TWIN[joint]]) < moved[joint]
                far = swapped or moved[joint] > 2.0 * self._leap_m
                until_s = time_s + (_LONG_DOUBT_S if far else _SHORT_DOUBT_S)
            if time_s < until_s:
                doubts[joint] = until_s, point
            if joint in doubts or PARENT[joint] in dropped:
                dropped.add(joint)
                del seen[joint]
        self._doubts = doubts

    def _leapt(self, joint: int, point: Vec) -> bool:
        last, leap_m = self._last[joint], self._leap_m
        return (
            dist(point, last) > leap_m
            and dist(point, along(last, sub(last, self._before[joint]), self._steps)) > leap_m
        )
