"""Which electrodes are dead or loose, judged against the calibration."""

import numpy as np

from python_backend.generators.muscle.emg.hops import Array, Average
from python_backend.generators.muscle.targets import Floats

_LEVEL_S = 0.1
_FLAT_S = 0.1
_HOLD_S = 0.3  # A fault outlasts its last sign by this long, so that it cannot flicker.
_NEVER = -(2**40)


def learn_limits(power: Floats, flat: Array, step_s: float, ring: bool) -> Floats:
    """Return what `Channels` needs to know of a calibration: four limits for each channel."""
    level = np.sqrt(Average(_LEVEL_S, step_s)(power))
    usual = level.mean(axis=0)
    quiet = np.quantile(level, 0.02, axis=0)
    loud = np.quantile(level, 0.999, axis=0)
    lead = np.quantile(_lead(level, usual), 0.999, axis=0)
    if ring:  # Any electrode of an armband may come to lie where another did.
        live = ~flat.all(axis=0)
        quiet[:], usual[:] = quiet[live].min(), usual.max()
        loud[:], lead[:] = loud.max(), lead.max()
    return np.array([quiet, usual, loud, lead])


def _lead(level: Floats, usual: Floats) -> Floats:
    """Return how many times louder each channel is than the second loudest.

    A muscle reaches more than one electrode, and a loose contact only its own.
    """
    second = np.sort(level, axis=1)[:, -2:][:, :1]
    lead: Floats = level / (second + 0.2 * usual.mean())
    return lead


class Channels:
    def __init__(self, limits: Floats, raw: bool, step_s: float) -> None:
        self._quiet, self._usual, self._loud, self._lead = limits
        self._raw, self._step_s = raw, step_s
        self._average = Average(_LEVEL_S, step_s)
        self._hop = 0
        # When each channel last moved, was dead, was wild and was calm.
        self._last = np.full((4, limits.shape[1]), _NEVER)
        self._last[0] = -1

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
            flat = flat & ((now < 0.5 * self._quiet) | (now > self._loud))
        stuck = since(0, ~flat) >= max(_FLAT_S, 3 * self._step_s)
        faint = (level < 0.1 * self._quiet) & (hops * self._step_s > _LEVEL_S)
        dead = since(1, stuck | faint) < _HOLD_S
        alone = _lead(level, self._usual) > np.maximum(2 * self._lead, 3)
        wild = since(2, (alone & (level > 2 * self._usual)) | (level > 8 * self._loud.max()))
        # A contraction hides a loose contact, so it stays loose until it is seen to be calm.
        calm = since(3, level < self._usual)
        return dead, ((wild < calm) | (wild < _HOLD_S)) & ~dead
