"""Finding where the probe has slid to, by matching a frame with postures from the calibration."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import fft

from python_backend.generators.muscle.bmode.thumbnail import SIZE, Singles, pooling
from python_backend.generators.muscle.peaks import peak

REACH = 10
"""The furthest slip sought, in cells: about a fifth of the image."""

_POSTURES = 8
_PADDED = (64, 64)
_OFFSETS = np.arange(-REACH, REACH + 1)
# Layers of tissue match themselves all along their length, so of equal matches take the nearest.
_COST = (0.05 * (_OFFSETS[:, None] ** 2 + _OFFSETS**2) / REACH**2).astype(np.float32)
_MIRROR_COST = 0.1
_FINE, _COARSE = pooling(SIZE, blur=0.7), pooling(SIZE, blur=5)
_CELLS = np.arange(SIZE, dtype=np.float32)
_OVERLAP = (np.abs(_CELLS - _OFFSETS[:, None] - (SIZE - 1) / 2) < SIZE / 2).astype(np.float32)


@dataclass(frozen=True, slots=True)
class Match:
    score: float  # A correlation, up to 1.
    posture: int
    down: float  # How far the anatomy has moved in the image, in cells.
    across: float
    mirrored: bool  # The probe has been turned end for end.


class Postures:
    def __init__(self, images: Singles) -> None:
        self.images = images
        detail = _detail(images)
        self._spectra = fft.rfft2(detail, _PADDED).conj()
        self._norms = np.sqrt(_OVERLAP[::-1] @ detail**2 @ _OVERLAP[::-1].T + 1e-12)

    @classmethod
    def of(cls, images: Singles) -> Self:
        """Summarise a calibration by k-means, started from its most unlike frames."""
        detail = _detail(images).reshape(len(images), -1)
        detail /= np.linalg.norm(detail, axis=1, keepdims=True) + 1e-12
        centres = detail[[np.argmax(detail @ detail.mean(axis=0))]]
        for _ in range(_POSTURES - 1):
            centres = np.vstack([centres, detail[(detail @ centres.T).max(axis=1).argmin()]])
        for _ in range(4):
            nearest = (detail @ centres.T).argmax(axis=1)
            groups = [nearest == group for group in np.unique(nearest)]
            centres = np.array([detail[group].mean(axis=0) for group in groups])
            centres /= np.linalg.norm(centres, axis=1, keepdims=True) + 1e-12
        return cls(np.array([images[group].mean(axis=0) for group in groups]))

    def match(self, image: Singles) -> Match:
        detail = _detail(image)
        direct = self._search(detail, mirrored=False)
        if direct.score > 1 - _MIRROR_COST:
            return direct
        turned = self._search(detail[:, ::-1], mirrored=True)
        return turned if turned.score > direct.score + _MIRROR_COST else direct

    def undo(self, image: Singles, match: Match) -> Singles:
        """Move the anatomy back. What has left the image is filled from the posture."""
        down, across = (
            np.maximum(1 - np.abs(_CELLS[:, None] + np.float32(shift) - _CELLS), 0)
            for shift in (match.down, match.across)
        )
        moved = down @ (image[:, ::-1] if match.mirrored else image) @ across.T
        seen, posture = np.outer(down.sum(axis=1), across.sum(axis=1)), self.images[match.posture]
        # Other tissue in view has changed the mean by which the frame was levelled.
        whole: Singles = moved * (np.sum(seen * posture) / moved.sum()) + (1 - seen) * posture
        return whole

    def _search(self, detail: Singles, *, mirrored: bool) -> Match:
        products = fft.ifft(fft.rfft2(detail, _PADDED) * self._spectra, axis=1)[:, _OFFSETS]
        scores = fft.irfft(products)[:, :, _OFFSETS] / self._norms
        scores /= np.sqrt(_OVERLAP @ detail**2 @ _OVERLAP.T + 1e-12)
        scores -= _COST
        posture, row, column = np.unravel_index(scores.argmax(), scores.shape)
        return Match(
            float(scores[posture, row, column]),
            int(posture),
            peak(scores[posture, :, column], int(row)) - REACH,
            peak(scores[posture, row], int(column)) - REACH,
            mirrored,
        )


def _detail(images: Singles) -> Singles:
    detail: Singles = _FINE @ images @ _FINE.T - _COARSE @ images @ _COARSE.T
    return detail
