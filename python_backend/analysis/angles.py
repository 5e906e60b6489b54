"""Euler angles in joint coordinate systems."""

import warnings

import numpy as np
from scipy.spatial.transform import Rotation

from python_backend.body.humanoid import BONE
from python_backend.body.limbs import CHAINS, Chain
from python_backend.body.posture import BASE
from python_backend.body.skeleton import PARENT, T_POSE, TWIN
from python_backend.body.solver import Solver
from python_backend.core.motion import Floats, Motion, as_pose

# A joint, the bones whose rotations add up to it, the sign that makes flexion positive, and how
# many joints down its chain must be measured for it to be known.
_JOINTS = {
    "arm": (
        ("shoulder", ("Shoulder", "UpperArm"), 1.0, 1),
        ("elbow", ("LowerArm",), 1.0, 2),
        ("wrist", ("Hand",), 1.0, 3),
    ),
    "leg": (
        ("hip", ("UpperLeg",), 1.0, 1),
        ("knee", ("LowerLeg",), -1.0, 2),
        ("ankle", ("Foot",), 1.0, 3),
    ),
}


def joint_angles(motion: Motion) -> dict[str, Floats]:
    """Return flexion, adduction and inward rotation in radians, as (frames, 3), for each joint.

    Keys are such as "left_knee". Zero is standing with the arms at the sides and palms inwards,
    and both sides have the same signs. The turns come in that order, each about the axis that
    the last one moved. Where a joint was not measured its angles are NaN.
    """
    seen = motion.observed
    # Stand-ins for unseen joints keep the solver going. No angle that rests on one is returned.
    root = np.nan_to_num(motion.positions[:, BASE, None])
    poses = np.where(seen[..., None], motion.positions, root + np.subtract(T_POSE, T_POSE[BASE]))
    solver = Solver()
    rotations = np.array(
        [solver.solve(t, as_pose(p)) for t, p in zip(motion.times.tolist(), poses)]
    )
    angles = {}
    for chain in CHAINS.values():
        for name, bones, sign, depth in _JOINTS[chain.kind]:
            turn = Rotation.identity(len(motion))
            for bone in bones:
                turn = turn * Rotation.from_quat(rotations[:, BONE[chain.side.title() + bone]])
            values = _euler(turn, chain, hangs_from_trunk=depth == 1) * (sign, 1.0, 1.0)
            needed = [BASE, PARENT[chain.root], chain.root, TWIN[chain.root], *chain.joints[:depth]]
            values[~seen[:, needed].all(axis=1)] = np.nan
            angles[f"{chain.side}_{name}"] = values
    return angles


def _euler(turn: Rotation, chain: Chain, hangs_from_trunk: bool) -> Floats:
    outward = 1.0 if chain.side == "right" else -1.0
    if chain.kind == "arm":
        lowered = Rotation.from_euler("z", -outward * np.pi / 2)  # From the T-pose to the side.
        turn = (turn if hangs_from_trunk else lowered * turn) * lowered.inv()
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Gimbal lock")  # An arm straight out to the side.
        angles: Floats = turn.as_euler("XZY") * (1.0, -outward, outward)
    return angles
