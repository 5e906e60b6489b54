"""Ridge regression that can take one more sample at any time, and a curved version of it."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.linalg import blas, eigh, lapack
from scipy.spatial.distance import cdist

from python_backend.generators.muscle.decoder import Arrays
from python_backend.generators.muscle.targets import Floats

_MOST_CENTRES = 250
_WIDTH = 2.0  # The kernel's variance, in those of the calibration.
_STRAIGHT = 0.7


class Ridge:
    """Holds w = (XᵀX + λI)⁻¹Xᵀy, and that inverse, so that an update never inverts anything."""

    def __init__(self, inverse: Floats, weights: Floats) -> None:
        if inverse.shape != (len(weights),) * 2:
            raise ValueError("its matrices differ in size")
        self._inverse = np.asfortranarray(inverse, float)  # Only its upper triangle is kept up.
        self.weights = weights

    @classmethod
    def fit(cls, x: Floats, y: Floats, penalty: float) -> Self:
        factor = lapack.dpotrf(x.T @ x + penalty * np.eye(x.shape[1]))[0]
        return cls(lapack.dpotri(factor)[0], lapack.dpotrs(factor, x.T @ y)[0])

    def update(self, x: Floats, y: Floats, weight: float = 1.0) -> None:
        """Add one sample, counted `weight` times, by the Sherman-Morrison formula."""
        gain = blas.dsymv(1.0, self._inverse, x)
        step = 1 / (1 / weight + x @ gain)
        self._inverse = blas.dsyr(-step, gain, a=self._inverse, overwrite_a=True)
        self.weights = self.weights + np.outer(gain, step * (y - x @ self.weights))

    def save(self) -> Arrays:
        return {"inverse": self._inverse, "weights": self.weights}

    @classmethod
    def load(cls, arrays: Arrays) -> Self:
        return cls(arrays["inverse"], arrays["weights"])


def gaussian_kernel(a: Floats, b: Floats, variance: float) -> Floats:
    kernel: Floats = np.exp(cdist(a, b, "sqeuclidean") / (-2 * variance))
    return kernel


@dataclass(frozen=True, slots=True)
class Bend:
    """Widens features so that a ridge on them is a straight fit plus a gentle curve.

    The curve is a Gaussian kernel about as wide as the whole calibration (by Nyström's method).
    The straight part carries efforts between and beyond those that were seen.
    """

    mean: Floats
    scale: Floats
    centres: Floats
    whitening: Floats

    @classmethod
    def fit(cls, features: Floats, variance: float) -> Self:
        mean, scale = features.mean(axis=0), np.array(max(variance, 1e-12) ** -0.5)
        chosen = np.random.default_rng(0).permutation(len(features))[:_MOST_CENTRES]
        centres = (features[chosen] - mean) * scale
        values, vectors = eigh(gaussian_kernel(centres, centres, _WIDTH))
        kept = values > 1e-6 * values[-1]
        return cls(mean, scale, centres, vectors[:, kept] * np.sqrt(_WIDTH / values[kept]))

    def __call__(self, features: Floats) -> Floats:
        x = (features - self.mean) * self.scale
        curve = gaussian_kernel(x, self.centres, _WIDTH) @ self.whitening
        return np.hstack([_STRAIGHT * x, curve, np.full((len(x), 1), 10.0)])

    def save(self) -> Arrays:
        return {name: getattr(self, name) for name in self.__slots__}

    @classmethod
    def load(cls, arrays: Arrays) -> Self:
        return cls(*(arrays[name] for name in cls.__slots__))
