"""Made-up motion, and physical checks that hold for any person."""

import numpy as np

from python_backend.body.skeleton import T_POSE, TRACKED, Joint
from python_backend.core.motion import Motion


def waving(frames=20):
    """The standard adult, stepping sideways while the left forearm bends forwards."""
    times = np.arange(frames) / 30
    positions = np.tile(T_POSE, (frames, 1, 1))
    hand = [Joint.WristLeft, Joint.HandLeft, Joint.HandTipLeft, Joint.ThumbLeft]
    for pose, angle in zip(positions, np.linspace(0, 1.2, frames)):
        turn = np.array(
            [[np.cos(angle), 0, np.sin(angle)], [0, 1, 0], [-np.sin(angle), 0, np.cos(angle)]]
        )
        pose[hand] = pose[Joint.ElbowLeft] + (pose[hand] - pose[Joint.ElbowLeft]) @ turn
    positions[..., 0] += 0.2 + 0.3 * times[:, None]
    return Motion(times, positions, np.full((frames, 25), TRACKED, np.uint8))


def moved(motion, positions):
    """The same motion with other positions, of which those that are NaN are not tracked."""
    states = np.where(np.isfinite(positions).all(axis=2), motion.states, 0).astype(np.uint8)
    return Motion(motion.times, positions, states)


def only(motion, joints):
    positions = np.full_like(motion.positions, np.nan)
    positions[:, joints] = motion.positions[:, joints]
    return moved(motion, positions)


def z_up(positions):
    return positions[..., [0, 2, 1]] * [1, -1, 1]


def assert_is_a_person(motion):
    """Metres, y up and not mirrored: toes point the way that up and right say is forwards."""
    joints = np.moveaxis(motion.positions, 1, 0)
    shank = joints[Joint.KneeLeft] - joints[Joint.AnkleLeft]
    trunk = joints[Joint.SpineShoulder] - joints[Joint.SpineBase]
    upward = trunk if np.isfinite(trunk).any() else shank
    forward = np.cross(shank, joints[Joint.HipRight] - joints[Joint.HipLeft])
    forward /= np.linalg.norm(forward, axis=1, keepdims=True)
    toes = joints[Joint.FootLeft] - joints[Joint.AnkleLeft]
    thigh = np.linalg.norm(joints[Joint.KneeRight] - joints[Joint.HipRight], axis=1)
    assert np.nanmedian((toes * forward).sum(axis=1)) > 0.03
    assert 0.24 < np.nanmedian(thigh) < 0.5
    assert np.nanmedian(upward[:, 1] / np.linalg.norm(upward, axis=1)) > 0.7
