"""How long a decoder takes to follow a new movement, measured on real signal."""

from collections.abc import Callable

import numpy as np
from scipy.ndimage import maximum_filter1d, minimum_filter1d

from python_backend.generators.muscle.emg.hops import Array
from python_backend.generators.muscle.targets import Floats


def response_times(
    decode: Callable[[Array], Floats],
    samples: Array,
    targets: Floats,
    rate_hz: float,
    changes: int = 60,
) -> Floats:
    """Return the seconds that the output took to get past halfway, for each abrupt change.

    Seconds of steady signal are joined at random, so the instant of each change is known.
    With exclusive outputs of 0 and 1, past halfway means that the new movement is chosen.
    A change that is not followed within the second gives infinity. One is left out if the
    movement before it was misread, or if it is among the smaller half.
    """
    length = max(1, min(round(rate_hz), len(samples) // 4))
    scale = np.maximum(np.ptp(targets, axis=0), 1e-12)
    span = maximum_filter1d(targets, length, axis=0) - minimum_filter1d(targets, length, axis=0)
    middles = np.arange(length // 2, len(samples) - length)
    unsteady = (span[middles] / scale).max(axis=1)
    middles = middles[unsteady <= max(0.1, np.quantile(unsteady, 0.2))]
    # Movements are drawn more often than the posture in which most of the time is spent.
    unusual = (
        np.square((targets[middles] - targets[middles].mean(axis=0)) / scale).sum(axis=1) + 1e-9
    )
    chosen = np.random.default_rng(0).choice(middles, changes + 1, p=unusual / unusual.sum())
    rows = (chosen[:, None] + np.arange(length) - length // 2).ravel()
    outputs = (decode(samples[rows]) / scale).reshape(changes + 1, length, -1)
    levels = targets[chosen] / scale
    steps = np.diff(levels, axis=0)
    sizes = np.square(steps).sum(axis=1)

    def progress(values: Floats) -> Floats:
        along: Floats = np.einsum("pto,po->pt", values - levels[:-1, None], steps)
        along /= np.maximum(sizes, 1e-12)[:, None]
        return along

    past = progress(outputs[1:]) > 0.5
    fair = (progress(outputs[:-1, -1:])[:, 0] < 0.25) & (sizes >= np.median(sizes)) & (sizes > 0)
    past = past[fair]
    return np.where(past.any(axis=1), (past.argmax(axis=1) + 1) / rate_hz, np.inf)
