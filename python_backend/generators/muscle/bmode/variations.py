"""Thumbnails as they might have been on another day, so that a fit learns to ignore the change."""

from collections.abc import Iterator

import numpy as np

from python_backend.generators.muscle.bmode.thumbnail import SIZE, Singles, level

_GAMMA = 0.2
_TURN_RAD = 0.05
_ZOOM = 0.04


def variations(small: Singles) -> Iterator[Singles]:
    """Yield levelled copies under another grey map, and with the probe rocked or pressed.

    Brightness against depth is left alone: it is what best survives putting the probe on again.
    """
    positive, levelled = small - min(float(small.min()), 0.0), level(small)
    for sign in (1, -1):
        yield level(positive ** (1 + sign * _GAMMA))
        yield _warped(levelled, np.exp(1j * sign * _TURN_RAD))
        yield _warped(levelled, 1 + sign * _ZOOM)


def _warped(images: Singles, factor: complex) -> Singles:
    """Turn and scale about the centre, by multiplying each cell's place as a complex number."""
    centre = (SIZE - 1) / 2
    down, across = np.mgrid[:SIZE, :SIZE] - centre
    source = (down + 1j * across) * factor
    (y, row), (x, column) = (
        np.modf((part + centre).clip(0, SIZE - 1.001)) for part in (source.real, source.imag)
    )
    index, cells = (row * SIZE + column).astype(int), images.reshape(len(images), -1)
    corners = {0: (1 - y) * (1 - x), 1: (1 - y) * x, SIZE: y * (1 - x), SIZE + 1: y * x}
    warped: Singles = np.sum(
        [cells.take(index + step, 1) * share.astype(np.float32) for step, share in corners.items()],
        axis=0,
    )
    return warped
