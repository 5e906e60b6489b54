"""Accuracy and response on the public EMG recordings, through `train` and `decode`.

Run: python -m benchmarks.emg_real DATA_FOLDER [ninapro] [myo] [stroke] [biopatrec]
"""

import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from python_backend.formats.signals import read_signal
from python_backend.generators.muscle.emg.response import response_times
from python_backend.generators.muscle.model import MuscleModel
from python_backend.generators.muscle.stream import decode
from python_backend.generators.muscle.training import train

Array = NDArray[Any]
Piece = tuple[Array, Array]  # An unbroken stretch of samples, and its targets.


def accuracy(decoded: Array, truth: Array) -> float:
    return float(100 * np.mean(decoded == truth))


def balanced_accuracy(decoded: Array, truth: Array) -> float:
    return float(np.mean([accuracy(decoded[truth == c], c) for c in np.unique(truth)]))


def r_squared(decoded: Array, truth: Array) -> float:
    return float(np.mean(1 - np.mean((decoded - truth) ** 2, axis=0) / truth.var(axis=0)))


@dataclass(frozen=True)
class Case:
    name: str
    rate_hz: float
    learn: list[Piece]
    test: list[Piece]
    window: int  # Where LibEMG is given pieces singly, each counts from its first window's end.
    score: Callable[[Array, Array], float] = accuracy


def pieces(samples: Array, targets: Array, key: Array, keep: Array) -> list[Piece]:
    """Cut wherever `key` changes, and return the pieces that start on a row to `keep`."""
    parts = np.split(np.arange(len(key)), np.flatnonzero(np.diff(key.ravel())) + 1)
    return [(samples[rows], targets[rows]) for rows in parts if keep[rows[0]]]


def ninapro(data: Path) -> Iterator[Case]:
    for path in sorted((data / "ninapro_db1").glob("*.mat")):
        signal = read_signal(path)
        repetition = signal.labels["rerepetition"].values[:, 0]
        started = np.where(repetition > 0, np.arange(len(signal)), 0)
        repetition = repetition[np.maximum.accumulate(started)]
        tested = np.isin(repetition, (2, 5, 7))
        for labels, score in ("glove", r_squared), ("restimulus", balanced_accuracy):
            table = signal.read(), signal.labels[labels].values, repetition
            split = pieces(*table, ~tested), pieces(*table, tested)
            yield Case(f"Ninapro {path.name[:2]} {score.__name__}", 100, *split, 1, score)


def myo(data: Path) -> Iterator[Case]:
    def session(folder: Path) -> list[Piece]:
        signal = read_signal(folder)
        gesture = signal.labels["gesture"].values
        return pieces(signal.read(), gesture, gesture, np.ones(len(signal), bool))

    for person in sorted((data / "myo_armband").iterdir()):
        tests = session(person / "Test0") + session(person / "Test1")
        yield Case(f"Myo {person.name}", 200, session(person / "training0"), tests, 52)


def stroke(data: Path) -> Iterator[Case]:
    signal = read_signal(data / "stroke" / "patient1_3dof.csv")
    label, day = signal.labels["labels"].values, signal.labels["notes"].values[:, 0]
    table = signal.read(), label, label
    yield Case("Stroke, days 4 and 5", 200, pieces(*table, day <= 3), pieces(*table, day > 3), 40)


def biopatrec(data: Path) -> Iterator[Case]:
    signal = read_signal(data / "biopatrec" / "3.mat")
    cycle, phase = np.divmod(np.arange(len(signal)) % 36_000, 12_000)
    middle = (phase >= 900) & (phase < 5100)
    table = signal.read(), signal.labels["movement"].values, middle.astype(int)
    split = pieces(*table, middle & (cycle < 2)), pieces(*table, middle & (cycle == 2))
    yield Case("BioPatRec", 2000, *split, 400)


def joined(parts: list[Piece]) -> Piece:
    return np.concatenate([p[0] for p in parts]), np.concatenate([p[1] for p in parts])


def scored(
    case: Case, model: MuscleModel, parts: list[Piece], spoil: Callable[[Array], Array] = np.asarray
) -> float:
    samples, truth = joined(parts)
    counted = np.concatenate([np.arange(len(p[0])) >= case.window - 1 for p in parts])
    return case.score(decode(spoil(samples), model, case.rate_hz)[counted], truth[counted])


def faults(case: Case) -> dict[str, Callable[[Array], Array]]:
    """Faults simulated on top of the real test signal."""
    spread = joined(case.learn)[0].std(axis=0)
    strongest, random = np.arange(len(spread)) == spread.argmax(), np.random.default_rng(0)

    def hum(hz: float) -> Callable[[Array], Array]:
        turns = 2 * np.pi * hz / case.rate_hz
        return lambda x: x + 5 * spread.mean() * np.sin(turns * np.arange(len(x)))[:, None]

    return {
        "50.1 Hz hum": hum(50.1),
        "60 Hz hum": hum(60),
        "strongest channel dead": lambda x: x * ~strongest,
        "loose": lambda x: np.where(strongest, random.normal(0, 5 * spread.mean(), x.shape), x),
        "turned by 1": lambda x: np.roll(x, 1, axis=1),
        "by 3": lambda x: np.roll(x, 3, axis=1),
    }


def report(case: Case, method: str) -> None:
    samples, targets = joined(case.learn)
    columns = [f"output_{i}" for i in range(targets.shape[1])]
    started = time.process_time()
    model = train(samples, targets, columns, kind="emg", rate_hz=case.rate_hz, method=method)
    took = time.process_time() - started
    to_outputs, (samples, targets) = model.about.layout.to_outputs, joined(case.test)
    times = response_times(
        lambda x: to_outputs(decode(x, model, case.rate_hz)),
        samples,
        to_outputs(targets),
        case.rate_hz,
        changes=200,
    )
    shuffled = [case.test[i] for i in np.random.default_rng(0).permutation(len(case.test))]
    print(
        f"{case.name:<30}{method:<8}{scored(case, model, case.test):7.3f}, "
        f"in shuffled order {scored(case, model, shuffled):7.3f}; "
        f"response {1000 * np.median(times):4.0f} ms, {np.mean(times < 0.15):4.0%} under 150; "
        f"trained in {took:.1f} s"
    )
    if case.name.startswith("Myo"):
        results = (f"{n} {scored(case, model, case.test, f):.1f}" for n, f in faults(case).items())
        print("    " + "; ".join(results))


def main() -> None:
    sets = {cases.__name__: cases for cases in (ninapro, myo, stroke, biopatrec)}
    for name in sys.argv[2:] or sets:
        for case in sets[name](Path(sys.argv[1]) / "emg"):
            for method in "htd", "default":
                report(case, method)


if __name__ == "__main__":
    main()
