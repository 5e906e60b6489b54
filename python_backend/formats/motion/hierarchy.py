"""Rotations for the formats that store a tree of joint angles."""

import numpy as np

from python_backend.core.motion import Floats


def rotation(axes: str, degrees: Floats) -> Floats:
    """Return the product, left to right, of turns about `axes` by (..., len(axes)) angles."""
    radians = np.moveaxis(np.radians(degrees), -1, 0)
    # Columns and rows come first, so that each step works on long contiguous arrays.
    columns = np.zeros((3, 3, *degrees.shape[:-1]))
    columns[range(3), range(3)] = 1
    for axis, cos, sin in zip(axes.lower(), np.cos(radians), np.sin(radians)):
        a, b = {"x": (1, 2), "y": (2, 0), "z": (0, 1)}[axis]
        columns[a], columns[b] = (
            cos * columns[a] + sin * columns[b],
            cos * columns[b] - sin * columns[a],
        )
    return np.ascontiguousarray(np.moveaxis(columns, (0, 1), (-1, -2)))


def rotated(turns: Floats, vectors: Floats) -> Floats:
    """Apply (..., 3, 3) rotations to one vector, or to one each."""
    result: Floats = np.einsum("...ij,...j->...i", turns, vectors)
    return result
