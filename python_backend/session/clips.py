"""Motion files, cleaned as a visit would clean them, ready to train on."""

import numpy as np

from python_backend.body.vectors import RIGHT, axes_from_up
from python_backend.core.motion import Motion
from python_backend.core.patient import FILLED
from python_backend.generators.training.clips import Clip
from python_backend.generators.training.variations import RATE_HZ
from python_backend.session.offline import bodies_in


def clip_of(motion: Motion) -> Clip | None:
    """Return `motion` cleaned, level and at the training rate, or None if it shows nobody."""
    bodies = list(bodies_in(motion, RATE_HZ))
    if len(bodies) < 2:
        return None
    times = np.array([body.captured_s for body in bodies])
    # A pause in the file is closed up, so that its length cannot swell the clip.
    times = np.cumsum(np.diff(times, prepend=times[0]).clip(max=0.5))
    rows = np.interp(np.arange(0.0, times[-1] + 1e-3, 1 / RATE_HZ), times, range(len(times)))
    if abs(len(rows) - len(times)) < 0.03 * len(times):
        rows = np.arange(len(times))  # Interpolating would smooth away the tracker's own noise.
    before = np.minimum(rows.astype(int), len(times) - 2)
    share = (rows - before)[:, None, None]
    level = np.array(axes_from_up(bodies[-1].floor[:3], RIGHT)).T
    pose, sensed = (
        ((points[before] * (1 - share) + points[before + 1] * share) @ level).astype(np.float32)
        for points in (np.array([b.pose for b in bodies]), np.array([b.sensed for b in bodies]))
    )
    known = np.array([body.provenance for body in bodies])[np.rint(rows).astype(int)] < FILLED
    return Clip(pose, sensed, known, bodies[-1].proportions.size)
