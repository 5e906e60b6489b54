"""The default A-mode decoder: the distances between all the steady echoes of every line.

Distances do not change with the gain, the speckle or how hard the transducer is pressed. Where
they leave much unexplained, the strength of the echo along the line is used as well.
"""

from dataclasses import replace
from math import ceil
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from python_backend.generators.muscle.amode.tracking import LEAST_MATCH, Echoes, Tracker
from python_backend.generators.muscle.decoder import Arrays, Calibration, Notice, Settings
from python_backend.generators.muscle.lag import find_lag, performed
from python_backend.generators.muscle.regression import Regression, fit_curve, require_frames
from python_backend.generators.muscle.ridge import Bend, Ridge
from python_backend.generators.muscle.targets import Floats, Layout

_PENALTY = 0.004
_MOST_FRAMES = 1500
_STEADY_MATCH = 0.6  # In all but a fiftieth of the calibration.
_BANDS = 32
_DISPLACEMENTS = (0.0, 0.01, -0.01)  # Of the line.
_WORTHWHILE = 0.1  # The profile is used if it saves this much error, in standard deviations.
_PATIENCE_S = 0.5
_OWN = ("scales", "live", "usual", "covariance")


class _Features:
    def __init__(self, echoes: Echoes, scales: Floats, bins: int, shift: float = 0.0) -> None:
        channels = np.array([echo.channel for echo in echoes.echoes])
        same = channels[:, None] == channels
        self._centring = scales[0] * (np.eye(len(same)) - same / same.sum(axis=0))
        centres = (np.arange(_BANDS) + 0.5) / _BANDS + shift
        distance = (np.arange(bins)[:, None] / bins - centres) * _BANDS
        bands = np.exp(-np.minimum(distance**2, 50))
        self._bands = (scales[1] * bands / bands.sum(axis=0))[:, : _BANDS * bool(scales[1])]

    def __call__(self, lines: Floats, depths: Floats) -> Floats:
        profile = (np.sqrt(lines) @ self._bands).reshape(len(lines), -1)
        return np.hstack([depths @ self._centring, profile])


