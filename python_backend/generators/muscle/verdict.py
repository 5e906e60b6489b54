"""A plain verdict on each output, from repetitions that the decoder did not learn from."""

from enum import StrEnum

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from python_backend.generators.muscle.lag import runs
from python_backend.generators.muscle.targets import Floats, Form, Layout

_GOOD, _FAIR = 0.8, 0.55


class Grade(StrEnum):
    GOOD = "good"
    FAIR = "fair"
    POOR = "poor"
    UNTESTED = "untested"


class Verdict(Struct, frozen=True):
    output: str
    grade: Grade
    score: float | None  # R² for a continuous output, else the F1 of on against off.
    advice: str
    reach: float | None = None  # The effort decoded at the peak of its held-out repetitions.


def held_out_rows(layout: Layout, efforts: Floats) -> NDArray[np.bool_]:
    """Choose the last third of the repetitions of each movement that was made more than once.

    A repetition runs from one onset to the next, so it takes the rest after it along.
    """
    movements: dict[int, list[slice]] = {}
    onsets = _onsets(layout, efforts)
    for start, stop in zip(onsets, [*onsets[1:], len(efforts)]):
        totals = efforts[start:stop].sum(axis=0)
        if layout.rest is not None:
            totals[layout.rest] = 0
        movements.setdefault(int(totals.argmax()), []).append(slice(start, stop))
    held_out = np.zeros(len(efforts), bool)
    for repetitions in movements.values():
        for repetition in repetitions[len(repetitions) - (len(repetitions) + 1) // 3 :]:
            held_out[repetition] = True
    return held_out


def _onsets(layout: Layout, efforts: Floats) -> list[int]:
    if layout.form is not Form.CONTINUOUS:
        moving = np.delete(efforts, [] if layout.rest is None else layout.rest, axis=1)
        return [start for start, _ in runs(efforts) if moving[start].any()]
    level = efforts.max(axis=1)
    low, high = np.percentile(level, [5, 95])
    # Two thresholds, so that a tremor about one of them is not counted as many repetitions.
    clear = np.flatnonzero(np.abs(level - (low + high) / 2) >= 0.2 * (high - low))
    above = level[clear] > (low + high) / 2
    return [int(clear[start]) for start, _ in runs(above) if above[start]]


def judge(
    layout: Layout, targets: Floats, scores: Floats, cued: Floats, decoded: Floats
) -> tuple[Verdict, ...]:
    """Grade each output on held-out rows, given as outputs and again as efforts."""
    verdicts = []
    for i, name in enumerate(layout.outputs):
        on = cued[:, i] > 0.5
        if not layout.classes and layout.low[i] == layout.high[i]:
            verdicts.append(Verdict(name, Grade.UNTESTED, None, "It was never cued to move."))
        elif not len(targets) or np.ptp(targets[:, i]) == 0:
            advice = "Calibrate with at least two repetitions of it, so that one can be a test."
            verdicts.append(Verdict(name, Grade.UNTESTED, None, advice))
        else:
            said = decoded[:, i] > 0.5
            if layout.form is Form.CONTINUOUS:
                score = 1 - np.mean((scores[:, i] - targets[:, i]) ** 2) / targets[:, i].var()
            else:
                score = 2 * np.sum(on & said) / (on.sum() + said.sum())
            grade = Grade.GOOD if score >= _GOOD else Grade.FAIR if score >= _FAIR else Grade.POOR
            advice = "Ready to use." if grade is Grade.GOOD else _advice(layout, i, cued, decoded)
            reach = decoded[cued[:, i] >= 0.9 * cued[:, i].max(), i].mean()
            verdicts.append(Verdict(name, grade, float(score), advice, float(reach)))
    return tuple(verdicts)


def _advice(layout: Layout, output: int, cued: Floats, decoded: Floats) -> str:
    on, said = cued > 0.5, decoded > 0.5
    missed, stray = on[:, output] & ~said[:, output], said[:, output] & ~on[:, output]
    mixed = (said & ~on)[missed].sum(axis=0) + (on & ~said)[stray].sum(axis=0)
    mixed += on[stray].sum(axis=0) * (not layout.exclusive) // 2
    if layout.rest is not None:
        mixed[layout.rest] = 0
    if mixed.max() > 0.3 * (missed.sum() + stray.sum()):
        return (
            f"It is confused with {layout.outputs[mixed.argmax()]}. Practise the two apart, or "
            "move the sensor to where they differ, and calibrate again."
        )
    if stray.sum() > missed.sum():
        return (
            "It moves when it should be still. Support the arm, ask for full relaxation "
            "between movements, and calibrate again."
        )
    return (
        "It responds weakly or unevenly. Move the sensor over the muscle that works, ask for "
        "the same firm effort each time, and calibrate again."
    )
