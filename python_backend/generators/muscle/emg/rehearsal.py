"""The calibration played again as it might have gone on another day, to train on.

Pieces of it come in a new order, so the network must follow the muscle at once and cannot learn
which movement came next. Each has its own speed and gains, and some are weaker or miss a channel.
"""

from dataclasses import dataclass

import numpy as np

from python_backend.generators.muscle.emg.hops import Array
from python_backend.generators.muscle.targets import Form

_SPEED_SD = 0.25  # These three are of the logarithm.
_GAIN_SD = 0.15
_CHANNEL_GAIN_SD = 0.1
_WEAKEST = 0.2
_SLIP_SD = 0.4  # In electrode spacings.
_STRANGE_SHARE = 0.03


@dataclass(frozen=True, slots=True)
class Rehearsal:
    moments: Array  # Hops × kinds × channels.
    targets: Array
    weights: Array  # How often each hop should be learnt from; 0 for never.
    resting: Array  # The hops of rest, if there is any.
    form: Form
    piece_hops: float
    random: np.random.Generator

    def play(self, hops: int) -> tuple[Array, Array, Array]:
        """Return the moments, targets and weights of a new recording of about this length."""
        random = self.random
        lengths = 1 + random.gamma(2, self.piece_hops / 2, 1 + int(hops / self.piece_hops))
        lengths = lengths.astype(int)
        count = len(lengths)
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
        if len(self.resting) and self.form is not Form.CONTINUOUS:
            starts = random.integers(len(self.resting), size=count)
            rest = self.moments[self.resting.take(starts[piece] + within.astype(int), mode="wrap")]
            effort = np.where(random.random(count) < 0.5, random.uniform(_WEAKEST, 1, count), 1)
            effort = effort.astype(np.float32)[piece, None]
            moments = rest + effort[..., None] ** 2 * (moments - rest)
            if self.form is Form.ON_OFF:  # Cued fully and singly, but used gently and together.
                other = source()
                alone = (targets * self.targets[other]).any(axis=1) | (self.weights[other] == 0)
                joined = (random.random(count) < 0.2)[piece] & ~alone
                joined &= self.targets[other].any(axis=1)
                moments += joined[:, None, None] * self.moments[other]
                targets = effort * targets + joined[:, None] * self.targets[other]
        gains = random.lognormal(0, _GAIN_SD, (count, 1, 1))
        gains = gains * random.lognormal(0, _CHANNEL_GAIN_SD, (count, 1, moments.shape[2]))
        return moments * (gains**2).astype(np.float32)[piece], targets, weights


def slipped(features: Array, random: np.random.Generator) -> Array:
    """Turn each row's armband by part of the way to the next electrode."""
    slip = (_SLIP_SD * random.standard_normal((len(features), 1, 1, 1), np.float32)).clip(-1, 1)
    neighbour = np.where(slip > 0, np.roll(features, 1, axis=3), np.roll(features, -1, axis=3))
    turned: Array = features + np.abs(slip) * (neighbour - features)
    return turned


def add_strangers(features: Array, targets: Array, rest: int, random: np.random.Generator) -> None:
    """Shuffle the channels of a few rows and call them rest, so unknown patterns are rejected."""
    rows = np.flatnonzero(random.random(len(features)) < _STRANGE_SHARE)
    order = random.random((len(rows), 1, 1, features.shape[3])).argsort(axis=3)
    features[rows] = np.take_along_axis(features[rows], order, axis=3)
    targets[rows] = np.arange(targets.shape[1]) == rest
