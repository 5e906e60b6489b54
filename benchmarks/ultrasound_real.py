"""Accuracy on the public ultrasound recordings, through `train` and `decode`.

Run: python -m benchmarks.ultrasound_real DATA_FOLDER
"""

import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from python_backend.formats.signals import read_signal
from python_backend.formats.tables import read_table
from python_backend.generators.muscle.stream import decode
from python_backend.generators.muscle.training import train

Array = NDArray[Any]
Labelled = tuple[Array, Array]
Split = tuple[Labelled, list[Labelled]]  # What to learn from, and the tests.
FISTS = ("s1/b1", "s1/b2", "s2/b1", "s2/b2", "s3/b1", "wrist/b1")
CHANGES: dict[str, Callable[[Array], Array]] = {
    "gain × 1.4": lambda frames: (1.4 * frames).clip(0, 255),
    "gamma 0.75": lambda frames: 255 * (frames / 255) ** 0.75,
    "black level + 15": lambda frames: frames + 15.0,
}


def error(decoded: Array, truth: Array) -> float:
    """The root-mean-square error, in per cent of each column's range, averaged over columns."""
    return float(100 * np.mean(np.sqrt(np.mean((decoded - truth) ** 2, 0)) / np.ptp(truth, axis=0)))


def accuracy(decoded: Array, truth: Array) -> float:
    return float(100 * np.mean(decoded.round() == truth))


def load(folder: Path, column: str, name: str = "") -> Labelled:
    return read_signal(folder / name).read(), read_table(
        folder / "labels.csv", column.__eq__
    ).values


def by_time(recording: Labelled, learn: Array, shift: int = 0) -> Split:
    """Test on the other frames, through a crop window moved `shift` pixels each of four ways."""
    frames, labels = recording
    height, width = np.subtract(frames.shape[1:], 2 * shift)

    def seen(rows: Array, down: int, across: int) -> Labelled:
        top, left = shift + down, shift + across
        return frames[rows, top : top + height, left : left + width], labels[rows]

    moves = {(shift, 0), (-shift, 0), (0, shift), (0, -shift)}
    return seen(learn, 0, 0), [seen(~learn, *move) for move in moves]


def first_of_each(labels: Array, share: float) -> Array:
    rows = np.zeros(len(labels), bool)
    for label in np.unique(labels):
        own = np.flatnonzero(labels == label)
        rows[own[: int(share * len(own) + 1e-9)]] = True
    return rows


def both_ways(a: Labelled, b: Labelled) -> list[Split]:
    return [(a, [b]), (b, [a])]


def score(splits: list[Split], measure: Callable[..., float], rate_hz: float, method: str) -> float:
    scores = []
    for learnt, tests in splits:
        model = train(*learnt, ["label"], kind="bmode", rate_hz=rate_hz, method=method)
        scores += [measure(decode(frames, model, rate_hz), truth) for frames, truth in tests]
    return float(np.mean(scores))


def experiments(data: Path) -> Iterator[tuple[str, list[Split], Callable[..., float], float]]:
    def calf(name: str) -> Labelled:
        return load(data / "ultrasound/calf_pennation" / name, "pennation_deg")

    medial, push = [calf(f"medial_isokinetic_{n}") for n in ("030", "500")], np.arange(20) < 10
    yield "calf, time split", [by_time(r, push) for r in medial], error, 1
    yield "calf, other trial", both_ways(*medial), error, 1
    yield "calf, shifted 15 px", [by_time(r, push, 15) for r in medial], error, 1
    lateral = calf("lateral_range_of_motion"), calf("lateral_jumping")
    yield "lateral calf, time split", [by_time(lateral[0], np.arange(33) < 17)], error, 1
    yield "lateral calf, other trial", both_ways(*lateral), error, 1
    fists = [load(data / "ultrasound/forearm_fist_open" / name, "fist") for name in FISTS]
    for shift in (0, 30):
        splits = [by_time(r, first_of_each(r[1], 2 / 3), shift) for r in fists]
        yield f"fist, shifted {shift} px", splits, accuracy, 1
    yield "fist, probe put on again", both_ways(*fists[:2]) + both_ways(*fists[2:4]), accuracy, 1
    for name, change in CHANGES.items():
        splits = [by_time(r, push) for r in medial]
        splits = [(learnt, [(change(x), y) for x, y in tests]) for learnt, tests in splits]
        yield f"calf, {name}", splits, error, 1
    states = load(data / "ultrasound/screen_5state/r1", "state", "frames.mp4")
    for share, shift in ((0.7, 0), (0.5, 0), (0.7, 20)):
        split = by_time(states, first_of_each(states[1], share), shift)
        yield f"five states, first {share:.0%}, shifted {shift} px", [split], accuracy, 14


def main(data: Path) -> None:
    print(f"{'Real recordings, per cent':<56}{'planes':>8}{'default':>8}")
    for name, splits, measure, rate_hz in experiments(data):
        scores = "".join(
            f"{score(splits, measure, rate_hz, m):8.1f}" for m in ("planes", "default")
        )
        print(f"{f'{name} ({measure.__name__})':<56}{scores}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
