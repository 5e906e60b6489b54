"""The methods of "Towards the application of one-dimensional sonomyography for powered upper-limb
prosthetic control using machine learning models": a muscle's thickness, now and in the last four
frames, into one of three models.
"""

from itertools import combinations
from math import ceil
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from python_backend.core.errors import LimbwiseError
from python_backend.generators.muscle.amode import networks
from python_backend.generators.muscle.amode.tracking import Echoes, Tracker
from python_backend.generators.muscle.decoder import (
    STILLS_HZ,
    Arrays,
    Calibration,
    Decoder,
    Settings,
)
from python_backend.generators.muscle.regression import require_frames
from python_backend.generators.muscle.targets import Floats, Layout

HISTORY = 5
_MOST_ROWS = 1500


class _Deformation:
    """D = (d − d₀) / d₀ × 100 between each pair of echoes, for this frame and the four before."""

    def __init__(self, echoes: Echoes, rate_hz: float) -> None:
        self._envelope, self._tracker = echoes.envelope, Tracker(echoes, rate_hz)
        self._channels = [echo.channel for echo in echoes.echoes]
        self._initial = np.diff([echo.depth for echo in echoes.echoes])[::2]
        self._video = rate_hz > STILLS_HZ
        self._past: list[Floats] = []

    def __call__(self, frame: NDArray[Any]) -> Floats:
        lines = self._envelope(frame)
        now = 100 * (np.diff(self._tracker.step(lines)[0])[::2] / self._initial - 1)
        self._past = [now, *self._past[:-1]] if self._past and self._video else [now] * HISTORY
        silent = np.isnan(lines[self._channels, 0]).any()
        return np.where(silent, np.nan, np.concatenate(self._past))


class ThicknessDecoder(Decoder):
    network: ClassVar[str]

    def __init__(self, echoes: Echoes, arrays: Arrays) -> None:
        self._echoes, self._arrays = echoes, arrays

    @classmethod
    def fit(cls, calibration: Calibration) -> Self:
        frames = calibration.signal()
        echoes = _interfaces(frames, calibration)
        deformation = _Deformation(echoes, calibration.rate_hz)
        x = np.array([deformation(frame) for frame in frames])
        rows = np.flatnonzero(calibration.learn & np.isfinite(x).all(axis=1))
        require_frames(len(rows))
        rows = rows[:: ceil(len(rows) / _MOST_ROWS)]
        x, y = x[rows], calibration.targets[rows]
        x_scale, y_scale = (np.array([v.mean(axis=0), v.std(axis=0) + 1e-9]) for v in (x, y))
        network = networks.FITS[cls.network](
            (x - x_scale[0]) / x_scale[1], (y - y_scale[0]) / y_scale[1]
        )
        return cls(echoes, network | {"x_scale": x_scale, "y_scale": y_scale})

    def reset(self, rate_hz: float) -> None:
        self._deformation = _Deformation(self._echoes, rate_hz)
        self._delay_s = (HISTORY - 1) / 2 / rate_hz if rate_hz > STILLS_HZ else 0.0

    def decode(self, chunk: NDArray[Any]) -> Floats:
        (x_mean, x_spread), (y_mean, y_spread) = self._arrays["x_scale"], self._arrays["y_scale"]
        x = (np.array([self._deformation(frame) for frame in chunk]) - x_mean) / x_spread
        scores: Floats = networks.predict(self._arrays, x) * y_spread + y_mean
        return scores

    def save(self) -> tuple[Settings, Arrays]:
        return self._echoes.save(), self._arrays

    @classmethod
    def load(cls, settings: Settings, arrays: Arrays, layout: Layout) -> Self:
        return cls(Echoes.load(settings), arrays)

    @property
    def delay_s(self) -> float:
        """That of the middle of the five frames."""
        return self._delay_s


class Svm(ThicknessDecoder):
    network = "svm"


class RadialBasis(ThicknessDecoder):
    network = "rbf"


class BackPropagation(ThicknessDecoder):
    network = "bp"


def _interfaces(frames: NDArray[Any], calibration: Calibration) -> Echoes:
    """Choose two echoes a line, as an operator would: clear ones that part as the muscle works."""
    found = Echoes.find(frames)
    lines, depths, matches = found.follow(frames, calibration.rate_hz)
    targets = calibration.targets[calibration.learn]
    targets = (targets - targets.mean(axis=0)) / (targets.std(axis=0) + 1e-9)

    clarity = matches.mean(axis=0) ** 2 * [max(echo.shape) for echo in found.echoes]

    def response(pair: tuple[int, int]) -> float:
        distance = np.diff(depths[calibration.learn][:, pair])[:, 0]
        explained = np.sum((distance @ targets) ** 2) / (distance.var() + 0.1)
        return float(explained * clarity[pair[0]] * clarity[pair[1]])

    chosen: list[int] = []
    for channel in range(frames.shape[1]):
        own = [i for i, echo in enumerate(found.echoes) if echo.channel == channel]
        chosen += max(combinations(own, 2), key=response, default=())
    if not chosen:
        raise LimbwiseError(
            "No line shows two clear echoes to measure the muscle between. Add gel and aim the "
            "transducer at the bone, or use the default method."
        )
    return found.keeping(chosen, depths, lines.shape[2])
