"""Made-up motion, and ways to damage any motion as trackers do."""

from dataclasses import replace

import numpy as np
from scipy.spatial.transform import Rotation

from python_backend.body.posture import SEATED, STANDING
from python_backend.body.skeleton import OUTWARD, PARENT, STANDARD_LENGTH, TWIN, Joint
from python_backend.core.motion import Motion
from python_backend.core.patient import Patient
from python_backend.core.scene import PhantomStyle
from python_backend.formats.recording import VisitHeader
from python_backend.session.step import Step

LEFT_ARM = Patient(("left_arm",))
MIRROR = PhantomStyle({"mirror": 1.0})


def posed(times, seated=False, noise=0.0, seed=0, **turns):
    """A body at rest, 2.5 m from a camera, with named bones turned by rotation vectors."""
    rest = SEATED if seated else STANDING
    absolute = {0: Rotation.identity(len(times))}
    points = np.zeros((len(times), 25, 3))
    points[:, 0] = (0.1, -0.4 if seated else -0.05, 2.5)
    for joint in OUTWARD:
        turn = np.broadcast_to(turns.get(Joint(joint).name, (0.0, 0.0, 0.0)), (len(times), 3))
        absolute[joint] = absolute[PARENT[joint]] * Rotation.from_rotvec(np.array(turn, float))
        bone = absolute[joint].apply(np.multiply(rest[joint], STANDARD_LENGTH[joint]))
        points[:, joint] = points[:, PARENT[joint]] + bone
    points += np.random.default_rng(seed).normal(0, noise, points.shape)
    return Motion(np.array(times, float), points, np.full((len(times), 25), 2, np.uint8))


def exercising(seconds=8.0, rate=30.0, seated=False, noise=0.001):
    """Each arm and leg doing something different."""
    t = np.arange(0, seconds, 1 / rate)

    def wave(hz, axis):
        return np.outer(0.5 - 0.5 * np.cos(2 * np.pi * hz * t), axis)

    return posed(
        t,
        seated,
        noise,
        ElbowRight=wave(0.35, (1.5, 0, 0.5)),
        WristRight=wave(0.5, (0.8, 0, 0)),
        ElbowLeft=wave(0.25, (0.6, 0, -0.9)),
        KneeRight=wave(0.3, (0.5, 0, 0)),
        AnkleRight=wave(0.3, (-0.7, 0, 0)),
        SpineMid=wave(0.2, (-0.1, 0.2, 0)),
    )


def cut(motion, rows):
    return replace(
        motion,
        times=motion.times[rows],
        positions=motion.positions[rows],
        states=motion.states[rows],
        orientations=None,
    )


def edited(motion):
    return replace(motion, positions=motion.positions.copy(), states=motion.states.copy())


def moved(motion, turn_degrees=0.0, shift=(0, 0, 0), size=1.0, tilt_degrees=0.0):
    turn = Rotation.from_euler("yx", (turn_degrees, tilt_degrees), degrees=True)
    points = (motion.positions * size) @ turn.as_matrix().T + shift
    return replace(motion, positions=points, floor=None)


def swap_sides(motion, rows, joints=range(25)):
    damaged = edited(motion)
    for joint in joints:
        damaged.positions[rows, joint] = motion.positions[rows, TWIN[joint]]
    return damaged


def turn_round(motion, rows, signs=(-1, 1, -1)):
    damaged = edited(motion)
    root = motion.positions[rows, :1]
    damaged.positions[rows] = root + (motion.positions[rows] - root) * signs
    return damaged


def new_step(patient=LEFT_ARM, style=MIRROR, live=False):
    step = Step(VisitHeader(patient, "test", live, seed=1))
    step.puppet.phantom.restyle(style)
    return step


def stream(samples, patient=LEFT_ARM, style=MIRROR, until_s=0.0):
    """Every frame that a visit on these samples, or this motion, would send."""
    samples = samples.samples(0.0) if isinstance(samples, Motion) else samples
    step, frames = new_step(patient, style), []
    for sample in samples:
        while step.due_s < sample.captured_s - 1e-6:
            frames.append(step.advance(step.due_s, []).frame)
        frames.append(step.advance(sample.captured_s, [sample]).frame)
    while step.due_s < until_s:
        frames.append(step.advance(step.due_s, []).frame)
    return [frame for frame in frames if frame]


def poses_of(frames):
    return np.array([frame.pose() for frame in frames])


def distances(a, b):
    return np.linalg.norm(np.subtract(a, b), axis=-1)
