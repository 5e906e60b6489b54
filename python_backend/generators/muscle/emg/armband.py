"""Finding how far an armband has turned, from the patterns that the patient makes anyway.

One movement on a turned band can look just like another on a straight one. So patterns are
pooled by their strongest electrode, and a turn is believed only if it explains several pools.
"""

import numpy as np
from scipy.spatial.distance import cdist

from python_backend.generators.muscle.emg.hops import Array
from python_backend.generators.muscle.targets import Floats

FEWEST_ELECTRODES = 6
_MOST_ELECTRODES = 16
_EXAMPLES = 200
_LOOK_S = 0.1
_POOL_S = 0.8  # The effort that a pool needs before it counts.
_MEMORY_S = 20.0  # Of effort; rest forgets nothing.
_POOLS_NEEDED = 3
_BETTER = 0.5


def is_ring(levels: Floats) -> bool:
    """Whether the channels go round the arm in order, so that neighbours rise and fall together."""
    channels = levels.shape[1]
    if _rings(channels) != [channels]:
        return False
    patterns = levels - levels.mean(axis=1, keepdims=True)
    patterns = patterns - patterns.mean(axis=0)
    patterns /= patterns.std(axis=0) + 1e-9
    alike = (patterns * np.roll(patterns, 1, axis=1)).mean(axis=0)
    return bool(alike.mean() > 0.35)


def learn_examples(levels: Floats) -> Floats:
    """Return log levels of efforts from all through a calibration."""
    loudness = levels.mean(axis=1)
    quiet, loud = np.quantile(loudness, [0.05, 0.95])
    active = levels[loudness >= quiet + 0.4 * (loud - quiet)]
    examples: Floats = active[np.linspace(0, len(active) - 1, _EXAMPLES).astype(int)]
    return examples


def _rings(channels: int) -> list[int]:
    """Return how many of the first channels might form a band."""
    if channels in (10, 12):  # Often a ring of eight, and a few more on chosen muscles.
        return [channels, 8]
    return [channels] * (FEWEST_ELECTRODES <= channels <= _MOST_ELECTRODES)


def _orders(channels: int) -> list[tuple[int, Array]]:
    """Return each possible turn, with the order of channels that undoes it."""
    straight = np.arange(channels)
    return [(0, straight)] + [
        (min(turn, ring - turn), np.concatenate([np.roll(straight[:ring], -turn), straight[ring:]]))
        for ring in _rings(channels)
        for turn in range(1, ring)
    ]


class Armband:
    def __init__(self, examples: Floats, step_s: float) -> None:
        turns, orders = zip(*_orders(examples.shape[1]))
        self._turns, self._orders = turns, np.array(orders)
        self._quietest = examples.mean(axis=1).min()
        self._examples = examples - examples.mean(axis=1, keepdims=True)
        self._every = max(1, round(_LOOK_S / step_s))
        self._look_s = self._every * step_s
        self._seen_s = np.zeros(examples.shape[1])
        self._misfit = np.zeros((examples.shape[1], len(turns)))
        self._hop = self._chosen = 0

    @property
    def turn(self) -> int:
        """By how many electrodes the band has turned, either way."""
        return int(self._turns[self._chosen])

    def __call__(self, levels: Floats, missing: Array) -> Array:
        """Return for each hop the order of channels that undoes the turn."""
        hops = self._hop + np.arange(1, len(levels) + 1)
        self._hop += len(levels)
        chosen = np.full(len(levels), self._chosen)
        looks = (hops % self._every == 0) & (levels.mean(axis=1) >= self._quietest)
        looks &= ~missing.any(axis=1)
        for hop in np.flatnonzero(looks) if len(self._turns) > 1 else ():
            if self._look(levels[hop] - levels[hop].mean()):
                chosen[hop:] = self._chosen
        return self._orders.take(chosen, axis=0)

    def _look(self, pattern: Floats) -> bool:
        misfit = cdist(pattern[self._orders], self._examples, "sqeuclidean").min(axis=1)
        pool = int(pattern.argmax())
        self._seen_s *= np.exp(-self._look_s / _MEMORY_S)
        self._seen_s[pool] += self._look_s
        share = self._look_s / min(self._seen_s[pool], 2 * _POOL_S)
        self._misfit[pool] += min(share, 1) * (misfit - self._misfit[pool])
        pools = self._misfit[self._seen_s >= _POOL_S]
        if len(pools) < _POOLS_NEEDED:
            return False
        best = int(pools.sum(axis=0).argmin())
        better = pools[:, best] < _BETTER * pools[:, self._chosen]
        overall = pools[:, best].sum() < _BETTER * pools[:, self._chosen].sum()
        if not overall or better.sum() < max(_POOLS_NEEDED - 1, 0.6 * len(pools)):
            return False
        self._chosen = best
        return True
