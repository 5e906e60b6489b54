"""A small rectifier network, trained by AdamW. NumPy alone does this in seconds."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np

from python_backend.generators.muscle.emg.hops import Array

_LEARNING_RATE = 5e-3
_WEIGHT_DECAY = 0.25
_WARM_UP_STEPS = 50
_LABEL_SMOOTHING = 0.02


def initial_layers(sizes: Sequence[int], random: np.random.Generator) -> list[Array]:
    """Return each layer's weights, with its biases as a last row."""
    layers = [
        np.vstack([random.normal(0, ins**-0.5, (ins, outs)), np.zeros(outs)]).astype(np.float32)
        for ins, outs in pairwise(sizes)
    ]
    layers[-1] *= 0.1
    return layers


def activations(layers: Sequence[Array], rows: Array) -> list[Array]:
    """Return the input, each hidden layer's values, and last the output."""
    values = [rows]
    for layer in layers:
        value = values[-1] @ layer[:-1]
        value += layer[-1]
        values.append(value if layer is layers[-1] else np.maximum(value, 0, out=value))
    return values


def softmax(scores: Array) -> Array:
    powers = np.exp(scores - scores.max(axis=1, keepdims=True))
    shares: Array = powers / powers.sum(axis=1, keepdims=True)
    return shares


def gradients(layers: Sequence[Array], rows: Array, targets: Array, classes: bool) -> list[Array]:
    """Differentiate the mean cross-entropy of classes, or else the mean Huber loss."""
    *values, output = activations(layers, rows)
    if classes:
        error = softmax(output) - (1 - _LABEL_SMOOTHING) * targets
        error -= _LABEL_SMOOTHING / targets.shape[1]
    else:
        error = (output - targets).clip(-1, 1)
    error /= len(rows)
    found = []
    for layer, value in zip(layers[::-1], values[::-1]):
        found.append(np.vstack([value.T @ error, error.sum(axis=0)]))
        if value is not rows:
            error = error @ layer[:-1].T
            error *= value > 0
    return found[::-1]


def optimise(
    layers: Sequence[Array], batches: Iterable[tuple[Array, Array]], steps: int, classes: bool
) -> None:
    """Improve `layers` in place."""
    means = [np.zeros_like(layer) for layer in layers]
    squares = [np.zeros_like(layer) for layer in layers]
    for step, (rows, targets) in zip(range(1, steps + 1), batches):
        rate = _LEARNING_RATE * min(step / _WARM_UP_STEPS, 1 - step / (steps + 1))
        slopes = gradients(layers, rows, targets, classes)
        for layer, mean, square, slope in zip(layers, means, squares, slopes):
            slope += 1e-12  # Keeps an idle unit's averages out of the slow subnormal range.
            mean += 0.1 * (slope - mean)
            square += 0.01 * (slope * slope - square)
            layer *= 1 - rate * _WEIGHT_DECAY
            layer -= rate * (1 - 0.99**step) ** 0.5 * mean / (np.sqrt(square) + 1e-8)
