"""What the default B-mode and A-mode decoders share, once a frame has become features."""

from abc import abstractmethod
from math import exp
from typing import Any

import numpy as np
from numpy.typing import NDArray

from python_backend.core.errors import LimbwiseError
from python_backend.generators.muscle.decoder import STILLS_HZ, Arrays, Decoder
from python_backend.generators.muscle.ridge import Bend, Ridge
from python_backend.generators.muscle.targets import Floats, Layout

_TIME_CONSTANT_S = 0.05
_JITTER = 0.03  # Of the calibrated range. Much larger changes are not smoothed at all.
_RETRAINING_WEIGHT = 10.0  # Today's frames must soon outweigh a calibration that no longer fits.
_OVERSHOOT = 0.25  # Of the calibrated range.


class Regression(Decoder):
    """Features, a curved ridge that can go on learning, and a filter for jitter."""

    def __init__(self, bend: Bend, ridge: Ridge, layout: Layout) -> None:
        self._bend, self._ridge = bend, ridge
        ends = np.array([layout.low, layout.high])
        ends = np.array([[0.0], [1.0]]) if layout.exclusive else layout.to_outputs(ends)
        self._limits = ends + np.outer([-_OVERSHOOT, _OVERSHOOT], ends[1] - ends[0])
        self._jitter = np.maximum(_JITTER * (ends[1] - ends[0]), 1e-12)
        self._lost = np.full(len(layout.outputs), np.nan)

    @abstractmethod
    def features(self, row: NDArray[Any]) -> Floats | None:
        """Return the features of the next row, or `None` if it shows nothing."""

    def reset(self, rate_hz: float) -> None:
        self._kept = exp(-1 / (rate_hz * _TIME_CONSTANT_S)) if rate_hz > STILLS_HZ else 0.0
        self._scores: Floats = self._lost

    def decode(self, chunk: NDArray[Any]) -> Floats:
        return np.array([self._step(row, self._lost) for row in chunk])

    def learn(self, chunk: NDArray[Any], targets: Floats) -> Floats:
        return np.array([self._step(row, target) for row, target in zip(chunk, targets)])

    @property
    def delay_s(self) -> float:
        return 0.0

    def _arrays(self) -> Arrays:
        return self._bend.save() | self._ridge.save()

    def _step(self, row: NDArray[Any], target: Floats) -> Floats:
        features = self.features(row)
        if features is None:
            self._scores = self._lost
            return self._lost
        x = self._bend(features[None])[0]
        scores: Floats = (x @ self._ridge.weights).clip(*self._limits)
        if np.isfinite(target).all():
            self._ridge.update(x, target, _RETRAINING_WEIGHT)
        if self._scores is not self._lost:
            back = self._scores - scores
            scores += self._kept * np.exp(-0.5 * (back / self._jitter) ** 2) * back
        self._scores = scores
        return self._scores


def fit_curve(views: Floats, targets: Floats, penalty: float) -> tuple[Bend, Ridge]:
    """Fit to views × rows × features: each row as it was seen, then as it might have been."""
    features = views.reshape(-1, views.shape[2])
    bend = Bend.fit(features, float(views[0].var(axis=0).sum()))
    repeated = np.tile(targets, (len(views), 1))
    # As with a prior, the penalty counts for less as the evidence grows.
    return bend, Ridge.fit(bend(features), repeated, penalty * len(views) * len(targets) ** 0.5)


def require_frames(usable: int) -> None:
    if usable < 2:
        raise LimbwiseError(
            "The calibration has no usable frames: they are blank, or the signal never changes. "
            "Check that the probe has gel and that the scanner is not frozen, and record again."
        )
