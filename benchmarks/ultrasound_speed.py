"""Ultrasound decoding beside a direct NumPy reading of the finger-force paper.

Run: python -m benchmarks.ultrasound_speed [MINUTES_OF_VIDEO]
"""

import sys
import tracemalloc
from collections.abc import Callable
from itertools import cycle, islice
from platform import platform, processor
from time import perf_counter, process_time

import numpy as np

from benchmarks.ultrasound_real import Array
from benchmarks.ultrasound_simulated import AMODE_HZ, BMODE_HZ, extend, perform
from python_backend.formats.signals import Signal
from python_backend.generators.muscle import cues
from python_backend.generators.muscle.bmode import planes
from python_backend.generators.muscle.ridge import Ridge
from python_backend.generators.muscle.stream import Stream
from python_backend.generators.muscle.training import Recorder, train
from python_backend.sensors.forearm import Forearm


class DirectReading:
    """The paper's formulas as they stand, with the circles and their design matrix prepared."""

    def __init__(self, shape: tuple[int, ...]) -> None:
        down, across = np.mgrid[-20:21, -20:21]
        disc = down**2 + across**2 <= 400
        rows, columns = planes.grid(shape)
        self.circles = [(y + down[disc], x + across[disc]) for y in rows for x in columns]
        self.design = np.column_stack([-across[disc], -down[disc], np.ones(disc.sum())])
        size = 3 * len(self.circles)
        self.a, self.b, self.w = np.eye(size), np.zeros((size, 5)), np.zeros((size, 5))
        self.filter = planes.LowPass(BMODE_HZ)

    def features(self, frame: Array) -> Array:
        fits = [np.linalg.lstsq(self.design, frame[c], rcond=None)[0] for c in self.circles]
        return self.filter(np.concatenate(fits))

    def update(self, x: Array, y: Array) -> None:
        self.a = self.a - np.outer(self.a @ x, x @ self.a) / (1 + x @ self.a @ x)
        self.b = self.b + np.outer(x, y)
        self.w = self.a @ self.b


def timed(name: str, step: Callable[[Array], object], inputs: Array) -> float:
    times = []
    for row in inputs:
        start = perf_counter()
        step(row)
        times.append(1000 * (perf_counter() - start))
    median, tail = np.percentile(times, [50, 99])
    print(f"{name:<48}{median:8.3f} ms, 99th percentile {tail:.3f}")
    return float(median)


def main(minutes: float) -> None:
    print(platform(), processor())
    forearm, cue = Forearm(), cues.on_off(BMODE_HZ, 1, hold_s=1.5, ramp_s=0)
    frames, y = perform(forearm, cue)[0], cue[:1]
    options = {"columns": cues.FINGERS, "kind": "bmode", "rate_hz": BMODE_HZ}
    fitted = train(frames, cue, method="planes", **options)
    paper, direct, some = Stream(fitted, BMODE_HZ), DirectReading(frames.shape[1:]), frames[:100]
    ridge, features = Ridge.load(fitted.arrays), np.array([direct.features(f) for f in some])
    for name, theirs, ours, inputs in (
        ("predict", lambda f: direct.features(f) @ direct.w, lambda f: paper.decode(f[None]), some),
        (
            "update",
            lambda f: direct.update(direct.features(f), y),
            lambda f: paper.learn(f[None], y),
            some,
        ),
        (
            "update, features given",
            lambda x: direct.update(x, y),
            lambda x: ridge.update(x, y[0]),
            features,
        ),
    ):
        ratio = timed(f"{name}: direct", theirs, inputs) / timed(f"{name}: planes", ours, inputs)
        print(f"{name}: {ratio:.0f} times as fast")

    recorder, full = Recorder("bmode", cues.FINGERS), 18  # The paper's 275 s.
    for _ in range(full):
        recorder.add(frames, cue)
    start = process_time()
    stream = Stream(recorder.train(BMODE_HZ), BMODE_HZ)
    print(f"default, trained after {full * len(cue)} live frames: {process_time() - start:.2f} s")
    timed("default: predict", lambda f: stream.decode(f[None]), frames)
    forearm.slip_mm = (3.0, 0.5)
    timed(
        "default: predict, slipped",
        lambda f: stream.decode(f[None]),
        perform(forearm, cue[:200])[0],
    )
    timed("default: update", lambda f: stream.learn(f[None], y), frames)
    timed("simulator: B-mode frame", lambda _: forearm.bmode(), some)

    lines, degrees = extend(forearm, 22.5)
    for method in ("default", "svm"):
        model = train(lines, degrees, ["wrist"], kind="amode", rate_hz=AMODE_HZ, method=method)
        wrist = Stream(model, AMODE_HZ)
        timed(f"A-mode, {method}: predict", lambda line, s=wrist: s.decode(line[None]), lines)

    for count in (len(frames), round(minutes * 60 * BMODE_HZ)):
        video = Signal.of_frames(
            (count, *frames.shape[1:]), lambda n=count: islice(cycle(frames), n)
        )
        tracemalloc.start()
        for chunk in video.chunks():
            stream.decode(chunk)
        print(f"{count} frames: {tracemalloc.get_traced_memory()[1] / 1e6:.1f} MB at most")
        tracemalloc.stop()


if __name__ == "__main__":
    main(float(sys.argv[1]) if len(sys.argv) > 1 else 2)
