"""From samples to the power of each channel in each hop, free of drift and mains hum."""

import numpy as np
from scipy.signal import butter, iirnotch, sosfilt, sosfilt_zi

from python_backend.generators.muscle.emg.hops import Array, bridged
from python_backend.generators.muscle.targets import Floats

HOP_S = 0.02
_SLOWEST_RAW_HZ = 90.0
_HIGH_PASS_HZ = 20.0
_NOTCH_WIDTH_HZ = 3.0


def hop_length(rate_hz: float) -> int:
    return max(1, round(rate_hz * HOP_S))


def cleaning_filter(rate_hz: float) -> Floats:
    """Return sections that remove drift and both kinds of mains, so nobody has to say which."""
    hum = {
        mains * n for mains in (50, 60) for n in (1, 2, 3, 5, 7) if n < 5 or 2 * mains * n < rate_hz
    }
    # An armband that samples slowly folds the harmonics down into its band.
    folded = {min(abs(hz - rate_hz * round(hz / rate_hz)), 0.499 * rate_hz) for hz in hum}
    notches = [
        np.concatenate(iirnotch(hz, hz / _NOTCH_WIDTH_HZ, rate_hz))
        for hz in sorted([*folded, *folded & {50, 60}])  # Twice, as mains strays by 0.1 Hz.
        if hz > _HIGH_PASS_HZ / 2
    ]
    return np.vstack([butter(2, _HIGH_PASS_HZ, "highpass", fs=rate_hz, output="sos"), *notches])


def is_raw(samples: Floats, rate_hz: float) -> bool:
    """Tell raw EMG, where effort shows in the spread, from an envelope, where it lifts the level.

    The sign is no guide, since converters give raw EMG an offset and people centre envelopes.
    """
    samples = samples[:, np.ptp(samples, axis=0) > 0]
    length = round(rate_hz / 10)
    if rate_hz < _SLOWEST_RAW_HZ:
        return False

    def blocks(values: Floats) -> Floats:
        return values[: len(values) // length * length].reshape(-1, length, values.shape[1])

    level = blocks(samples).mean(axis=1)
    spread = blocks(sosfilt(cleaning_filter(rate_hz), samples - samples[0], axis=0)).std(axis=1)
    slow = level.var(axis=0) > 0.15 * samples.var(axis=0)
    covariance = ((level - level.mean(axis=0)) * spread).mean(axis=0)
    together = covariance > 0.3 * level.std(axis=0) * spread.std(axis=0)
    quiet, loud = np.quantile(spread, [0.1, 0.75], axis=0)
    # A level that wanders while the spread goes its own way is the drift of a raw signal.
    return bool(np.mean(slow & (together | (loud < 2.5 * quiet))) < 0.5)


class Moments:
    """Gives hops × kinds × channels. The first kind is power, and an envelope has no other.

    Raw EMG also has its products with two earlier samples, which describe its spectrum, and with
    the channel before, which tell a deep muscle from two shallow ones. All add like powers.
    """

    def __init__(self, rate_hz: float, raw: bool, zero: Floats) -> None:
        self._length, self._zero, self._last = hop_length(rate_hz), zero, zero
        self._sections = cleaning_filter(rate_hz) if raw else None
        self._state: Floats | None = None
        self._lag = max(1, round(rate_hz / 600))
        self._tail = np.zeros((2 * self._lag, len(zero)))
        self._before = np.roll(np.arange(len(zero)), 1)

    def __call__(self, samples: Floats) -> tuple[Floats, Array]:
        """Take whole hops. Return their moments, and which channels stood still in each."""
        samples = bridged(samples, self._last)
        moved = samples != np.concatenate([self._last[None], samples[:-1]])
        self._last = samples[-1]
        flat = ~moved.reshape(-1, self._length, samples.shape[1]).any(axis=1)
        if self._sections is None:
            return self._mean(*[np.maximum(samples - self._zero, 0)] * 2)[:, None], flat
        if self._state is None:
            self._state = sosfilt_zi(self._sections)[..., None] * samples[0]
        clean, self._state = sosfilt(self._sections, samples, axis=0, zi=self._state)
        past = np.concatenate([self._tail, clean])
        self._tail = past[len(clean) :]
        others = (clean, past[self._lag : -self._lag], past[: len(clean)], clean[:, self._before])
        return np.stack([self._mean(clean, other) for other in others], axis=1), flat

    def _mean(self, first: Floats, second: Floats) -> Floats:
        shape = (-1, self._length, first.shape[1])
        total: Floats = np.einsum("hsc,hsc->hc", first.reshape(shape), second.reshape(shape))
        return total / self._length
