"""What the network sees: each channel's level and character, averaged over several times."""

from collections.abc import Sequence

import numpy as np

from python_backend.generators.muscle.emg.hops import Array, Average

_RAW_AVERAGE_S = 0.025  # A hop of raw EMG alone has too few samples to take a logarithm of.
_FLOOR = 0.1


class Features:
    """Turns moments into hops × times × kinds × channels. The first kind is the log level.

    `unit` is the calibration's mean amplitude, which makes the signal's own unit irrelevant.
    """

    def __init__(self, times_s: Sequence[float], step_s: float, unit: float) -> None:
        self._unit = unit
        self._first = Average(_RAW_AVERAGE_S, step_s)
        self._averages = [Average(time_s, step_s) for time_s in times_s]

    def __call__(self, moments: Array) -> Array:
        raw = moments.shape[1] > 1
        moments = moments / self._unit**2
        moments = self._first(moments) if raw else moments
        power = moments[:, :1] + 1e-4
        level = np.sqrt(power)
        kinds = [np.log(level + _FLOOR)]
        if raw:
            kinds += [moments[:, 1:3] / power, moments[:, 3:] / (level * np.roll(level, 1, axis=2))]
        else:  # Nearly linear, so that its averages remember how strong an effort was.
            kinds.append(np.log1p(level / 3))
        now = np.concatenate(kinds, axis=1)
        return np.stack([average(now) for average in self._averages], axis=1)


def inputs(standard: Array, missing: Array) -> Array:
    """Return the network's rows: standardised features, blank where a channel is `missing`."""
    present = standard * ~missing[:, None, None]
    return np.concatenate([present.reshape(len(standard), -1), missing], axis=1)