class EchoDecoder(Regression):
    def __init__(
        self, bend: Bend, ridge: Ridge, layout: Layout, echoes: Echoes, arrays: Arrays
    ) -> None:
        super().__init__(bend, ridge, layout)
        self._echoes, self._own = echoes, {name: arrays[name] for name in _OWN}
        self._features: _Features | None = None
        channels = np.array([echo.channel for echo in echoes.echoes], int)
        self._channels, self._same = channels, channels[:, None] == channels

    @classmethod
    def fit(cls, calibration: Calibration) -> Self:
        return cls._fit(calibration, *_follow(calibration))[0]

    @classmethod
    def fit_and_test(
        cls, calibration: Calibration, held_out: NDArray[np.bool_]
    ) -> tuple[Self, Floats]:
        """Following the echoes is most of the work, and needs no targets, so it is done once."""
        followed = _follow(calibration)
        _, scores = cls._fit(replace(calibration, learn=calibration.learn & ~held_out), *followed)
        return cls._fit(calibration, *followed)[0], scores

    @classmethod
    def _fit(
        cls, calibration: Calibration, found: Echoes, lines: Floats, depths: Floats, matches: Floats
    ) -> tuple[Self, Floats]:
        """Return the decoder, and its unsmoothed scores for every row."""
        rate_hz = calibration.rate_hz
        shown = np.isfinite(lines[:, :, 0])
        live = shown.sum(axis=0) > shown.sum(axis=0).max() / 2
        rows = np.flatnonzero(shown[:, live].all(axis=1))
        require_frames(len(rows))
        rows = rows[:: ceil(len(rows) / _MOST_FRAMES)]
        steady = np.flatnonzero(np.percentile(matches[rows], 2, axis=0) > _STEADY_MATCH).tolist()
        echoes = found.keeping(steady, depths, bins := lines.shape[2])
        seen = lines[rows][:, live], depths[rows][:, steady]
        spread = [
            np.sqrt(_Features(echoes, only, bins)(*seen).var(axis=0).sum()) for only in np.eye(2)
        ]
        both = 1 / np.maximum(spread, [0.5, 1e-9])  # Echoes that barely move are not magnified.
        lag = find_lag(calibration, _Features(echoes, both, bins)(*seen), rows)
        targets, trusted = performed(calibration, lag)
        require_frames(int(trusted[rows].sum()))
        seen, targets = (
            (seen[0][trusted[rows]], seen[1][trusted[rows]]),
            targets[rows][trusted[rows]],
        )

        def views(scales: Floats) -> Floats:
            return np.array([_Features(echoes, scales, bins, s)(*seen) for s in _DISPLACEMENTS])

        choices = [both * [1, 0], both, both * [0, 1]] if spread[0] > 0.1 else [both * [0, 1]]
        errors = np.array([_error(views(scales), targets) for scales in choices])
        errors[1:] += _WORTHWHILE
        scales = choices[int(errors.argmin())]
        bend, ridge = fit_curve(views(scales), targets, _PENALTY)
        usual = seen[1].mean(axis=0)
        covariance = (seen[1] - usual).T @ (seen[1] - usual) / len(targets)
        own = dict(zip(_OWN, (scales, live, usual, covariance)))
        decoder = cls(bend, ridge, calibration.layout, echoes, own)
        decoder.lag_s = lag / rate_hz
        features = _Features(echoes, scales, bins)(lines[:, live], depths[:, steady])
        return decoder, (bend(features) @ ridge.weights).clip(*decoder._limits)

    def reset(self, rate_hz: float) -> None:
        super().reset(rate_hz)
        self._tracker = Tracker(self._echoes, rate_hz)
        self._patience = ceil(_PATIENCE_S * rate_hz)
        self._unseen = np.zeros(len(self._echoes.echoes), int)

    def features(self, row: NDArray[Any]) -> Floats | None:
        lines = self._echoes.envelope(row)
        depths, matches = self._tracker.step(lines)
        seen = matches >= LEAST_MATCH
        # A distance takes two echoes.
        enough = self._same @ seen.astype(int) >= np.minimum(self._same.sum(axis=1), 2)
        self._unseen = np.where(enough, 0, self._unseen + 1)
        if (missing := enough & ~seen).any():
            depths[missing] = self._infer(depths, seen, missing)
        lines = lines[self._own["live"]]
        # Without them the last distance is held, and that must not become a held grip.
        faded = self._own["scales"][0] and (self._unseen >= self._patience).any()
        if faded or not np.isfinite(lines).all():
            return None
        self._features = self._features or _Features(
            self._echoes, self._own["scales"], lines.shape[1]
        )
        features: Floats = self._features(lines[None], depths[None])[0]
        return features

    def _infer(self, depths: Floats, seen: NDArray[np.bool_], missing: NDArray[np.bool_]) -> Floats:
        """Place faded echoes by how they moved with the others in the calibration."""
        usual = self._own["usual"]
        # Any pressure on a transducer moves all its echoes alike.
        covariance = self._own["covariance"] + 1e3 * self._same + np.eye(len(usual))
        pull = np.linalg.solve(covariance[np.ix_(seen, seen)], (depths - usual)[seen])
        inferred: Floats = usual[missing] + covariance[np.ix_(missing, seen)] @ pull
        return inferred

    @property
    def notices(self) -> tuple[Notice, ...]:
        channels = sorted(set(self._channels[self._unseen >= self._patience] + 1))
        message = (
            f"The echoes have faded on channel {', '.join(map(str, channels))}. Add gel and put "
            "the transducer back where it was, or calibrate again."
        )
        return (Notice("echo_lost", message),) if channels else ()

    def save(self) -> tuple[Settings, Arrays]:
        return self._echoes.save(), self._arrays() | self._own

    @classmethod
    def load(cls, settings: Settings, arrays: Arrays, layout: Layout) -> Self:
        return cls(Bend.load(arrays), Ridge.load(arrays), layout, Echoes.load(settings), arrays)


def _follow(calibration: Calibration) -> tuple[Echoes, Floats, Floats, Floats]:
    frames = calibration.signal()
    found = Echoes.find(frames)
    return found, *found.follow(frames, calibration.rate_hz)


def _error(views: Floats, targets: Floats) -> float:
    """Return the error on every third of twelve stretches of time, fitting on the others."""
    test = np.arange(len(targets)) * 12 // len(targets) % 3 == 1
    if not test.any():
        return 0.0
    bend, ridge = fit_curve(views[:, ~test], targets[~test], _PENALTY)
    missed = bend(views[0, test]) @ ridge.weights - targets[test]
    return float(np.sqrt(np.mean(missed**2 / (targets.var(axis=0) + 1e-12))))
