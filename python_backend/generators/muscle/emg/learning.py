"""From a calibration to everything that the default decoder needs."""

from collections.abc import Iterator
from typing import Annotated

import msgspec
import numpy as np

from python_backend.core.errors import LimbwiseError
from python_backend.generators.muscle.decoder import STILLS_HZ, Arrays, Calibration
from python_backend.generators.muscle.emg import armband, network
from python_backend.generators.muscle.emg.channels import learn_limits
from python_backend.generators.muscle.emg.features import Features, inputs
from python_backend.generators.muscle.emg.hops import Array, samples_of
from python_backend.generators.muscle.emg.moments import Moments, hop_length, is_raw
from python_backend.generators.muscle.emg.rehearsal import Rehearsal, add_strangers, moving
from python_backend.generators.muscle.lag import find_lag, performed
from python_backend.generators.muscle.targets import Form

Positive = Annotated[float, msgspec.Meta(gt=0, le=1e15)]

PATTERN_TIME = 2  # Which of the averaging times shows a pattern steadily and soon.
_TIMES_S = (0.02, 0.06, 0.15, 0.4, 1.0, 2.5)
_HIDDEN = (192, 128)
_BATCH = 256
_ALIGNED_S = 0.15  # A smaller lag is that of the features, not of the patient.
_MISSING_SHARE = 0.15
_STEPS = (400, 4000)  # Between these, one for every eight hops.
_STILLS_STEP_S = 1000.0  # Long enough for every average to forget.


class Setup(msgspec.Struct, frozen=True):
    rate_hz: Positive
    raw: bool
    unit: Positive
    times_s: Annotated[tuple[Positive, ...], msgspec.Meta(min_length=3, max_length=16)]
    delay_s: float = 0.0

    @property
    def step_s(self) -> float:
        stills = self.rate_hz <= STILLS_HZ
        return _STILLS_STEP_S if stills else hop_length(self.rate_hz) / self.rate_hz

    def features(self) -> Features:
        return Features(self.times_s, self.step_s, self.unit)


