"""The default B-mode decoder: each frame is moved back to where the probe was at calibration.

What that cannot undo, the fit has been taught to ignore, by seeing each frame slightly changed.
"""

from dataclasses import replace
from math import ceil, hypot
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from python_backend.generators.muscle.bmode.gate import FrameGate
from python_backend.generators.muscle.bmode.registration import Match, Postures
from python_backend.generators.muscle.bmode.thumbnail import (
    SIZE,
    Singles,
    blackness,
    darken,
    level,
    pooling,
    shrink,
)
from python_backend.generators.muscle.bmode.variations import variations
from python_backend.generators.muscle.decoder import Arrays, Calibration, Notice, Settings
from python_backend.generators.muscle.lag import find_lag, performed
from python_backend.generators.muscle.regression import Regression, fit_curve, require_frames
from python_backend.generators.muscle.ridge import Bend, Ridge
from python_backend.generators.muscle.targets import Floats, Layout

_PENALTY = 0.003
_GRIDS = ((6, 1.0), (24, 0.5))  # Cells each way, and weight: coarse is steady, fine is exact.
_DISPLACEMENTS = ((0.0, 0.0), (1.5, 0.0), (-1.5, 0.0), (0.0, 3.0), (0.0, -3.0))  # In cells.
_LEAST_MATCH = 0.5
_IGNORED_CELLS = 0.5
_MOST_FRAMES = 1500
_MOST_LEARNT = 750
_DARK = 0.2  # Of the calibration's brightness: the probe is off the skin.
_NOTICED_CELLS = 1.0
_NOTICE_AFTER_S = 0.5


class _View:
    """Pools thumbnails into features, as seen from a probe displaced by this many cells."""

    def __init__(self, down: float = 0.0, across: float = 0.0) -> None:
        self._grids = [(pooling(n, down) * (w / n), pooling(n, across).T) for n, w in _GRIDS]

    def __call__(self, images: Singles) -> Floats:
        pooled = [
            (rows @ images @ columns).reshape(len(images), -1) for rows, columns in self._grids
        ]
        return np.hstack(pooled, dtype=float)


