"""The calibration played again as it might have gone on another day, to train on.

Pieces of it come in a new order, so the network must follow the muscle at once and cannot learn
which movement came next. Each has its own speed and gains, and some are weaker or miss a channel.
"""

from dataclasses import dataclass

import numpy as np

from python_backend.generators.muscle.emg.hops import Array

_SPEED_SD = 0.25  # These three are of the logarithm.
_GAIN_SD = 0.15
_CHANNEL_GAIN_SD = 0.1
_WEAKEST = 0.2
_SLIP_SD = 0.6  # In electrode spacings.
_STRANGE_SHARE = 0.02
_EARLY_HOPS = 10  # The start of a piece counts for more, which keeps the response quick.
_EARLY_WEIGHT = 1.5


@dataclass(frozen=True, slots=True)
class Rehearsal:
    moments: Array  # Hops × kinds × channels.
    targets: Array
    weights: Array  # How often each hop should be learnt from; 0 for never.
    resting: Array  # The hops of rest, if there is any and effort can be scaled from it.
    graded: bool
    ring: bool
    piece_hops: float
    random: np.random.Generator

    def play(self, hops: int) -> tuple[Array, Array, Array]:
        """Return the moments, targets and weights of a new recording of about this length."""
        random = self.random
        count = 1 + int(hops / self.piece_hops)
        lengths = 1 + random.exponential(self.piece_hops, count).astype(int)
        piece = np.repeat(np.arange(count), lengths)
        within = np.arange(len(piece)) - (lengths.cumsum() - lengths / 2)[piece]

        def source() -> Array:
            # Evenly spread, so that each playing covers the whole calibration.
            shares = (random.permutation(count) + random.random()) / count
            middles = np.searchsorted(self.weights.cumsum(), shares * self.weights.sum())
            speeds = random.lognormal(0, _SPEED_SD, count)
            rows: Array = (middles[piece] + within * speeds[piece]).astype(int)
            return rows % len(self.moments)

        rows = source()
        moments, targets, weights = self.moments[rows], self.targets[rows], self.weights[rows]
        if len(self.resting):
            starts = random.integers(len(self.resting), size=count)
            rest = self.moments[self.resting.take(starts[piece] + within.astype(int), mode="wrap")]
            effort = np.where(random.random(count) < 0.5, random.uniform(_WEAKEST, 1, count), 1)
            effort = effort.astype(np.float32)[piece, None]
            moments = rest + effort[..., None] ** 2 * (moments - rest)
            if self.graded:  # Cued fully and singly, but used gently and together.
                other = source()
                also = moving(self.targets[other])
                alone = (moving(targets) & also).any(axis=1) | (self.weights[other] == 0)
                joined = (random.random(count) < 0.2)[piece] & ~alone
                joined &= also.any(axis=1)
                moments += joined[:, None, None] * self.moments[other]
                targets = effort * targets + joined[:, None] * self.targets[other]
        if self.ring:
            slips = random.normal(0, _SLIP_SD, count).clip(-1, 1) * (random.random(count) < 0.7)
            moments = _slipped(moments, slips.astype(np.float32)[piece, None, None])
        weights[within + lengths[piece] / 2 < _EARLY_HOPS] *= _EARLY_WEIGHT
        gains = random.lognormal(0, _GAIN_SD, (count, 1, 1))
        gains = gains * random.lognormal(0, _CHANNEL_GAIN_SD, (count, 1, moments.shape[2]))
        return moments * (gains**2).astype(np.float32)[piece], targets, weights


def moving(targets: Array) -> Array:
    """Return which targets, scaled from 0 at rest to 1, are more than a sensor's noise."""
    return np.asarray(np.abs(targets) > 0.05)


def _slipped(moments: Array, slip: Array) -> Array:
    """Turn an armband by part of the way to the next electrode."""
    turned = np.where(slip > 0, np.roll(moments, 1, axis=2), np.roll(moments, -1, axis=2))
    share = np.abs(slip)
    mixed: Array = moments + share * (turned - moments)
    # Two electrodes that straddle what one used to see have that much in common.
    between = np.where(slip > 0, turned[:, :1], moments[:, :1])
    mixed[:, 3:] += share * (1 - share) * 2 * (between - mixed[:, 3:])
    return mixed


def add_strangers(features: Array, targets: Array, rest: int, random: np.random.Generator) -> None:
    """Shuffle the channels of a few rows and call them rest, so unknown patterns are rejected."""
    rows = np.flatnonzero(random.random(len(features)) < _STRANGE_SHARE)
    order = random.random((len(rows), 1, 1, features.shape[3])).argsort(axis=3)
    features[rows] = np.take_along_axis(features[rows], order, axis=3)
    targets[rows] = np.arange(targets.shape[1]) == rest
