"""A simulated headset, worn by whoever is in a recording."""

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.spatial.transform import Rotation

from python_backend.body.posture import chest_axes, heading
from python_backend.body.skeleton import Joint
from python_backend.core.patient import Patient
from python_backend.core.poses import Device, Poses
from python_backend.sensors.fusion.alignment import Alignment
from python_backend.sensors.fusion.room import Room
from python_backend.sensors.fusion.tracker import Fusion

KINECT_DELAY_S = 0.12


def device(position, rotation=None, **more):
    turn = Rotation.identity() if rotation is None else rotation
    return Device(True, tuple(map(float, position)), tuple(turn.as_quat().tolist()), **more)


WORN = Poses(True, device((0, 1.6, 0)))


def heads_of(motion, seconds=40.0):
    """Times, and the levelled head joint and chest's right, played to and fro for `seconds`."""
    fusion, rows, room = Fusion(Patient()), [], None
    for sample in motion.samples(0.0):
        if body := fusion.update(sample):
            room = room or Room(body)
            pose = room.place(body.sensed, body)
            rows.append((sample.captured_s, *pose[Joint.Head], *chest_axes(pose)[0]))
    times, *columns = np.array(rows).T
    grid, span_s = np.arange(0, seconds, 1 / 30), times[-1] - times[0]
    folded = times[0] + span_s - np.abs(grid % (2 * span_s) - span_s)
    table = np.stack([np.interp(folded, times, column) for column in columns], axis=1)
    return grid, table[:, :3], table[:, 3:]


def align(times, heads, rights, seed=0, askance_degrees=10.0, knock_s=np.inf, delay_s=0.12):
    """Align a camera that saw this to a headset in a random room. Yield its errors as it goes.

    The headset follows the head's smoothed path, earlier by the delay, 12 cm from the joint. The
    wearer glances about, and on average looks `askance_degrees` to one side. The camera's own
    noise is joined by a slow wander of 5 mm. At `knock_s` it is turned by 6 degrees and shifted.
    """
    random = np.random.default_rng(seed)
    room, origin = Rotation.from_rotvec((0, random.uniform(-3, 3), 0)), random.uniform(-1, 1, 3)

    def drifting(size, sigma, shape):
        noise = gaussian_filter1d(random.normal(size=shape), sigma, axis=0)
        return size * noise / noise.std(axis=0)

    yaw, pitch = drifting(np.radians((15, 10)), 20, (len(times), 2)).T
    yaw += gaussian_filter1d(np.unwrap([heading(right) for right in rights]), 6)
    gaze = room * Rotation.from_euler("YX", np.c_[yaw + np.radians(askance_degrees), pitch - 0.2])
    joints = room.apply(gaussian_filter1d(heads, 2, axis=0)) + origin
    eyes = joints + gaze.apply((0.0, 0.03, -0.12))
    seen = heads + drifting(0.005, 15, heads.shape)
    knock, camera = Rotation.from_rotvec((0, np.radians(6), 0)), np.array((0, 0, -2.5))
    alignment, late = Alignment(KINECT_DELAY_S), round(delay_s * 30)
    for row in range(len(times) - late):
        time_s = times[row] + delay_s
        alignment.hear(times[row + late], device(eyes[row + late], gaze[row + late]))
        hand = heads[row] + 0.6 * np.cross((0, 1, 0), rights[row]) - (0, 0.3, 0)
        points, right, turned = np.array([seen[row], hand]), rights[row], 0.0
        if time_s >= knock_s:
            points = knock.apply(points - camera) + camera + (0.05, 0, 0.05)
            right, turned = knock.apply(right), knock.as_rotvec()[1]
        alignment.watch(time_s, tuple(points[0]), tuple(right))
        if alignment.ready:
            turn = Rotation.from_rotvec((0, alignment.turn + turned, 0)) * room.inv()
            miss = alignment.place([tuple(points[1])])[0] - (room.apply(hand) + origin)
            yield time_s, np.degrees(turn.magnitude()), np.linalg.norm(miss), alignment.moved
