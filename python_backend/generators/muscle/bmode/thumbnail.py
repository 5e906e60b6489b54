"""A frame reduced to its anatomy: small, free of speckle, and the same at any gain."""

from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

Singles = NDArray[np.float32]

SIZE = 48
"""Cells each way, whatever the shape of the frame."""


def shrink(frame: NDArray[Any]) -> Singles:
    """Return the mean grey level of each cell."""
    height, width = frame.shape
    if (height, width) == (SIZE, SIZE):
        return frame.astype(np.float32)
    # Adding whole rows first is several times quicker than converting every pixel.
    band = min(max(1, height // (3 * SIZE)), 256)
    bands = frame[: height - height % band].reshape(-1, band, width)
    summed = bands.sum(axis=1, dtype=np.uint16 if frame.dtype == np.uint8 else np.float32)
    small: Singles = _shares(len(summed)) @ (summed.astype(np.float32) @ _shares(width).T) / band
    return small


def level(small: Singles) -> Singles:
    """Take out the gain, and compress the bright echoes that would drown the rest."""
    above = small - np.minimum(small.min(axis=(-2, -1), keepdims=True), 0)
    levelled: Singles = np.sqrt(above / above.mean(axis=(-2, -1), keepdims=True) + 0.1)
    return levelled


def blackness(small: Singles) -> float:
    """Return the darkest cell as a share of the mean, which a change of gain leaves alone."""
    return max(float(small.min()), 0.0) / float(np.abs(small).mean())


def darken(small: Singles, palest: float) -> Singles:
    """Take off a raised black level, if the `blackness` is clearly over the calibration's most."""
    if blackness(small) <= palest + 0.1:
        return small
    darker: Singles = small - (small.min() - palest * small.mean()) / np.float32(1 - palest)
    return darker


def pooling(count: int, shift: float = 0.0, blur: float = 0.6) -> Singles:
    """Return `count` × `SIZE` Gaussian weights, evenly spread and `blur` of their spacing wide."""
    spacing = SIZE / count
    centres = (np.arange(count) + 0.5) * spacing - 0.5 + shift
    weights = np.exp(-0.5 * ((np.arange(SIZE) - centres[:, None]) / (blur * spacing)) ** 2)
    weights[weights < 1e-6] = 0  # Denormal numbers would make each product crawl.
    return np.asarray(weights / weights.sum(axis=1, keepdims=True), np.float32)


@lru_cache(maxsize=8)
def _shares(pixels: int) -> Singles:
    """Return `SIZE` × `pixels`: the share of each cell that each pixel covers."""
    edges = np.arange(SIZE + 1)[:, None] * pixels / SIZE
    covered = np.diff((edges - np.arange(pixels)).clip(0, 1), axis=0)
    return np.asarray(covered * SIZE / pixels, np.float32)
