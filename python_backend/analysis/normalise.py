"""Taking a person's size, facing and place out of their motion, so that people can be compared."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from python_backend.body.posture import BASE, HIP_LEFT, HIP_RIGHT, SHOULDER_LEFT, SHOULDER_RIGHT
from python_backend.body.skeleton import OUTWARD, PARENT, STANDARD_LENGTH
from python_backend.core.errors import LimbwiseError
from python_backend.core.motion import Floats, Motion


def heading_of(points: Floats) -> NDArray[np.complex128]:
    """Return the body's right in each frame, as the unit complex number x + iz."""
    girdles = points[:, [HIP_RIGHT, SHOULDER_RIGHT]] - points[:, [HIP_LEFT, SHOULDER_LEFT]]
    if np.isnan(girdles).all():
        raise LimbwiseError("This motion has no pair of hips or shoulders to tell its facing.")
    right = np.nansum(girdles, axis=1)
    heading: NDArray[np.complex128] = np.exp(1j * np.arctan2(right[:, 2], right[:, 0]))
    return heading


def normalise(
    motion: Motion, *, size: bool = True, facing: bool = True, origin: bool = True
) -> Motion:
    """Return `motion` with these taken out of every frame.

    `size` gives each bone the standard adult's length, `facing` turns the body about the
    vertical to face -z, and `origin` puts `SpineBase` at zero. A joint whose bone is unknown
    becomes unknown too.
    """
    root = motion.positions[:, BASE, None]
    points = motion.positions - root
    if size:
        bones = points - points[:, PARENT]
        for joint in OUTWARD:
            length = np.maximum(np.linalg.norm(bones[:, joint], axis=1, keepdims=True), 1e-9)
            points[:, joint] = points[:, PARENT[joint]] + bones[:, joint] * (
                STANDARD_LENGTH[joint] / length
            )
    if facing:
        flat = (points[..., 0] + 1j * points[..., 2]) * heading_of(points).conj()[:, None]
        points[..., 0], points[..., 2] = flat.real, flat.imag
    positions = points if origin else points + root
    states = motion.states * np.isfinite(positions).all(axis=2)
    return replace(motion, positions=positions, states=states, orientations=None, floor=None)
