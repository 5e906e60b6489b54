"""NumPy's .npy files, taken exactly as they are."""

from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np

from python_backend.formats.signals.signal import Array, Signal


def read_npy(path: Path) -> Signal:
    def mapped() -> Array:
        array = np.lib.format.open_memmap(path, mode="r")
        return array[:, None] if array.ndim == 1 else array

    def chunks(size: int) -> Iterator[Array]:
        # A mapping keeps each page it has touched, so every chunk gets a new one.
        for start in range(0, shape[0], size):
            yield np.array(mapped()[start : start + size], order="C")

    shape, dtype = mapped().shape, mapped().dtype
    if dtype.kind not in "buif" or not shape:
        raise ValueError(f"it holds {dtype} of shape {shape}, not an array of real numbers")
    return Signal(shape, chunks)


def only_array(arrays: Mapping[str, object], expected: str) -> Signal:
    """Return the one array of numbers in a file that is none of the kinds we know."""
    found = {
        name: array
        for name, array in arrays.items()
        if isinstance(array, np.ndarray) and array.dtype.kind in "buif" and array.size > 1
    }
    if len(found) != 1:
        raise ValueError(
            f"it is not {expected}, and has {len(found)} arrays of numbers rather than one"
        )
    (array,) = found.values()
    return Signal.of(array[:, None] if array.ndim == 1 else array)
