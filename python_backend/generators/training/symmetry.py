"""Holding the limb network to left-right symmetry, so that it never limps of its own accord."""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import Tensor, nn

from python_backend.body.limbs import LEGS
from python_backend.body.skeleton import TWIN
from python_backend.generators.learned.features import HINTS, MADE, SEEN, SLICES

Reflection = tuple[Tensor, Tensor]
"""Where each number of a layer goes in a mirror, and the sign that it takes."""

_Block = tuple[Sequence[int], Sequence[Sequence[float]]]
_FLIP = (-1.0, 1.0, 1.0)


def _joined(parts: Sequence[_Block]) -> Reflection:
    """Join blocks, each given as where its rows go and each row's signs."""
    places: list[int] = []
    signs: list[float] = []
    for twins, rows in parts:
        start = len(places)
        for twin, row in zip(twins, rows):
            places += range(start + twin * len(row), start + (twin + 1) * len(row))
            signs += row
    return torch.tensor(places), torch.tensor(signs)


def limb_reflections() -> tuple[Reflection, Reflection]:
    """Return the reflections of the limb network's inputs and outputs."""
    seen, made = ([joints.index(TWIN[joint]) for joint in joints] for joints in (SEEN, MADE))
    # In the slices of the past, one hip's row tells of the path and the other's of both hips.
    left, right = (SEEN.index(leg.root) for leg in LEGS)
    past, signs = list(seen), [_FLIP] * len(SEEN)
    past[left], past[right], signs[right] = left, right, (1.0, -1.0, -1.0)
    plain = [(1.0,)] * len(SEEN)
    inputs: list[_Block] = [(seen, [_FLIP] * len(SEEN)), *[(past, signs)] * (SLICES - 1)]
    outputs: list[_Block] = [(made, [_FLIP] * len(MADE)), (made, plain), ([1, 0], plain)]
    return (
        _joined([*inputs, (seen, plain), (range(3), plain)]),
        _joined([*outputs, (made, [(1.0,) * HINTS] * len(MADE))]),
    )


def symmetriser(module: nn.Sequential) -> Callable[[], None]:
    """Return a function that makes `module` symmetric. A mirror swaps hidden layers' halves."""
    layers = [layer for layer in module if isinstance(layer, nn.Linear)]
    first, last = limb_reflections()
    widths = [layer.out_features for layer in layers[:-1]]
    hidden = [(torch.tensor(np.roll(np.arange(n), n // 2)), torch.ones(n)) for n in widths]
    sides = [first, *hidden, last]

    @torch.no_grad()
    def symmetrise() -> None:
        for layer, (columns, before), (rows, after) in zip(layers, sides, sides[1:]):
            layer.weight.lerp_(layer.weight[rows][:, columns] * after[:, None] * before, 0.5)
            layer.bias.lerp_(layer.bias[rows] * after, 0.5)

    return symmetrise
