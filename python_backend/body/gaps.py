"""A bone's direction while its joint is out of sight: SLERP briefly, a Kalman filter for longer."""

from collections.abc import Sequence

from python_backend.body.filters import Kalman
from python_backend.body.vectors import Vec, angle, lerp, slerp, turn, unit

Track = Sequence[tuple[float, Vec]]
"""Times, rising, and a unit direction at each."""

SHORT_GAP_S = 0.1
SHORT_CLOSED_GAP_S = 0.25  # A gap whose far end is known can be bridged for longer.
_FASTEST_RAD_S = 8.0


class Coast:
    """Carries on from the end of a track, knowing nothing of what comes next."""

    def __init__(self, track: Track) -> None:
        self._now_s, self._last = track[0]
        self.kalman = Kalman(self._last)
        for time_s, direction in track[1:]:
            self.kalman.predict(time_s - self._now_s)
            self.kalman.update(direction)
            self._now_s, self._last = time_s, direction
        self._lost_s = self._now_s
        before_s, self._before = track[max(len(track) - 3, 0)]
        self._turned = angle(self._before, self._last)
        self._speed = min(self._turned / max(self._lost_s - before_s, 1e-3), _FASTEST_RAD_S)

    def at(self, time_s: float) -> Vec:
        """Return the direction at `time_s`, which may not fall from call to call."""
        predicted = self.kalman.predict(time_s - self._now_s)
        self._now_s = time_s
        gone_s = time_s - self._lost_s
        if gone_s > SHORT_GAP_S:
            return unit(predicted, self._last)
        direction = turn(self._before, self._last, self._turned + self._speed * gone_s)
        self.kalman.update(direction)  # So that it takes over without a step.
        return direction


def bridge(before: Track, times: Sequence[float], after: Track) -> list[Vec]:
    """Return the direction at each of `times`, in a gap with both sides known."""
    (start_s, start), (end_s, end) = before[-1], after[0]
    span_s = max(end_s - start_s, 1e-9)
    if span_s <= SHORT_CLOSED_GAP_S:
        return [slerp(start, end, (time_s - start_s) / span_s) for time_s in times]
    onward = Coast(before)
    backward = Coast([(-time_s, direction) for time_s, direction in reversed(after)])
    ahead = [(onward.at(time_s), onward.kalman.spread**2) for time_s in times]
    behind = [(backward.at(-time_s), backward.kalman.spread**2) for time_s in reversed(times)]
    return [
        unit(lerp(a, b, doubt_a / (doubt_a + doubt_b)), a)
        for (a, doubt_a), (b, doubt_b) in zip(ahead, reversed(behind))
    ]
