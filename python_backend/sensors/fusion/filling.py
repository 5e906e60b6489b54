"""A position for every joint that the tracker did not see."""

from collections import deque
from itertools import repeat
from math import dist

from python_backend.body.gaps import Coast
from python_backend.body.limbs import CHAINS
from python_backend.body.posture import (
    BASE,
    EXTREMITIES,
    MID,
    SEATED,
    STANDING,
    TOP,
    bend,
    relaxed,
)
from python_backend.body.skeleton import JOINT_COUNT, OUTWARD, PARENT, Pose
from python_backend.body.vectors import (
    RIGHT,
    Axes,
    along,
    axes_from_up,
    into,
    out_of,
    sub,
    towards,
)
from python_backend.sensors.fusion.screen import GIRDLES, Sighting

_BEYOND = {chain.joints[0]: chain.joints[1] for chain in CHAINS.values()}


class Filler:
    """A hidden long bone coasts, relative to the trunk. Hands, feet and unseen limbs relax."""

    def __init__(self) -> None:
        self.history: deque[tuple[float, Pose, Axes]] = deque(maxlen=8)
        self.ever_seen: set[int] = set()
        self._coasts: dict[int, Coast] = {}
        self._right = RIGHT

    def fill(self, time_s: float, seen: Sighting, lengths: list[float], seated: bool) -> Pose:
        axes = self._trunk_axes(seen)
        self.ever_seen.update(seen)
        if self._coasts:
            self._coasts = {j: coast for j, coast in self._coasts.items() if j not in seen}
        pose = list(map(seen.get, range(JOINT_COUNT), repeat(seen[BASE])))
        rest = SEATED if seated else STANDING
        for joint in OUTWARD:
            if joint in seen:
                continue
            parent = PARENT[joint]
            start = pose[parent]
            if joint in EXTREMITIES:
                direction = relaxed(joint, towards(pose[PARENT[parent]], start), axes)
            elif joint in self.ever_seen and self.history:
                direction = out_of(axes, self._coast(joint).at(time_s))
            else:
                direction = out_of(axes, rest[joint])
            pose[joint] = along(start, direction, lengths[joint])
            beyond = _BEYOND.get(joint)
            if beyond in seen and dist(start, pose[beyond]) > 0.01:
                pose[joint] = bend(
                    start, pose[beyond], lengths[joint], lengths[beyond], pose[joint]
                )
        self.history.append((time_s, pose, axes))
        return pose

    def forget(self) -> None:
        """Drop the recent past, after a break that makes it meaningless."""
        while len(self.history) > 1:
            self.history.popleft()
        self._coasts.clear()

    def _coast(self, joint: int) -> Coast:
        if joint not in self._coasts:
            self._coasts[joint] = Coast(
                [
                    (time_s, into(axes, towards(pose[PARENT[joint]], pose[joint])))
                    for time_s, pose, axes in self.history
                ]
            )
        return self._coasts[joint]

    def _trunk_axes(self, seen: Sighting) -> Axes:
        for left, right in GIRDLES:
            if left in seen and right in seen:
                self._right = sub(seen[right], seen[left])
                break
        return axes_from_up(towards(seen[MID], seen[TOP]), self._right)
