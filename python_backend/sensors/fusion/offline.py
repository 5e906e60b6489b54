"""Cleaning a whole recording, which unlike live fusion may look ahead."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from scipy.signal import savgol_filter

from python_backend.body.gaps import bridge
from python_backend.body.proportions import Proportions
from python_backend.body.skeleton import NOT_TRACKED, OUTWARD, PARENT
from python_backend.body.vectors import Vec
from python_backend.core.errors import LimbwiseError
from python_backend.core.motion import Floats, Motion, as_pose
from python_backend.core.patient import FILLED, GENERATED, Patient
from python_backend.sensors.fusion.tracker import NO_BODY, Fusion

_WINDOW_S = 0.3
_PAUSE_S = 0.5
_ORDER = 3
_CONTEXT = 8  # Frames on each side of a gap that tell how the bone was moving.


def clean(motion: Motion, patient: Patient | None = None) -> Motion:
    """Return `motion` with glitches dropped, gaps bridged, noise smoothed and bones constant.

    Rows, times and coordinates stay as they were. Bridged joints are NOT_TRACKED, and a joint
    that was never seen stays as it was, be that empty or generated.
    """
    believed, filled, proportions = _screen(motion, patient or Patient())
    measured = believed & motion.observed  # Fusion also derives the spine from hips and shoulders.
    times, positions = motion.times, np.where(measured[..., None], motion.positions, filled)
    frames = np.flatnonzero(believed[:, 0])
    bones = positions - positions[:, PARENT]
    positions[:, 0] = _resample(times, times[frames], positions[frames, 0])
    for joint in OUTWARD:
        known = believed[:, joint] & believed[:, PARENT[joint]]
        if not known.any():
            known = believed[:, 0]
        bridged = _bridge(times, bones[:, joint], known) * proportions.lengths[joint]
        hidden = ~believed[:, joint]
        positions[hidden, joint] = (positions[:, PARENT[joint]] + bridged)[hidden]
    positions = np.array([proportions.fit(as_pose(pose)) for pose in _smooth(times, positions)])
    never = ~believed.any(axis=0)
    positions[:, never] = motion.positions[:, never]
    states = np.where(measured, motion.states, NOT_TRACKED)
    return replace(motion, positions=positions, states=states.astype(np.uint8), orientations=None)


def _screen(motion: Motion, patient: Patient) -> tuple[NDArray[np.bool_], Floats, Proportions]:
    """Return which joints live fusion believes, its position for each joint, and bone lengths."""
    fusion = Fusion(patient)
    provenance = np.full(motion.states.shape, GENERATED)
    filled = np.full(motion.positions.shape, np.nan)
    for row, sample in enumerate(motion.samples()):
        known = fusion.proportions
        if body := fusion.update(sample):
            if body.proportions is not known:  # Fusion has started again.
                provenance[:row] = GENERATED
            provenance[row], filled[row] = body.provenance, body.sensed
    if fusion.body is None:
        raise LimbwiseError(NO_BODY)
    believed = provenance < FILLED
    return believed, filled, fusion.proportions


def _bridge(times: Floats, bones: Floats, known: NDArray[np.bool_]) -> Floats:
    """Return a unit direction for every frame, from the bone's vector in the `known` ones."""
    rows = np.flatnonzero(known)
    directions: Floats = bones / np.maximum(np.linalg.norm(bones, axis=1, keepdims=True), 1e-9)
    directions[: rows[0]], directions[rows[-1] :] = directions[rows[0]], directions[rows[-1]]

    def track(chosen: NDArray[np.intp]) -> list[tuple[float, Vec]]:
        return list(zip(times[chosen].tolist(), as_pose(directions[chosen])))

    for after in np.flatnonzero(np.diff(rows) > 1) + 1:
        gap = slice(rows[after - 1] + 1, rows[after])
        before = rows[max(after - _CONTEXT, 0) : after]
        directions[gap] = bridge(
            track(before), times[gap].tolist(), track(rows[after : after + _CONTEXT])
        )
    return directions


def _smooth(times: Floats, positions: Floats) -> Floats:
    """Apply Savitzky-Golay on an even grid, since trackers drop frames."""
    steps = np.diff(times)
    if not steps[steps < _PAUSE_S].any():
        return positions
    step_s = max(float(steps[steps < _PAUSE_S].mean()), 1e-3)  # Frames may come in bursts.
    # A long pause in the file is closed up: it holds nothing to smooth.
    clock = np.concatenate(([0.0], np.cumsum(np.minimum(steps, _PAUSE_S))))
    grid = np.linspace(0.0, clock[-1], round(clock[-1] / step_s) + 1)
    window = min(round(_WINDOW_S / step_s), len(grid) - 1) | 1
    if window <= _ORDER:
        return positions
    even = _resample(grid, clock, positions.reshape(len(times), -1))
    smooth = savgol_filter(even, window, _ORDER, axis=0)
    return _resample(clock, grid, smooth).reshape(positions.shape)


def _resample(wanted: Floats, times: Floats, columns: Floats) -> Floats:
    return np.stack([np.interp(wanted, times, column) for column in columns.T], axis=1)
