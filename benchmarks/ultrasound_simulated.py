"""The experiments of the two ultrasound papers, repeated on simulated forearms.

Run: python -m benchmarks.ultrasound_simulated [PEOPLE]
"""

import sys
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from benchmarks.ultrasound_real import Array, error
from python_backend.formats.signals import Signal
from python_backend.generators.muscle import cues
from python_backend.generators.muscle.amode.tracking import Echoes, Tracker
from python_backend.generators.muscle.bmode import planes
from python_backend.generators.muscle.bmode.separation import Separation
from python_backend.generators.muscle.check import relearn_rest
from python_backend.generators.muscle.decoder import Calibration
from python_backend.generators.muscle.ridge import Ridge
from python_backend.generators.muscle.stream import Stream, decode
from python_backend.generators.muscle.training import calibration_of, train
from python_backend.sensors.forearm import WRIST_RANGE_RAD, Forearm

BMODE_HZ, AMODE_HZ = 30.0, 17.0
Results = Iterator[tuple[str, float]]


def perform(forearm: Forearm, cue: Array) -> tuple[Array, Array]:
    """Return the frames, and the force that a sensor would have read."""
    frames, forces = np.empty((len(cue), *forearm.bmode().shape), np.uint8), np.empty_like(cue)
    for row, efforts in enumerate(cue):
        forearm.step(efforts, 0.0, 1 / BMODE_HZ)
        frames[row], forces[row] = forearm.bmode(), forearm.activation[:5]
    return frames, forces


def finger_forces(seed: int) -> Results:
    """With two on-off rounds of the paper's five, and one graded round, to fit in memory."""
    forearm, on_off, graded = Forearm(seed), cues.on_off(BMODE_HZ, 2), cues.graded(BMODE_HZ, 1)
    (frames, forces), (test, truth) = perform(forearm, on_off), perform(forearm, graded)
    options = {"columns": cues.FINGERS, "kind": "bmode", "rate_hz": BMODE_HZ}
    phase = calibration_of(frames, on_off, **options)
    yield "greatest safety index (published 2.05)", 100 * Separation.of(phase).safety.max()
    rows = planes.settled_rows(phase)
    yield "on-off, 10% at random, cue (published 1 or less)", shuffled(phase, rows)
    long = cues.graded(BMODE_HZ, 5)
    drawn = Signal.of_frames((len(long), *test.shape[1:]), lambda: frames_of(Forearm(seed), long))
    phase = calibration_of(drawn, long, **options)
    yield "graded, 10% at random, cue (published about 2)", shuffled(phase, phase.learn)
    by_force = train(frames, forces, method="planes", **options)
    yield (
        "on-off then graded, force: planes (published about 10)",
        error(decode(test, by_force, BMODE_HZ), truth),
    )
    models = {name: train(frames, on_off, method=name, **options) for name in ("planes", "default")}
    del frames
    streams = {name: Stream(model, BMODE_HZ) for name, model in models.items()}

    def errors(label: str, test: Array, truth: Array) -> Results:
        for name, stream in streams.items():
            stream.reset()
            yield f"{label}: {name}", error(stream.decode(test), truth)

    yield from errors("on-off then graded, cue (published about 10)", test, truth)
    forearm.slip_mm = (0.9, 0.0)
    yield from errors("slipped 0.9 mm, which is 15 px", *perform(forearm, graded))
    forearm.slip_mm = (3.0, 0.5)
    slipped = perform(forearm, graded)
    yield from errors("slipped 3 mm (published 23)", *slipped)
    again = cues.on_off(BMODE_HZ, 1)
    frames = perform(forearm, again)[0]
    for stream in streams.values():
        stream.learn(frames, again)
    yield from errors("then retrained with one round (published 6.6)", *slipped)
    forearm = Forearm(seed, day=1)
    forearm.slip_mm = (1.5, 0.3)
    rest, later = perform(forearm, np.zeros((90, 5)))[0], perform(forearm, graded)
    streams = {name: Stream(model, BMODE_HZ) for name, model in models.items()}
    yield from errors("another day", *later)
    for stream in streams.values():
        stream.reset()
        relearn_rest(stream, rest)
    yield from errors("another day, after 3 s of rest", *later)


