"""The last steps of every reader: other skeletons placed on Kinect's, and a checked `Motion`."""

import re
from collections.abc import Mapping
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from python_backend.body.skeleton import (
    INDEX,
    INFERRED,
    JOINT_COUNT,
    JOINT_NAMES,
    NOT_TRACKED,
    PARENT,
    STANDARD_LENGTH,
    TRACKED,
    Joint,
)
from python_backend.core.errors import FormatError
from python_backend.core.motion import Floats, Motion
from python_backend.core.samples import Plane

LEVEL_FLOOR: Plane = (0.0, 1.0, 0.0, 0.0)
KINECT_HZ = 30.0
SIDES = ("Left", "Right")

Recipes = Mapping[str, tuple[str, ...]]
"""For each Kinect joint, ways to place it, best first. A way is the mean of the points it lists,
or their weighted sum when written as `0.7*a 0.3*b`. `{s}` stands for l or r, `{side}` for left or
right, and `{Side}` in the joint's name for Left or Right."""


def plain(name: str) -> str:
    """Return a name in lower case, with only its letters and digits."""
    return re.sub(r"[^a-z0-9]", "", name.lower())


PLAIN_INDEX = {plain(name): index for index, name in enumerate(JOINT_NAMES)}


def place(points: Mapping[str, Floats], recipes: Recipes, frames: int) -> Floats:
    """Return Kinect's joints from named (frames, 3) points, and NaN where no recipe applies."""
    positions = np.full((frames, JOINT_COUNT, 3), np.nan)
    for joint, ways in recipes.items():
        for side in SIDES if "{" in joint else ("",):
            for way in ways:
                words = way.format(s=side[:1].lower(), side=side.lower()).split()
                terms = [word.rpartition("*") for word in words]
                if all(name in points for _, _, name in terms):
                    positions[:, INDEX[joint.format(Side=side)]] = sum(
                        float(weight or 1 / len(terms)) * points[name] for weight, _, name in terms
                    )
                    break
    return positions


def complete_spine(positions: Floats) -> NDArray[np.uint8]:
    """Fill in the spine joints that lie between known ones, and return every joint's state."""
    states = np.where(np.isfinite(positions).all(axis=2), TRACKED, NOT_TRACKED).astype(np.uint8)

    def share(near: Joint, far: Joint) -> float:
        return STANDARD_LENGTH[near] / (STANDARD_LENGTH[near] + STANDARD_LENGTH[far])

    for joint, start, end, part in (
        (Joint.SpineBase, Joint.HipLeft, Joint.HipRight, 0.5),
        (Joint.SpineShoulder, Joint.ShoulderLeft, Joint.ShoulderRight, 0.5),
        (
            Joint.SpineMid,
            Joint.SpineBase,
            Joint.SpineShoulder,
            share(Joint.SpineMid, Joint.SpineShoulder),
        ),
        (Joint.Neck, Joint.SpineShoulder, Joint.Head, share(Joint.Neck, Joint.Head)),
    ):
        between = (1 - part) * positions[:, start] + part * positions[:, end]
        fill = (states[:, joint] == NOT_TRACKED) & np.isfinite(between).all(axis=1)
        positions[fill, joint], states[fill, joint] = between[fill], INFERRED
    return states


def steady_times(frames: int, rate_hz: float) -> Floats:
    """Return the times of frames that came at a fixed rate."""
    return np.arange(frames, dtype=float) / rate_hz


def finish(
    path: Path,
    times: Floats,
    positions: Floats,
    states: Floats | NDArray[np.uint8] | None = None,
    orientations: Floats | None = None,
    floor: Plane | None = None,
) -> Motion:
    """Return a `Motion` that keeps its promises. Takes the arrays over; a NaN state is unstated."""
    _check_times(path, times)
    positions = np.ascontiguousarray(positions)
    x, y, z = np.moveaxis(positions, 2, 0)
    zero = (x == 0) & (y == 0) & (z == 0)
    absent = ~(np.isfinite(x) & np.isfinite(y) & np.isfinite(z))
    # Trackers write zeros for what they did not see, but one joint may be the origin itself.
    origin = np.zeros_like(zero)
    if zero.any():
        origin = zero & (zero.sum(axis=1) == 1)[:, None]
        origin &= _may_be_origin(positions, zero | absent)
    absent |= zero & ~origin
    positions[absent] = np.nan
    known = np.full(absent.shape, TRACKED, np.uint8)
    if states is not None:
        stated = ~np.isnan(states)
        wrong = stated & (states != NOT_TRACKED) & (states != INFERRED) & (states != TRACKED)
        if wrong.any():
            frame, joint = np.argwhere(wrong)[0]
            raise FormatError(
                f"{path}, frame {frame + 1}: {JOINT_NAMES[joint]} has the state "
                f"{states[frame, joint]:g}. Use 0 (not tracked), 1 (inferred) or 2 (tracked)."
            )
        np.copyto(known, states, casting="unsafe", where=stated)
    known[absent] = NOT_TRACKED
    return Motion(np.array(times), positions, known, _unit_quaternions(orientations), floor)


def _may_be_origin(positions: Floats, unknown: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Say, for each joint in each frame, whether the origin is as near its parent as it is."""
    neighbour = [Joint.SpineMid, *PARENT[1:]]
    reach = np.linalg.norm(positions, axis=2)[:, neighbour]
    near: NDArray[np.bool_] = reach < 1.6 * np.array(STANDARD_LENGTH) + 0.05
    near[:, Joint.SpineBase] = ~(reach[:, Joint.SpineBase] > 0.6)
    return near & ~unknown.all(axis=1, keepdims=True)


def _check_times(path: Path, times: Floats) -> None:
    if not len(times):
        raise FormatError(f"{path} has no frames. Check that it was saved whole.")
    if not np.isfinite(times).all():
        frame = np.argmin(np.isfinite(times)) + 1
        raise FormatError(f"{path}: frame {frame} has no time. Give it one, or delete it.")
    falls = np.flatnonzero(np.diff(times) < 0)
    if len(falls):
        at = falls[0]
        raise FormatError(
            f"{path}: time goes back from {times[at]:g} to {times[at + 1]:g} s at frame {at + 2}. "
            "Sort the frames by time, or split the file there."
        )


def _unit_quaternions(orientations: Floats | None) -> Floats | None:
    if orientations is None:
        return None
    length = np.sqrt(np.einsum("fjk,fjk->fj", orientations, orientations))
    known = np.isfinite(length) & (length > 1e-6)
    return orientations / np.where(known, length, np.nan)[..., None] if known.any() else None
