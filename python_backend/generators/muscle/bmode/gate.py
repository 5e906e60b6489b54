"""A video grabber is not in step with the scanner, so some frames are repeats and some are torn."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from python_backend.generators.muscle.decoder import STILLS_HZ

_UNCHANGED = 0.002  # Of the mean brightness, in a row.
_LEAST_TORN = 0.05  # Of the rows.


class FrameGate:
    """Compares each frame, row by row, with the last that it let through."""

    def __init__(self, rate_hz: float) -> None:
        self._video = rate_hz > STILLS_HZ
        self._last: NDArray[np.float32] | None = None
        self._lively: NDArray[np.bool_] | None = None
        self._tore = False

    def admits(self, frame: NDArray[Any]) -> bool:
        """Say whether this frame is whole and new."""
        if not self._video:
            return True
        sample = frame[::2, :: max(1, frame.shape[1] // 32)].astype(np.float32)
        if self._last is not None:
            changed = ~(np.abs(sample - self._last).mean(axis=1) <= _UNCHANGED * sample.mean())
            if not changed.any():
                return False
            # A second in a row is let through: then part of the screen is simply still.
            self._tore = not self._tore and self._is_torn(changed)
            if self._tore:
                return False
            self._lively = changed
        self._last = sample
        return True

    def _is_torn(self, changed: NDArray[np.bool_]) -> bool:
        """Whether the rows that changed last time are now new above some line and old below."""
        if self._lively is None:
            return False
        rows = changed[self._lively]
        return bool(np.count_nonzero(rows[1:] != rows[:-1]) == 1 and rows.mean() < 1 - _LEAST_TORN)
