"""A body's recent past, read at fixed delays so that the sensor's rate does not matter."""

from bisect import bisect_right
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

Singles = NDArray[np.float32]


def singles(values: ArrayLike) -> Singles:
    return np.asarray(values, np.float32)


_CLOSEST_S = 1 / 125  # A sample this close behind the one before takes its place.
_CAPACITY = 128


class History:
    """Takes points as (bodies, joints, 3). Before the first, each body stood as it then did."""

    def __init__(self, delays_s: Sequence[float], averages_s: Sequence[float] = ()) -> None:
        self._delays_s = delays_s
        self._rates = -1.0 / np.array(averages_s, np.float32).reshape(-1, 1, 1, 1)
        self._times: list[float] = []
        self._count = 0

    def push(self, time_s: float, points: Singles) -> None:
        times = self._times
        if not times:
            self._ring = np.empty((_CAPACITY, *points.shape), np.float32)
            self._averages = np.repeat(points[None], len(self._rates), axis=0)
        elif len(self._rates):
            self._averages += (self._averages - points) * np.expm1(
                self._rates * (time_s - times[-1])
            )
        if len(times) > 1 and times[-1] - times[-2] < _CLOSEST_S:
            times[-1] = time_s
        else:
            times.append(time_s)
            self._count += 1
            del times[:-_CAPACITY]
        self._ring[(self._count - 1) % _CAPACITY] = points

    def read(self) -> Singles:
        """Return (delays + averages, bodies, joints, 3)."""
        times, last = self._times, len(self._times) - 1
        first = self._count - len(times)
        earlier, later, shares = [], [], []
        for delay_s in self._delays_s:
            time_s = times[last] - delay_s
            after = min(bisect_right(times, time_s), last)
            before = max(after - 1, 0)
            span_s = times[after] - times[before]
            earlier.append((first + before) % _CAPACITY)
            later.append((first + after) % _CAPACITY)
            shares.append((time_s - times[before]) / span_s if span_s else 0.0)
        past = self._ring.take(earlier, axis=0)
        past += (self._ring.take(later, axis=0) - past) * np.array(shares, np.float32).reshape(
            -1, 1, 1, 1
        )
        return np.concatenate((past, self._averages)) if len(self._rates) else past
