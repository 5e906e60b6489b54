"""The usual method, as LibEMG has it: Hudgins' time-domain features and a linear model.

Movement classes get linear discriminant analysis, and anything else least squares. It has no
filter, vote or rejection, and is here to be compared with.
"""

from dataclasses import dataclass
from functools import cache
from typing import Self

import numpy as np

from python_backend.generators.muscle.decoder import Arrays, Calibration, Decoder, Settings
from python_backend.generators.muscle.emg.hops import Array, Hops, require_rate, samples_of
from python_backend.generators.muscle.emg.moments import is_raw
from python_backend.generators.muscle.emg.network import softmax
from python_backend.generators.muscle.targets import Floats, Layout

WINDOW_S = 0.2
STEP_S = 0.05


def hudgins(samples: Array, window: int, step: int) -> Floats:
    """Return windows × 4 × channels, for windows of three samples or more.

    The four are the mean absolute value, the waveform length, and the counts of zero crossings
    and of slope sign changes. Each sample's part in them is worked out once for all its windows.
    """
    length, channels = samples.shape
    values = np.ascontiguousarray(samples.T, float).ravel()
    # Channels lie end to end. The terms that straddle two get no weight.
    terms = np.zeros((4, values.size))
    slopes = values[1:] - values[:-1]
    np.abs(values, out=terms[0])
    np.abs(slopes, out=terms[1, :-1])
    terms[2, :-1] = values[1:] * values[:-1] < 0
    terms[3, :-2] = slopes[1:] * slopes[:-1] <= 0
    shape = (max(0, (length - window) // step + 1), 4, channels, window)
    strides = (8 * step, 8 * values.size, 8 * length, 8)
    sums: Floats = np.ndarray(shape, float, terms, 0, strides) @ _weights(window)
    return sums[..., 0]


@cache
def _weights(window: int) -> Floats:
    weights = np.ones((4, window, 1))
    weights[0] /= window
    weights[1:, -1] = weights[3, -2] = 0
    return weights


def _sizes(rate_hz: float) -> tuple[int, int]:
    return max(3, round(WINDOW_S * rate_hz)), max(1, round(STEP_S * rate_hz))


def _discriminants(features: Floats, targets: Floats) -> Floats:
    counts = np.maximum(targets.sum(axis=0), 1e-9)
    means = targets.T @ features / counts[:, None]
    within = features - targets @ means
    weights = np.linalg.pinv(within.T @ within / len(within), 1e-8, hermitian=True) @ means.T
    return np.vstack([weights, np.log(counts / counts.sum()) - (means.T * weights).sum(axis=0) / 2])


@dataclass(eq=False)
class Hudgins(Decoder):
    rate_hz: float
    weights: Floats  # Kinds × channels × outputs. An envelope has only the first two kinds.
    bias: Floats
    exclusive: bool

    @classmethod
    def fit(cls, calibration: Calibration) -> Self:
        samples, rate_hz = samples_of(calibration), calibration.rate_hz
        window, step = _sizes(rate_hz)
        features = hudgins(samples, window, step)[:, : 4 if is_raw(samples, rate_hz) else 2]
        ends = window - 1 + step * np.arange(len(features))
        learn = calibration.learn[ends]
        rows, targets = features[learn].reshape(learn.sum(), -1), calibration.targets[ends[learn]]
        mean, scale = rows.mean(axis=0), np.where(np.ptp(rows, axis=0) > 0, rows.std(axis=0), 1)
        rows = (rows - mean) / scale
        solved: Array
        if calibration.layout.exclusive:
            solved = _discriminants(rows, targets)
        else:
            solved = np.linalg.lstsq(np.c_[rows, np.ones(len(rows))], targets, rcond=None)[0]
        weights = solved[:-1] / scale[:, None]
        bias = solved[-1] - mean @ weights
        return cls(
            rate_hz, weights.reshape(*features.shape[1:], -1), bias, calibration.layout.exclusive
        )

    def reset(self, rate_hz: float) -> None:
        require_rate(rate_hz, self.rate_hz)
        self._window, step = _sizes(self.rate_hz)
        self._hops = Hops(step, *self.weights.shape[1:])
        self._past = np.full((self._window - step, self.weights.shape[1]), np.nan)

    def decode(self, chunk: Array) -> Floats:
        new = self._hops.take(chunk)
        if not len(new):
            return self._hops.give(None)
        samples = np.concatenate([self._past, new])
        self._past = samples[len(new) :]
        sound = np.isfinite(samples)
        features = hudgins(np.where(sound, samples, 0), self._window, self._hops.length)
        scores = np.tensordot(features[:, : len(self.weights)], self.weights, 2) + self.bias
        scores = softmax(scores) if self.exclusive else scores
        gaps = np.concatenate([[0], np.cumsum(~sound.all(axis=1))])
        starts = np.arange(0, len(new), self._hops.length)
        scores[(gaps[starts + self._window] > gaps[starts]) | ~features[:, 1].any(axis=1)] = np.nan
        return self._hops.give(scores)

    def save(self) -> tuple[Settings, Arrays]:
        return {"rate_hz": self.rate_hz}, {"weights": self.weights, "bias": self.bias}

    @classmethod
    def load(cls, settings: Settings, arrays: Arrays, layout: Layout) -> Self:
        return cls(float(settings["rate_hz"]), arrays["weights"], arrays["bias"], layout.exclusive)

    @property
    def delay_s(self) -> float:
        return sum(_sizes(self.rate_hz)) / 2 / self.rate_hz
