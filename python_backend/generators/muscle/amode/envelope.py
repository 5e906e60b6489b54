"""The strength of the echo along each line, free of the carrier, the baseline and the gain."""

from dataclasses import dataclass
from math import ceil
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy import fft
from scipy.ndimage import uniform_filter1d

from python_backend.core.errors import LimbwiseError
from python_backend.generators.muscle.targets import Floats

_MOST_BINS = 512
_LEAST_SAMPLES = 32


@dataclass(frozen=True, slots=True)
class Envelope:
    carrier: float  # In cycles a sample, or 0 where the device sends envelopes already.

    @classmethod
    def fit(cls, frames: NDArray[Any]) -> Self:
        """Find the carrier in some frames × channels × samples."""
        if frames.shape[-1] < _LEAST_SAMPLES:
            raise LimbwiseError(
                f"An A-mode line needs {_LEAST_SAMPLES} samples or more, and these have "
                f"{frames.shape[-1]}. Check that the signal is frames × channels × samples."
            )
        lines = np.nan_to_num(frames.reshape(-1, frames.shape[-1]).astype(float))
        lines = lines - np.median(lines, axis=1, keepdims=True)
        if -lines.min(axis=1).sum() < 0.3 * lines.max(axis=1).sum():
            return cls(0.0)  # Only an envelope is so lopsided.
        power = np.mean(np.abs(fft.rfft(lines * np.hanning(lines.shape[1]))) ** 2, axis=0)
        frequencies = fft.rfftfreq(lines.shape[1])
        # Weighting by frequency passes over the slow swing of the amplifier's baseline.
        above = uniform_filter1d((power - np.median(power)) * frequencies**2, len(power) // 20)
        return cls(float(frequencies[1:][above[1:].argmax()]))

    def __call__(self, frame: NDArray[Any]) -> Floats:
        """Return channels × bins, each line with a mean of 1. A silent line is NaN."""
        lines, samples = frame.astype(np.float32), frame.shape[-1]
        lines[~np.isfinite(lines).all(axis=-1)] = 0
        silent = np.ptp(lines, axis=-1) == 0
        if self.carrier:
            lines -= np.linspace(lines[:, 0], lines[:, -1], samples, axis=1)
            ratio = fft.rfftfreq(samples).astype(np.float32) / self.carrier
            band = ratio**2 * np.exp(-np.minimum(ratio**2, 30))
            lines = np.abs(fft.ifft(fft.rfft(lines) * band, samples))
        width = self.samples_per_bin(samples)
        bins = lines[:, : samples - samples % width].reshape(len(lines), -1, width)
        strength = bins.mean(axis=2, dtype=float)
        strength -= strength.min(axis=1, keepdims=True)
        mean = strength.mean(axis=1)
        levelled: Floats = strength / np.where(silent | (mean == 0), np.nan, mean)[:, None]
        return levelled

    @staticmethod
    def samples_per_bin(samples: int) -> int:
        return ceil(samples / _MOST_BINS)