def frames_of(forearm: Forearm, cue: Array) -> Iterator[Array]:
    for efforts in cue:
        forearm.step(efforts, 0.0, 1 / BMODE_HZ)
        yield forearm.bmode()


def shuffled(phase: Calibration, rows: Array) -> float:
    """The paper's own validation. Neighbouring frames leak, so it flatters any method."""
    features, targets, _ = planes.filtered_features(phase)
    x, y, errors = features[rows], targets[rows], []
    for fold in range(50):
        learn = np.random.default_rng(fold).random(len(x)) < 0.1
        weights = Ridge.fit(x[learn], y[learn], planes.PENALTY).weights
        errors.append(error(x[~learn] @ weights, y[~learn]))
    return float(np.mean(errors))


def extend(forearm: Forearm, cycles_per_minute: float, cycles: int = 9) -> tuple[Array, Array]:
    """Return the line over the extensors, and the degrees that a goniometer would have read."""
    lines, degrees = [], []
    for (share,) in cues.wrist_extensions(AMODE_HZ, cycles_per_minute, cycles):
        forearm.step(np.zeros(5), share * WRIST_RANGE_RAD, 1 / AMODE_HZ)
        lines.append(forearm.amode()[0])
        degrees.append(np.degrees(forearm.activation[5:] * WRIST_RANGE_RAD))
    return np.array(lines), np.array(degrees)


def wrist_angle(seed: int) -> Results:
    forearm, later = Forearm(seed), Forearm(seed, day=1)
    later.slip_mm, later.gain = (2.0, 1.0), 0.6
    learnt = extend(forearm, 22.5)
    tests = {"15/min": extend(forearm, 15), "30/min": extend(forearm, 30)}
    tests["another day"] = extend(later, 30)
    for method in ("svm", "rbf", "bp", "default"):
        model = train(*learnt, ["wrist"], kind="amode", rate_hz=AMODE_HZ, method=method)
        for name, (lines, truth) in tests.items():
            decoded = decode(lines, model, AMODE_HZ)
            yield (
                f"wrist, {name}: {method}, RMSE",
                100 * np.sqrt(np.mean((decoded - truth) ** 2)) / truth.max(),
            )
            yield f"wrist, {name}: {method}, 100 × CC", 100 * np.corrcoef(decoded.T, truth.T)[0, 1]
        cued = 80 * cues.wrist_extensions(AMODE_HZ, 22.5, 9)
        model = train(learnt[0], cued, ["wrist"], kind="amode", rate_hz=AMODE_HZ, method=method)
        lines, truth = tests["30/min"]
        yield f"wrist, no goniometer: {method}, RMSE", error(decode(lines, model, AMODE_HZ), truth)
    lines, truth = extend(forearm, 22.5, 225)
    model = train(*learnt, ["wrist"], kind="amode", rate_hz=AMODE_HZ, method="svm")
    echoes = Echoes.load(model.settings)
    tracker = Tracker(echoes, AMODE_HZ)
    depths = np.array([tracker.step(echoes.envelope(line[None]))[0] for line in lines])
    thickness_mm = (depths[:, -1] - depths[:, 0]) * 4 * 0.77 / 40
    astray = thickness_mm - np.polyval(np.polyfit(truth[:, 0], thickness_mm, 3), truth[:, 0])
    yield "ten minutes: greatest error of thickness, mm", np.abs(astray).max()
    yield "ten minutes: drift, mm", abs(astray[-1000:].mean() - astray[:1000].mean())


def main(people: int) -> None:
    results = defaultdict(list)
    for seed in range(10, 10 + people):
        for name, value in (*finger_forces(seed), *wrist_angle(seed)):
            results[name].append(value)
    print(f"Simulated, mean of {people} forearms; errors in per cent")
    for name, values in results.items():
        print(f"{name:<64}{np.mean(values):7.2f}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 3)
