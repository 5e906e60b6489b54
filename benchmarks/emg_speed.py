"""Time per window for Hudgins' features beside LibEMG's, and the whole cost of each decoder.

Run: python -m benchmarks.emg_speed DATA_FOLDER

LibEMG 2.0.3 needs NumPy 1, so give it an environment of its own and run this from there.
"""

import runpy
import sys
from collections.abc import Callable
from functools import partial
from importlib.metadata import distribution
from pathlib import Path
from timeit import repeat
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from benchmarks.emg_real import Case, biopatrec, joined, myo
from python_backend.generators.muscle.emg.baseline import hudgins
from python_backend.generators.muscle.stream import Stream
from python_backend.generators.muscle.training import train

FEATURES = ["MAV", "WL", "ZC", "SSC"]


def best_us(call: Callable[[], object], number: int) -> float:
    return 1e6 * min(repeat(call, number=number, repeat=7)) / number


def compare(case: Case, step: int, extractor: Any) -> None:
    samples = joined(case.test)[0].astype(float)
    for count, number in (1, 300), (300, 3):
        part = samples[: case.window + (count - 1) * step]
        # LibEMG is handed its windows ready cut, which we are not.
        windows = sliding_window_view(part, case.window, axis=0)[::step].copy()
        theirs = partial(extractor.extract_features, FEATURES, windows)
        ours = partial(hudgins, part, case.window, step)
        np.testing.assert_allclose(ours(), np.stack(list(theirs().values()), axis=1))
        peer, own = best_us(theirs, number) / count, best_us(ours, number) / count
        print(
            f"{case.name}, {count} at a time: LibEMG {peer:.1f} µs a window, "
            f"ours {own:.1f} µs, {peer / own:.1f}×"
        )


def whole(case: Case, method: str) -> None:
    model = train(*joined(case.learn), ["class"], kind="emg", rate_hz=case.rate_hz, method=method)
    samples, stream = joined(case.test)[0], Stream(model, case.rate_hz)
    chunks = iter(np.split(samples[: int(20 * case.rate_hz)], 1000))
    live = best_us(lambda: [stream.decode(next(chunks)) for _ in range(5)], 20) / 5
    speed = 1e6 * len(samples) / case.rate_hz / best_us(partial(stream.decode, samples), 1)
    print(f"{case.name}, {method}: {live:.0f} µs per live 20 ms; files at {speed:.0f}× real time")


def main() -> None:
    # Importing the package would also load its device streamers, which are not wanted here.
    source = distribution("libemg").locate_file("libemg/feature_extractor.py")
    extractor = runpy.run_path(str(source))["FeatureExtractor"]()
    data = Path(sys.argv[1]) / "emg"
    for case, step in (next(myo(data)), 5), (next(biopatrec(data)), 100):
        compare(case, step, extractor)
        for method in "htd", "default":
            whole(case, method)


if __name__ == "__main__":
    main()
