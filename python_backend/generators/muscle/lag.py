"""How far the muscle follows the cue, and the targets as the muscle really performed them."""

import numpy as np
from numpy.typing import NDArray

from python_backend.generators.muscle.decoder import STILLS_HZ, Calibration
from python_backend.generators.muscle.targets import Floats, Form

MAX_LAG_S = 2.0
_SETTLING_S = 0.4


def find_lag(calibration: Calibration, features: Floats, rows: NDArray[np.intp]) -> int:
    """Return the lag, in rows, at which the `features` of these `rows` best explain the cue.

    Only the strongest few components are used, since with enough of them any lag fits.
    """
    targets, rate_hz = calibration.targets, calibration.rate_hz
    longest = min(round(MAX_LAG_S * rate_hz), len(targets) // 10)
    usable = calibration.learn[rows] & (rows >= longest)
    count = min(2 * targets.shape[1] + 2, int(usable.sum()) // 10, features.shape[1])
    if rate_hz <= STILLS_HZ or count < 1:
        return 0
    centred = features[usable] - features[usable].mean(axis=0)
    basis = np.linalg.qr(centred @ principal_axes(centred, count))[0]
    scaled = targets / np.maximum(targets.std(axis=0), 1e-12)
    lags = np.arange(0, longest + 1, max(1, round(rate_hz / 100)))
    unexplained = []
    for lag in lags:
        cue = scaled[rows[usable] - lag]
        cue -= cue.mean(axis=0)
        unexplained.append(1 - np.sum((basis.T @ cue) ** 2) / max(np.sum(cue**2), 1e-12))
    # A regular cue fits as well half a cycle later, upside down, so take the first good dip.
    good = np.array(unexplained) <= min(unexplained) + 0.3 * np.ptp(unexplained)
    start, stop = next(run for run in runs(good) if good[run[0]])
    best = start + int(np.argmin(unexplained[start:stop]))
    return int(lags[best]) if unexplained[best] < 0.95 * unexplained[0] else 0


def principal_axes(centred: Floats, count: int) -> Floats:
    """Return features × `count` directions of most variance, the strongest first."""
    axes = np.random.default_rng(0).standard_normal((centred.shape[1], count + 10))
    for _ in range(4):  # Subspace iteration: far quicker than a whole decomposition.
        axes = np.linalg.qr(centred.T @ (centred @ axes))[0]
    turned: Floats = axes @ np.linalg.svd(centred @ axes, full_matrices=False)[2][:count].T
    return turned


def performed(calibration: Calibration, lag: int) -> tuple[Floats, NDArray[np.bool_]]:
    """Return the cue delayed by `lag` rows, and the rows that can be trusted to show it.

    Around a sudden change of cue nobody knows how far the muscle has got.
    """
    rows = np.arange(len(calibration.targets))
    source = np.maximum(rows - lag, 0)
    targets = calibration.targets[source]
    trusted = calibration.learn & calibration.learn[source] & (rows >= lag)
    if calibration.layout.form is not Form.CONTINUOUS and calibration.rate_hz > STILLS_HZ:
        for start, stop in runs(targets):
            margin = min(round(_SETTLING_S * calibration.rate_hz), (stop - start) // 5)
            trusted[start : start + margin] = trusted[stop - margin : stop] = False
    return targets, trusted


def runs(values: NDArray[np.generic]) -> list[tuple[int, int]]:
    """Return the start and stop of each stretch of equal rows."""
    table = values.reshape(len(values), -1)
    edges = [0, *(np.flatnonzero((table[1:] != table[:-1]).any(axis=1)) + 1).tolist()]
    return list(zip(edges, [*edges[1:], len(values)]))