class RegisteredDecoder(Regression):
    def __init__(
        self, bend: Bend, ridge: Ridge, layout: Layout, postures: Postures, grey: Settings
    ) -> None:
        super().__init__(bend, ridge, layout)
        self._postures, self._view = postures, _View()
        self._brightness, self._palest = float(grey["brightness"]), float(grey["palest"])

    @staticmethod
    def condense(chunk: NDArray[Any]) -> NDArray[Any]:
        return np.array([shrink(frame) for frame in chunk])

    @classmethod
    def fit(cls, calibration: Calibration) -> Self:
        return cls._fit(calibration, *cls._sample(calibration))

    @classmethod
    def fit_and_test(
        cls, calibration: Calibration, held_out: NDArray[np.bool_]
    ) -> tuple[Self, Floats]:
        rows, small = cls._sample(calibration)
        trial = cls._fit(replace(calibration, learn=calibration.learn & ~held_out), rows, small)
        trial.reset(1.0)
        sampled = np.zeros((len(rows), calibration.targets.shape[1]))
        sampled[held_out[rows]] = trial.decode(small[held_out[rows]]).reshape(-1, sampled.shape[1])
        everywhere = np.arange(len(held_out))
        scores = np.column_stack([np.interp(everywhere, rows, column) for column in sampled.T])
        return cls._fit(calibration, rows, small), scores

    @staticmethod
    def _sample(calibration: Calibration) -> tuple[NDArray[np.intp], Singles]:
        """Return the rows and thumbnails of enough frames: neighbours are nearly alike."""
        stride = ceil(len(calibration.targets) / _MOST_FRAMES)
        frames = (frame for chunk in calibration.chunks() for frame in chunk)
        rows, small = [], []
        for row, frame in enumerate(frames):
            if row % stride == 0 and _shows(image := shrink(frame), 0.0):
                rows.append(row)
                small.append(image)
        return np.array(rows, np.intp), np.array(small, np.float32).reshape(-1, SIZE, SIZE)

    @classmethod
    def _fit(cls, calibration: Calibration, rows: NDArray[np.intp], small: Singles) -> Self:
        brightness = float(np.median(np.abs(small).mean(axis=(1, 2)))) if len(small) else 0.0
        lit = np.array([_shows(image, brightness) for image in small], bool)
        require_frames(int(np.sum(lit & calibration.learn[rows])))
        rows, small = rows[lit], small[lit]
        lag = find_lag(calibration, _View()(level(small)), rows)
        targets, trusted = performed(calibration, lag)
        require_frames(int(trusted[rows].sum()))
        chosen = np.flatnonzero(trusted[rows])
        chosen = chosen[:: ceil(len(chosen) / _MOST_LEARNT)]
        small, targets = small[chosen], targets[rows[chosen]]
        images = level(small)
        views = [_View(*shift)(images) for shift in _DISPLACEMENTS]
        views += map(_View(), variations(small))
        bend, ridge = fit_curve(np.array(views), targets, _PENALTY)
        grey = {"brightness": brightness, "palest": max(map(blackness, small))}
        decoder = cls(bend, ridge, calibration.layout, Postures.of(images), grey)
        decoder.lag_s = lag / calibration.rate_hz
        return decoder

    def reset(self, rate_hz: float) -> None:
        super().reset(rate_hz)
        self._gate = FrameGate(rate_hz)
        self._features: Floats | None = None
        self._match: Match | None = None
        self._patience, self._astray = ceil(_NOTICE_AFTER_S * rate_hz), 0

    def features(self, row: NDArray[Any]) -> Floats | None:
        if self._gate.admits(row):
            small = shrink(row)
            self._features = (
                self._register(level(darken(small, self._palest)))
                if _shows(small, self._brightness)
                else None
            )
        return self._features

    def _register(self, image: Singles) -> Floats:
        match = self._postures.match(image)
        slip = hypot(match.down, match.across)
        trusted = match.score > _LEAST_MATCH
        if not trusted or match.mirrored or slip > _NOTICED_CELLS:
            self._match, self._astray = match, min(self._astray + 1, 2 * self._patience - 1)
        else:
            self._astray = max(self._astray - 1, 0)
        if trusted:
            # A small shift may be the muscle's own doing, and the fit already ignores it.
            share = min(max(slip / _IGNORED_CELLS - 1, 0.0), 1.0)
            if share or match.mirrored:
                eased = replace(match, down=share * match.down, across=share * match.across)
                image = self._postures.undo(image, eased)
        features: Floats = self._view(image[None])[0]
        return features

    @property
    def notices(self) -> tuple[Notice, ...]:
        match = self._match
        if match is None or self._astray < self._patience:
            return ()
        if match.score <= _LEAST_MATCH:
            message = (
                "The image no longer matches the calibration, so the hand may be wrong. "
                "Put the probe back where it was, or retrain."
            )
            return (Notice("probe_lost", message),)
        how = (
            "has been turned end for end"
            if match.mirrored
            else f"has moved by {hypot(match.down, match.across) / SIZE:.0%} of the image"
        )
        message = f"The probe {how}. This is being corrected; check its strap when you can."
        return (Notice("probe_moved", message),)

    def save(self) -> tuple[Settings, Arrays]:
        grey = {"brightness": self._brightness, "palest": self._palest}
        return grey, self._arrays() | {"postures": self._postures.images}

    @classmethod
    def load(cls, settings: Settings, arrays: Arrays, layout: Layout) -> Self:
        postures = Postures(arrays["postures"])
        return cls(Bend.load(arrays), Ridge.load(arrays), layout, postures, settings)


def _shows(small: Singles, brightness: float) -> bool:
    """Whether a thumbnail is a picture of tissue, and not blank, dark or full of NaN."""
    mean = float(np.abs(small).mean())
    return _DARK * brightness < mean < np.inf and float(np.ptp(small)) > 1e-3 * mean
