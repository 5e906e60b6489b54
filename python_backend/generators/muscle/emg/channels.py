"""Which electrodes are dead or loose, judged against the calibration."""

import numpy as np

from python_backend.generators.muscle.emg.hops import Array, Average
from python_backend.generators.muscle.targets import Floats

_LEVEL_S = 0.1
_FLAT_S = 0.1
_HOLD_S = 0.3  # A fault outlasts its last sign by this long, so that it cannot flicker.
_ALONE_S = 0.3  # One muscle may start a movement a moment before the others.
_NEVER = -(2**40)


def learn_limits(power: Floats, flat: Array, step_s: float, ring: bool) -> Floats:
    """Return what `Channels` needs to know of a calibration: six limits for each channel."""
    level = np.sqrt(Average(_LEVEL_S, step_s)(power))
    usual, second = level.mean(axis=0), _second_loudest(level)
    live = ~flat[1:].all(axis=0)
    still = 1.5 * np.quantile(second, 0.1)
    limits = np.array(
        np.broadcast_arrays(
            np.quantile(level[:, live] if live.any() else level, 0.02, axis=0).min(),
            np.quantile(level, 0.999, axis=0).max(),
            still,
            usual,
            np.quantile(level[second[:, 0] <= still], 0.95, axis=0),
            np.quantile(level / (second + 0.2 * usual.mean()), 0.999, axis=0),
        )
    )
    if ring:  # Any electrode of an armband may come to lie where another did.
        limits[:] = limits.max(axis=1, keepdims=True)
        limits[3] = usual.mean()
    return limits


def _second_loudest(level: Floats) -> Floats:
    """A muscle reaches more than one electrode, and a loose contact only its own."""
    return np.sort(level, axis=1)[:, -2:][:, :1]


class Channels:
    def __init__(self, limits: Floats, raw: bool, step_s: float) -> None:
        # The quietest and loudest levels of all, the level under which the arm counts as still,
        # and a channel's mean level, its highest on a still arm and its greatest lead.
        self._quiet, self._loud, self._still, self._usual, self._idle, self._lead = limits
        self._raw, self._step_s = raw, step_s
        self._average = Average(_LEVEL_S, step_s)
        self._hop = 0
        # When each channel last moved, was in company, was dead, was wild and was calm.
        self._last = np.full((5, limits.shape[1]), _NEVER)
        self._last[:2] = -1

    def __call__(self, power: Floats, flat: Array) -> tuple[Array, Array]:
        """Return whether each channel is dead, and whether loose, at each hop."""
        hops = self._hop + np.arange(len(power))[:, None]
        self._hop += len(power)

        def since(event: int, happens: Array) -> Array:
            last = np.maximum.accumulate(np.where(happens, hops, self._last[event]))
            self._last[event] = last[-1]
            seconds: Array = (hops - last) * self._step_s
            return seconds

        level = np.sqrt(self._average(power))
        if not self._raw:  # An envelope may rest on its amplifier's floor for minutes.
            now = np.sqrt(power)
            flat = flat & ((now < 0.2 * self._quiet) | (now > self._loud))
        stuck = since(0, ~flat) >= max(_FLAT_S, 3 * self._step_s)
        faint = (level < 0.1 * self._quiet) & (hops * self._step_s > _LEVEL_S)
        dead = since(2, stuck | faint) < _HOLD_S

        second = _second_loudest(level)
        restless = (second < self._still) & (level > 2 * self._idle)
        leading = level > np.maximum(2 * self._lead, 3) * (second + 0.2 * self._usual.mean())
        alone = since(1, ~(restless | leading) | (level < self._usual)) >= _ALONE_S
        wild = since(3, alone | (level > 8 * self._loud))
        # A contraction hides a loose contact, so it stays loose until it is seen to be calm.
        calm = since(4, level < self._usual)
        return dead, ((wild < calm) | (wild < _HOLD_S)) & ~dead
