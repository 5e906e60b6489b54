"""Writing BVH: Unity's Humanoid bones with fixed lengths, in centimetres, at a steady rate."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from python_backend.body.humanoid import BONE, BONE_NAMES, BONE_PARENT, bone_offsets
from python_backend.body.proportions import Proportions
from python_backend.body.skeleton import INDEX, OUTWARD, PARENT, STANDARD_OFFSET, Joint, Pose
from python_backend.body.solver import Solver
from python_backend.core.errors import FormatError
from python_backend.core.motion import Floats, Motion
from python_backend.formats.motion.joints import SIDES, complete_spine, usual_rate_hz
from python_backend.formats.motion.untracked import label_of
from python_backend.formats.tables import format_rows
from python_backend.formats.text import writing

MAX_FRAMES = 5_000_000
# The bones written, each with the joint that must have been seen for it to be there. One finger
# stands for the four, as in the sensed skeleton.
_TRUNK = {
    "Hips": "SpineBase",
    "Spine": "SpineBase",
    "Chest": "SpineMid",
    "UpperChest": "SpineShoulder",
    "Neck": "Neck",
    "Head": "Head",
}
_SIDE = {
    "UpperLeg": "Hip",
    "LowerLeg": "Knee",
    "Foot": "Ankle",
    "Toes": "Foot",
    "Shoulder": "Shoulder",
    "UpperArm": "Shoulder",
    "LowerArm": "Elbow",
    "Hand": "Wrist",
    "MiddleProximal": "Hand",
    "ThumbProximal": "Thumb",
}
_NEEDS = {BONE[bone]: INDEX[joint] for bone, joint in _TRUNK.items()} | {
    BONE[side + bone]: INDEX[joint + side] for bone, joint in _SIDE.items() for side in SIDES
}
_TIPS = {
    BONE[side + bone]: INDEX[joint + side]
    for bone, joint in (("MiddleProximal", "HandTip"), ("ThumbProximal", "Thumb"))
    for side in SIDES
}
_CROWN, _TOE_TIP = (0.0, 0.1, 0.0), (0.0, 0.0, -0.05)
_ENDS = {BONE["Head"]: _CROWN} | {BONE[side + "Toes"]: _TOE_TIP for side in SIDES}


def write(path: Path, motion: Motion) -> None:
    """Write the joints that were ever seen. BVH has no gaps, so those are bridged."""
    positions = motion.positions.copy()
    complete_spine(positions)
    known = np.asarray(np.isfinite(positions).all(axis=2))
    seen = np.asarray(known.any(axis=0))
    if not seen[Joint.SpineBase]:
        raise FormatError(
            f"Cannot write {path}: BVH needs the hips, which were never seen. Write .trc or .csv."
        )
    rate_hz = usual_rate_hz(motion.times)
    frames = round((motion.times[-1] - motion.times[0]) * rate_hz) + 1
    if frames > MAX_FRAMES:
        raise FormatError(
            f"Cannot write {path}: it would take over {MAX_FRAMES:,} frames. Check its times."
        )
    times = motion.times[0] + np.arange(frames) / rate_hz
    person = _measure(positions, known)
    poses = _resample(motion.times, positions, known, times)
    for joint in reversed(OUTWARD):
        seen[PARENT[joint]] |= seen[joint]
    bones = [bone for bone in sorted(_NEEDS) if seen[_NEEDS[bone]]]
    order: list[int] = []
    lines = ["HIERARCHY", *_hierarchy(0, bones, seen, person.offsets, order)]
    if label := label_of(motion):  # BVH has no comments, so it is the name of an idle last bone.
        idle = f"JOINT {label}|{{|OFFSET 0 0 0|CHANNELS 3 Zrotation Xrotation Yrotation"
        lines[-1:-1] = ["\t" + line for line in f"{idle}|End Site|{{|OFFSET 0 1 0|}}|}}".split("|")]
    lines += ["MOTION", f"Frames: {frames}", f"Frame Time: {1 / rate_hz:.9f}", ""]
    with writing(path) as file:
        file.write("\n".join(lines).encode())
        for rows in _channels(times, poses, person, order):
            file.writelines(format_rows(np.pad(rows, ((0, 0), (0, 3 * bool(label)))), 4, " "))


def _poses(positions: Floats) -> Iterator[Pose]:
    return (list(map(tuple, pose.tolist())) for pose in positions)


def _measure(positions: Floats, known: NDArray[np.bool_]) -> Proportions:
    """Learn the bone lengths from frames all over the recording, the most complete first."""
    person = Proportions()
    scattered = np.argsort(np.arange(len(positions)) * 0.618034 % 1)
    chosen = scattered[np.argsort(-known[scattered].sum(axis=1), kind="stable")]
    chosen = np.concatenate([chosen[:200], scattered[:400], known.argmax(axis=0)])
    for second, (frame, pose) in enumerate(zip(chosen, _poses(positions[chosen]))):
        person.watch(second, pose, set(np.flatnonzero(known[frame]).tolist()))
    return person


def _resample(times: Floats, positions: Floats, known: NDArray[np.bool_], at: Floats) -> Floats:
    """Return whole poses. A joint in a gap moves with its parent, as does one never seen."""

    def bridged(track: Floats, present: NDArray[np.bool_]) -> Floats:
        return np.stack([np.interp(at, times[present], x) for x in track[present].T], axis=1)

    poses = np.empty((len(at), *positions.shape[1:]))
    poses[:, 0] = bridged(positions[:, 0], known[:, 0])
    for joint in OUTWARD:
        poses[:, joint] = poses[:, PARENT[joint]] + STANDARD_OFFSET[joint]
        anchor = PARENT[joint]
        while anchor and not (known[:, joint] & known[:, anchor]).any():
            anchor = PARENT[anchor]
        if (both := known[:, joint] & known[:, anchor]).any():
            offset = positions[:, joint] - positions[:, anchor]
            poses[:, joint] = poses[:, anchor] + bridged(offset, both)
    return poses


def _hierarchy(
    bone: int, bones: list[int], seen: NDArray[np.bool_], joint_offsets: Pose, order: list[int]
) -> Iterator[str]:
    """Yield the lines for a bone and those below it, and note the order of their channels."""

    def offset(vector: tuple[float, ...]) -> str:
        return "OFFSET " + " ".join(f"{100 * value + 0.0:.4f}" for value in vector)

    order.append(bone)
    yield f"{'JOINT' if bone else 'ROOT'} {BONE_NAMES[bone]}"
    yield "{"
    yield "\t" + offset(bone_offsets(joint_offsets)[bone])
    moves = "3" if bone else "6 Xposition Yposition Zposition"
    yield f"\tCHANNELS {moves} Zrotation Xrotation Yrotation"
    children = [child for child in bones if BONE_PARENT[child] == bone]
    for child in children:
        yield from ("\t" + line for line in _hierarchy(child, bones, seen, joint_offsets, order))
    if not children:
        end = _ENDS.get(bone, (0.0, 0.0, 0.0))
        if bone in _TIPS and seen[_TIPS[bone]]:
            end = joint_offsets[_TIPS[bone]]
        yield from ("\tEnd Site", "\t{", "\t\t" + offset(end), "\t}")
    yield "}"


def _channels(
    times: Floats, poses: Floats, person: Proportions, order: list[int]
) -> Iterator[Floats]:
    solver, last = Solver(), np.zeros((1, 3 * len(order)))
    for start in range(0, len(times), 1024):
        part = slice(start, start + 1024)
        rigid = _relaxed(poses[part], person)
        solved = (
            solver.solve(time, person.fit(pose))
            for time, pose in zip(times[part].tolist(), _poses(rigid))
        )
        angles = _zxy_degrees(np.array([[turns[bone] for bone in order] for turns in solved]))
        # Animation tools interpolate each channel, so none may jump by a whole turn.
        angles = np.unwrap(np.vstack([last, angles.reshape(len(rigid), -1)]), period=360, axis=0)
        last = angles[-1:]
        yield np.hstack([rigid[:, 0] * 100, angles[1:]])


def _relaxed(poses: Floats, person: Proportions) -> Floats:
    """Share each bone's error of length between both of its ends, so that no joint gets it all."""
    joints = np.moveaxis(poses, 0, 2).copy()
    links = [(joint, PARENT[joint], person.lengths[joint]) for joint in OUTWARD]
    links.append((Joint.HipLeft, Joint.HipRight, 2 * person.hip[0]))
    for a, b, length in links * 8:
        bone = joints[a] - joints[b]
        excess = bone * (0.5 - 0.5 * length / np.maximum(np.sqrt((bone * bone).sum(axis=0)), 1e-6))
        joints[a] -= excess
        joints[b] += excess
    return np.moveaxis(joints, 2, 0)


def _zxy_degrees(quaternions: Floats) -> Floats:
    """Return z, x and y of Rz Rx Ry, by half sums and differences that hold at gimbal lock."""
    x, y, z, w = np.moveaxis(quaternions, -1, 0)
    total, difference = np.arctan2(z + y, w + x), np.arctan2(z - y, w - x)
    pitch = 2 * np.arctan2(np.hypot(w + x, z + y), np.hypot(w - x, z - y)) - np.pi / 2
    return np.asarray(np.degrees(np.stack([total + difference, pitch, total - difference], -1)))
