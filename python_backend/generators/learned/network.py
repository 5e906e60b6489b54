"""Running a trained network without torch."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from python_backend.generators.learned.history import Singles

AFTER = ("relu", "max2", "max3", "none")
_NOUGHT = np.float32(0.0)


class Network:
    """Affine layers, each followed by one of `AFTER`. Convolutions are stored as their matrices."""

    def __init__(self, layers: Sequence[tuple[Singles, Singles, str]]) -> None:
        self.layers = [
            (np.ascontiguousarray(weights, np.float32), bias.astype(np.float32), after)
            for weights, bias, after in layers
        ]

    @property
    def inputs(self) -> int:
        return len(self.layers[0][0])

    @property
    def widths(self) -> tuple[int, int]:
        """How many numbers go in, and how many come out."""
        return self.inputs, len(self.layers[-1][1])

    def __call__(self, rows: Singles) -> Singles:
        for weights, bias, after in self.layers:
            rows = rows.dot(weights)
            rows += bias
            if after == "relu":
                np.maximum(rows, _NOUGHT, out=rows)
            elif after != "none":
                rows = rows.reshape(len(rows), -1, int(after[3])).max(axis=2)
        return rows

    def stored(self, name: str) -> tuple[list[str], dict[str, NDArray[Any]]]:
        """Return what follows each layer, and the arrays at half precision."""
        arrays = {}
        for number, (weights, bias, _) in enumerate(self.layers):
            arrays[f"{name}.{number}"] = np.vstack((weights, bias)).astype(np.float16)
        return [after for _, _, after in self.layers], arrays

    @classmethod
    def restored(
        cls, name: str, afters: Sequence[str], arrays: Mapping[str, NDArray[Any]]
    ) -> "Network":
        """Undo `stored`. Raise `ValueError` or `KeyError` if the parts do not make a network."""
        blocks = [arrays[f"{name}.{number}"] for number in range(len(afters))]
        if not afters or set(afters) - set(AFTER) or any(block.ndim != 2 for block in blocks):
            raise ValueError(f"the layers of {name} are not valid")
        network = cls([(block[:-1], block[-1], after) for block, after in zip(blocks, afters)])
        with np.errstate(all="ignore"):
            if not np.isfinite(network(np.ones((1, network.inputs), np.float32))).all():
                raise ValueError(f"{name} holds numbers that are not finite")
        return network


class Sparse:
    """A matrix with a few numbers in each row. It is small enough to stay in the cache."""

    def __init__(self, matrix: Singles) -> None:
        self.shape = matrix.shape
        most = np.count_nonzero(matrix, axis=1).max()
        self._columns = np.argsort(matrix == 0, axis=1, kind="stable")[:, :most].T.copy()
        self._values = np.take_along_axis(matrix.T, self._columns, axis=0)[..., None]

    def __call__(self, rows: Singles) -> Singles:
        product: Singles = np.add.reduce(rows.take(self._columns, axis=0) * self._values)
        return product
