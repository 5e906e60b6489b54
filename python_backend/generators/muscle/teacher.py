"""The targets for each row of a live signal: as cued, or as a glove or force sensor measured."""

from collections import deque

import numpy as np

from python_backend.core.hand import FINGERS, RELAXED, Cued, Purpose
from python_backend.core.signals import ForceSample, GloveSample
from python_backend.generators.muscle.targets import Floats

_KEPT = 512  # Several seconds, which is longer than a driver holds a sample.
_STALE_S = 0.5


class Teacher:
    """With both a force sensor and a glove, the force sensor gives the fingers' targets."""

    def __init__(self, force: bool, glove: bool) -> None:
        self._measure = ForceSample if force else GloveSample if glove else None
        self.finish()
        self._measured: deque[tuple[float, tuple[float, ...]]] = deque(maxlen=_KEPT)
        self._finger = 0  # The last that was cued, which is the one on a single sensor.

    def cue(self, cued: Cued) -> None:
        self._cues.append(cued)
        if any(efforts := cued.goal[: len(FINGERS)]):
            self._finger = efforts.index(max(efforts))

    def finish(self) -> None:
        """End the lesson, also for rows from before now that have yet to arrive."""
        self._cues = deque([Cued(-np.inf, RELAXED)], _KEPT)

    def measure(self, sample: GloveSample | ForceSample) -> None:
        if type(sample) is self._measure:
            values = sample.efforts if isinstance(sample, GloveSample) else sample.newtons
            if len(values) == 1:
                values = tuple(values[0] * (i == self._finger) for i in range(len(FINGERS)))
            self._measured.append((sample.captured_s, values))

    def targets(self, times: Floats) -> tuple[Purpose, Floats]:
        """Return what these rows are for, and rows × outputs. What is not known is NaN."""
        middle_s = float(times[len(times) // 2])
        cued = next((c for c in reversed(self._cues) if c.time_s <= middle_s), self._cues[0])
        targets = np.tile(cued.goal, (len(times), 1))
        if self._measure and cued.purpose:
            earlier = (item for item in reversed(self._measured) if item[0] <= times[-1])
            time_s, values = next(earlier, (-np.inf, ()))
            targets[:, : len(FINGERS)] = values if middle_s - time_s < _STALE_S else np.nan
        return cued.purpose, targets