class Learner:
    """Holds a network between lessons, so that a second lesson builds on the first."""

    def __init__(self, calibration: Calibration) -> None:
        self._calibration, self._random = calibration, np.random.default_rng(0)
        self.samples = samples = samples_of(calibration)
        rate_hz, layout = calibration.rate_hz, calibration.layout
        raw, length = is_raw(samples, rate_hz), hop_length(rate_hz)
        zero = np.minimum(np.quantile(samples, 0.01, axis=0), 0) * (not raw)
        moments, flat = Moments(rate_hz, raw, zero)(samples[: len(samples) // length * length])
        self._moments = moments.astype(np.float32)
        self._rows = length * np.arange(1, len(moments) + 1) - 1
        self._present = ~(flat.all(axis=1) & raw)
        # A posture depends on what the muscles did seconds ago. A choice of movement must not.
        self._postures = layout.form is Form.CONTINUOUS and not layout.graded
        times_s = _TIMES_S if self._postures else _TIMES_S[: 4 if raw else 5]
        self.setup = Setup(rate_hz, raw, float(np.sqrt(moments[:, 0]).mean()), times_s)

        features = self.setup.features()(self._moments)
        self._levels = features[:, PATTERN_TIME, 0].astype(float)
        self._ring = armband.is_ring(self._levels)
        spread = np.sqrt(features.var(axis=0).mean(axis=2, keepdims=True))
        if raw:  # The averages of these kinds are mostly noise, which must not be magnified.
            spread[:, 1:] = 2.5 * spread[:1, 1:]
        self._arrays: Arrays = {
            "zero": zero,
            "unused": np.asarray(flat[1:].all(axis=0)),
            "mean": features.mean(axis=0),
            "spread": np.maximum(spread, 1e-3),
            "limits": learn_limits(moments[:, 0], flat, self.setup.step_s, self._ring),
            "examples": armband.learn_examples(self._levels),
        }
        few = slice(None, None, 1 + len(moments) // 4000)
        lag = find_lag(calibration, features[few, 0, 0].astype(float), self._rows[few])
        self.lag_s = lag / rate_hz if lag > _ALIGNED_S * rate_hz else 0.0
        self.cue, self._trusted = calibration.targets, calibration.learn
        if self.lag_s:
            self.cue, self._trusted = performed(calibration, lag)
        self._centre, self._scale = np.zeros(self.cue.shape[1]), np.ones(self.cue.shape[1])
        if self._postures:
            self._centre, self._scale = self.cue.mean(axis=0), self.cue.std(axis=0)
        elif layout.form is Form.CONTINUOUS:  # From 0 at rest to about 1, as on-off cues are.
            self._centre = np.quantile(self.cue, 0.25, axis=0).clip(0)
            self._scale = np.abs(self.cue - self._centre).max(axis=0)
        self._whitening = np.zeros((0, 0), np.float32)
        self._layers: list[Array] = []

    def lesson(self, learn: Array, share: float) -> Arrays:
        """Train on these rows for this share of the usual time. Return the decoder's arrays."""
        rehearsal, exclusive = self._rehearsal(learn), self._calibration.layout.exclusive
        if not self._layers:
            # Averages of one channel are so alike that learning crawls unless they are whitened.
            variances, axes = np.linalg.eigh(np.cov(self._examples(rehearsal)[0].T))
            floor = 1.0 if self.setup.raw else 0.02
            self._whitening = (axes / np.sqrt(variances + floor)).astype(np.float32)
            sizes = (len(axes), *_HIDDEN, self.cue.shape[1])
            self._layers = network.initial_layers(sizes, self._random)
        steps = round(share * np.clip(len(self._moments) / 8, *_STEPS))
        network.optimise(self._layers, self._batches(rehearsal), steps, exclusive)
        first, middle, last = (layer.astype(float) for layer in self._layers)
        first[:-1] = self._whitening @ first[:-1]
        last *= self._scale
        last[-1] += self._centre
        return self._arrays | {"layer0": first, "layer1": middle, "layer2": last}

    def _rehearsal(self, learn: Array) -> Rehearsal:
        layout, cue = self._calibration.layout, self.cue[self._rows]
        weights = ((learn & self._trusted)[self._rows] & self._present).astype(float)
        if not weights.any():
            raise LimbwiseError("No EMG was recorded while there were targets. Record again.")
        targets = (cue - self._centre) / np.where(self._scale > 0, self._scale, 1)
        resting = ~moving(targets).any(axis=1) if layout.rest is None else cue[:, layout.rest] > 0
        resting &= (weights > 0) & (not self._postures)
        if layout.exclusive:
            counts = np.maximum(weights @ cue, 1)
            loudness = (weights * self._levels.mean(axis=1)) @ cue / counts
            resting &= loudness.argmin() == layout.rest  # Class 0 may be just the first movement.
            weights *= cue @ counts**-0.5  # Halfway to equal shares, as rest really is common.
        piece_s = 5 * self.setup.times_s[-1]  # Long enough for the slowest average to settle.
        return Rehearsal(
            self._moments,
            targets.astype(np.float32),
            weights,
            np.flatnonzero(resting),
            layout.graded,
            self._ring,
            max(1.0, piece_s / self.setup.step_s),
            self._random,
        )

    def _examples(self, rehearsal: Rehearsal) -> tuple[Array, Array]:
        """Return inputs and targets, shuffled, from one new playing of the calibration."""
        random, layout = self._random, self._calibration.layout
        channels = self._moments.shape[2]
        moments, targets, weights = rehearsal.play(
            min(round(100 * rehearsal.piece_hops) + 5000, 500_000 // channels)
        )
        weights += 1e-12
        rows = random.choice(len(weights), len(weights) // 2, p=weights / weights.sum())
        features, targets = self.setup.features()(moments)[rows], targets[rows]
        if (
            layout.rest is not None
            and len(rehearsal.resting)
            and channels >= armband.FEWEST_ELECTRODES
        ):
            add_strangers(features, targets, layout.rest, random)
        features = (features - self._arrays["mean"]) / self._arrays["spread"]
        noise = random.standard_normal((len(rows), 1, *features.shape[2:]), np.float32)
        features += (0.2 if self.setup.raw else 0.05) * noise
        missing = random.random((len(rows), channels)) < _MISSING_SHARE / channels * (channels > 2)
        return inputs(features, missing | self._arrays["unused"]), targets

    def _batches(self, rehearsal: Rehearsal) -> Iterator[tuple[Array, Array]]:
        while True:
            rows, targets = self._examples(rehearsal)
            rows = rows @ self._whitening
            for start in range(0, max(1, len(rows) - _BATCH), _BATCH):
                yield rows[start : start + _BATCH], targets[start : start + _BATCH]
