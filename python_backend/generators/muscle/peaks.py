"""Placing a maximum between samples."""

from typing import Any

from numpy.typing import NDArray


def peak(values: NDArray[Any], index: int) -> float:
    """Return where the parabola through `index` and its neighbours is highest."""
    if not 0 < index < len(values) - 1:
        return float(index)
    before, top, after = map(float, values[index - 1 : index + 2])
    curvature = before - 2 * top + after
    offset = 0.5 * (before - after) / curvature if curvature < 0 else 0.0
    return index + min(max(offset, -1.0), 1.0)
