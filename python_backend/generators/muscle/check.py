"""The short rest-and-grip check that opens a later visit."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from python_backend.generators.muscle.stream import Stream

_MOST_AT_REST = 0.3


@dataclass(frozen=True, slots=True)
class Check:
    passed: bool
    rest_effort: float  # That of the least relaxed output, from 0 to 1.
    grip_effort: float  # That of the most active output.
    message: str


def relearn_rest(stream: Stream, rest: NDArray[Any]) -> None:
    """Teach the stream what rest looks like today, from a few seconds of it."""
    stream.learn(rest, np.tile(stream.about.relaxed, (len(rest), 1)))


def rest_and_grip(stream: Stream, rest: NDArray[Any], grip: NDArray[Any]) -> Check:
    """Say whether a model still fits, from a few seconds of rest and then of firm effort.

    The first half of each is left for the patient to get there. The grip must reach half of
    what a typical output reached in its held-out repetitions on the day of calibration.
    """
    layout = stream.about.layout
    still = [layout.rest or 0] if layout.exclusive else []
    levels = []
    for signal in (rest, grip):
        stream.decode(signal)
        moving = np.delete(stream.efforts[len(signal) // 2 :], still, axis=1).mean(axis=0)
        levels.append(float(moving.sum() if layout.exclusive else moving.max()))
    reached = [v.reach for v in stream.about.verdicts if v.reach is not None] or [1.0]
    faults = []
    if levels[0] > _MOST_AT_REST:
        faults.append(f"At rest the hand shows {levels[0]:.0%} effort.")
    if levels[1] < max(0.5 * float(np.median(reached)), levels[0] + 0.2):
        faults.append(f"A firm grip shows only {levels[1]:.0%} effort.")
    remedy = "Put the sensor where it was and check again, or calibrate again."
    message = [*faults, remedy] if faults else ["The calibration still fits."]
    message += [notice.message for notice in stream.notices]
    return Check(not faults, levels[0], levels[1], " ".join(message))
