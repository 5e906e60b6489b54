"""Samples in chunks of any length become steps at a steady pace, and steps become samples again."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.signal import lfilter

from python_backend.core.errors import LimbwiseError
from python_backend.generators.muscle.decoder import Calibration
from python_backend.generators.muscle.targets import Floats

Array = NDArray[Any]
MAX_CHANNELS = 128
_LARGEST = 1e15  # Beyond any unit that EMG is given in, and its square still fits a float32.


class Hops:
    """Gathers samples until a hop is whole, and holds each hop's result until the next."""

    def __init__(self, length: int, channels: int, outputs: int) -> None:
        self.length = length
        self._waiting = np.zeros((0, channels))
        self._held = np.full((1, outputs), np.nan)
        self._due = np.zeros(0, np.intp)

    def take(self, chunk: Array) -> Floats:
        """Return the samples of the hops that `chunk` completes."""
        samples = np.concatenate([self._waiting, chunk], dtype=float)
        self._due = np.arange(len(self._waiting) + 1, len(samples) + 1) // self.length
        whole = len(samples) - len(samples) % self.length
        self._waiting = samples[whole:].copy()
        return samples[:whole]

    def give(self, results: Floats | None) -> Floats:
        """Turn a row for each hop just taken, if any, into a row for each sample of the chunk."""
        rows = self._held if results is None else np.concatenate([self._held, results])
        self._held = rows[-1:]
        return rows[self._due]


class Average:
    """An exponential moving average along time, which starts at its first value."""

    def __init__(self, time_s: float, step_s: float) -> None:
        self._keep = np.exp(-step_s / time_s)
        self._state: Array | None = None

    def __call__(self, rows: Array) -> Array:
        keep = rows.dtype.type(self._keep)
        state = keep * rows[:1] if self._state is None else self._state
        gain, feedback = np.array([1 - keep]), np.array([1, -keep], rows.dtype)
        averaged: Array
        averaged, self._state = lfilter(gain, feedback, rows, axis=0, zi=state)
        return averaged


def bridged(samples: Floats, before: Floats | float = 0.0) -> Floats:
    """Replace what is not a number by the last value that was, so a gap looks like a flat line."""
    sound = np.abs(samples) < _LARGEST
    if sound.all():
        return samples
    source = np.maximum.accumulate(np.where(sound, np.arange(len(samples))[:, None], -1))
    return np.where(source < 0, before, np.take_along_axis(samples, source, axis=0))


def samples_of(calibration: Calibration) -> Floats:
    """Return the calibration's signal without gaps, or say why nothing can be learnt from it."""
    samples = calibration.signal().astype(float)
    if samples.shape[1] > MAX_CHANNELS:
        raise LimbwiseError(
            f"The signal has {samples.shape[1]} channels, and at most {MAX_CHANNELS} can be used. "
            "Check that it is samples × channels, or keep fewer channels."
        )
    if calibration.learn.sum() < max(10, calibration.rate_hz):
        raise LimbwiseError(
            "The calibration has under a second, or under ten samples, to learn from. "
            "Check the rate, and record a few seconds of rest and of each movement."
        )
    samples = bridged(samples)
    if not np.ptp(samples, axis=0).any():
        raise LimbwiseError("Every EMG channel is flat. Check the electrodes and record again.")
    return samples


def require_rate(rate_hz: float, calibrated_hz: float) -> None:
    if abs(rate_hz / calibrated_hz - 1) > 0.15:
        raise LimbwiseError(
            f"The rate is {rate_hz:g} Hz, but this model was calibrated at {calibrated_hz:g} Hz. "
            "Check the rate, set the device as it was then, or calibrate again."
        )
