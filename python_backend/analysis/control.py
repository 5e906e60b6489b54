"""Scores of how well a decoded hand is controlled, each from one trial's windows."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import dist, log2
from statistics import fmean

from python_backend.body.fingers import TRAVEL_DEGREES
from python_backend.core.hand import MOVEMENTS, Efforts, making

LEAST_EFFORT = 0.2
"""A hand with no movement stronger than this is predicted to be at rest."""

Windows = Iterable[tuple[float, Efforts]]
"""The time since the trial began, and the decoded hand. A score reads no more than it needs."""


def prediction(efforts: Efforts) -> str | None:
    """Return the strongest movement, or None for rest."""
    effort, name = max((sign * efforts[i], name) for name, (i, sign) in MOVEMENTS.items())
    return name if effort > LEAST_EFFORT else None


@dataclass(frozen=True, slots=True)
class Achievement:
    completion_s: float | None  # From the first non-rest prediction, without the dwell.
    overshoots: int  # How often the target was entered and left again.
    path_efficiency: float | None  # The straight way over the way taken, up to the dwell.


def target_achievement(
    windows: Windows,
    movement: str,
    degrees: float = 40.0,
    tolerance: float = 5.0,
    dwell_s: float = 2.0,
) -> Achievement:
    """Score one trial of Target Achievement Control. Every joint must be within the tolerance."""
    target = making(movement, degrees / TRAVEL_DEGREES)
    moved_s = start = last = entry = None
    path, overshoots = 0.0, 0
    for time_s, efforts in windows:
        start = start or efforts
        path, last = path + dist(efforts, last or efforts), efforts
        if moved_s is None and prediction(efforts):
            moved_s = time_s
        if any(abs(a - b) * TRAVEL_DEGREES > tolerance + 1e-9 for a, b in zip(efforts, target)):
            overshoots, entry = overshoots + (entry is not None), None
            continue
        entry = entry or (time_s, dist(start, efforts) / path if path else 1.0)
        entered_s, efficiency = entry
        if time_s - entered_s >= dwell_s - 1e-9:
            began_s = entered_s if moved_s is None else min(moved_s, entered_s)
            return Achievement(entered_s - began_s, overshoots, efficiency)
    return Achievement(None, overshoots, None)


@dataclass(frozen=True, slots=True)
class Selection:
    """Times are from the first non-rest prediction."""

    selection_s: float | None  # To the first correct window.
    completion_s: float | None  # To the last that is needed.
    accuracy: float | None  # The share of windows that were correct, until completion.


def motion_test(windows: Windows, movement: str, needed: int = 20) -> Selection:
    """Score one trial of the Motion Test. The correct windows need not be consecutive."""
    moved_s = selection_s = None
    seen = correct = 0
    for time_s, efforts in windows:
        predicted = prediction(efforts)
        if moved_s is None and predicted is None:
            continue
        moved_s = time_s if moved_s is None else moved_s
        seen, correct = seen + 1, correct + (predicted == movement)
        if correct and selection_s is None:
            selection_s = time_s - moved_s
        if correct == needed:
            return Selection(selection_s, time_s - moved_s, correct / seen)
    return Selection(selection_s, None, None)


def throughput(trials: Sequence[tuple[float, float, float]]) -> float:
    """Return Fitts throughput in bit/s, from each trial's distance, width and whole time."""
    return fmean(log2(distance / width + 1) / seconds for distance, width, seconds in trials)


def mean(values: Iterable[float | None]) -> float | None:
    """Return the mean of the values that there are."""
    known = [value for value in values if value is not None]
    return fmean(known) if known else None
