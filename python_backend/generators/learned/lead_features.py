"""What the predictor sees, in training and live."""

from collections.abc import Sequence

import numpy as np

from python_backend.body.skeleton import PARENT, TWIN
from python_backend.generators.learned.history import Singles
from python_backend.generators.learned.network import Sparse

LEAD_FRAMES = (0, 1, 2, 3, 4, 6, 9)
"""The predictor's delays, in thirtieths of a second."""
HORIZON_FRAMES = (1, 3, 6, 9)
BASIS = 13


def _lead_recipe() -> Singles:
    """Return the matrix from a history of poses to some vectors for each joint.

    The first `BASIS` are what a prediction is made of, and the last few tell how it is moving.
    """
    count = len(PARENT)

    def at(delay: int, joints: Sequence[int] = range(count)) -> Singles:
        return np.eye(len(LEAD_FRAMES) * count, dtype=np.float32)[np.add(joints, delay * count)]

    steps = [at(k) - at(k + 1) for k in range(len(LEAD_FRAMES) - 1)]
    others = [
        at(a, joints) - at(b, joints)
        for joints, spans in ((PARENT, ((0, 1), (1, 3), (3, 5))), ([0] * count, ((0, 2), (2, 5))))
        for a, b in spans
    ]
    bone, up = 0.1 * (at(0) - at(0, PARENT)), 0.0 * at(0)
    jolts = [steps[k] - steps[k + 1] for k in (2, 1, 0)]
    drift = steps[0] + steps[1]
    vectors = [*steps, *others, bone, up, *jolts, drift, drift - steps[2] - steps[3], up]
    return np.stack(vectors, axis=1).reshape(count * len(vectors), -1)


_LEAD_RECIPE = Sparse(_lead_recipe())
_UPWARD = np.zeros((_LEAD_RECIPE.shape[0] // len(PARENT), 3), np.float32)
_UPWARD[[BASIS - 1, -1], 1] = 0.02
_KIND = np.eye(len(PARENT), dtype=np.float32)[np.minimum(range(len(PARENT)), TWIN)]
_KIND = _KIND[:, _KIND.any(axis=0)]
LEAD_WIDTHS = (5 * len(_UPWARD) - 4 + _KIND.shape[1], BASIS * len(HORIZON_FRAMES))
_ONES = np.ones(3, np.float32)


def lead_features(past: Singles) -> tuple[Singles, Singles]:
    """Return a row of input for each joint of each body, and the vectors that it weighs.

    The rows hold only lengths and angles, so no turn about the vertical changes a prediction.
    """
    _, bodies, joints, _ = past.shape
    rows = (past - past[0, :, :1]).transpose(0, 2, 1, 3).reshape(-1, bodies * 3)
    mixed = _LEAD_RECIPE(rows).reshape(joints, -1, bodies, 3).transpose(2, 0, 1, 3)
    vectors = (mixed + _UPWARD).reshape(bodies * joints, -1, 3)
    lengths = np.sqrt((vectors * vectors) @ _ONES + np.float32(1e-6))
    units = vectors / lengths[..., None]
    cosines = units[:, :-1] @ units[:, -4:].transpose(0, 2, 1)
    parts = (
        np.log(lengths) * np.float32(0.7) + np.float32(3.5),
        cosines.reshape(len(units), -1),
        _KIND if bodies == 1 else np.tile(_KIND, (bodies, 1)),
    )
    return np.concatenate(parts, axis=1), vectors[:, :BASIS]
