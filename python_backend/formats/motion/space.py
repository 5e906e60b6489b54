"""Telling a file's unit and up axis from the body in it."""

from pathlib import Path

import numpy as np

from python_backend.body.skeleton import OUTWARD, PARENT, T_POSE, Joint
from python_backend.core.errors import FormatError
from python_backend.core.motion import Floats, Motion

METRES_PER = {"m": 1.0, "dm": 0.1, "cm": 0.01, "mm": 0.001, "in": 0.0254}
_STANDARD = np.array(T_POSE)
_FRAMES_JUDGED = 600


def _some(positions: Floats) -> Floats:
    seen = np.flatnonzero(np.isfinite(positions[:, :, 0]).any(axis=1))
    return positions[seen[:: len(seen) // _FRAMES_JUDGED + 1]]


def _distances(pose: Floats, starts: list[int], ends: list[int]) -> Floats:
    distances: Floats = np.linalg.norm(pose[..., starts, :] - pose[..., ends, :], axis=-1)
    return distances


def body_size(positions: Floats) -> float | None:
    """Return the size of the body over that of a standard adult in metres, if it can be told."""
    some = _some(positions)
    bones = list(OUTWARD), [PARENT[joint] for joint in OUTWARD]
    # With no whole bone, as from a headset, any two joints give the order of magnitude.
    pairs = np.triu_indices(len(_STANDARD), 1)
    for starts, ends, slack in (*bones, 1.0), (pairs[0].tolist(), pairs[1].tolist(), 0.7):
        lengths = _distances(some, starts, ends)
        known = lengths > 0
        standard = (known * _distances(_STANDARD, starts, ends)).sum(axis=1) * slack
        if known.any():
            total = np.where(known, lengths, 0).sum(axis=1)
            return float(np.median(total[standard > 0] / standard[standard > 0]))
    return None


def _mean_direction(some: Floats, *spans: tuple[Joint, Joint]) -> Floats:
    """Return the mean unit vector along the first span seen; shorter if the direction varies."""
    for low, high in spans:
        vectors = some[:, high] - some[:, low]
        lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
        seen = lengths[:, 0] > 0
        if seen.any():
            mean: Floats = (vectors[seen] / lengths[seen]).mean(axis=0)
            return mean
    return np.zeros(3)


def headward(positions: Floats) -> Floats:
    """Return the mean direction from the hips towards the head, or zeros if it cannot be told."""
    return _mean_direction(
        _some(positions),
        (Joint.SpineBase, Joint.SpineShoulder),
        (Joint.HipLeft, Joint.ShoulderLeft),
        (Joint.HipRight, Joint.ShoulderRight),
        (Joint.SpineBase, Joint.Head),
        (Joint.AnkleLeft, Joint.HipLeft),
        (Joint.AnkleRight, Joint.HipRight),
        (Joint.SpineShoulder, Joint.Head),
    )


def turned_y_up(positions: Floats, up: Floats) -> Floats:
    """Return positions turned, never reflected, so that the axis nearest `up` becomes +y."""
    axis = int(np.argmax(np.abs(up)))
    sign = 1.0 if up[axis] >= 0 else -1.0
    order, signs = {
        0: ([1, 0, 2], [-sign, sign, 1.0]),
        1: ([0, 1, 2], [1.0, sign, sign]),
        2: ([0, 2, 1], [1.0, sign, -sign]),
    }[axis]
    turned: Floats = positions[..., order] * signs
    return turned


def check_metres_y_up(path: Path, motion: Motion) -> Motion:
    """Return the motion, unless its numbers are plainly in another unit or have another axis up."""
    size = body_size(motion.positions)
    if size is not None and not 0.08 < size < 5:
        raise FormatError(
            f"{path}: read as metres, this person is about {1.72 * size:.3g} m tall. Positions "
            "must be in metres: divide millimetres by 1000, or centimetres by 100."
        )
    return motion
