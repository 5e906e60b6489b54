"""A left arm rises in a file, and so does the left arm of each rig in Unity's axes."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from python_backend.body.skeleton import INDEX
from python_backend.formats.motion import read_motion, write_motion
from tests.bodies import cut, posed
from tests.unity.playing import backend
from tests.visits import write_script

MIXAMO = {"UpperArm": "Arm", "LowerArm": "ForeArm", "UpperLeg": "UpLeg", "LowerLeg": "Leg"}


def rig(rename, droop_degrees, facing_degrees, size, seed):
    """A rig in Unity's axes with no upper chest and bones turned every way, as `Game` takes it."""
    down = np.radians(droop_degrees)
    bones = [("Model", 0, (0, 0, 0)), ("Hips", 0, (0, 1, 0)), ("Spine", 1, (0, 1.1, 0))]
    bones.append(("Head", 2, (0, 1.6, 0)))
    for side, out in (("Left", -1), ("Right", 1)):
        shoulder, arm = (
            np.array((0.2 * out, 1.45, 0)),
            np.array((out * np.cos(down), -np.sin(down), 0)),
        )
        elbow = shoulder + 0.3 * arm
        chains = {
            2: {
                "UpperArm": shoulder,
                "LowerArm": elbow,
                "Hand": elbow + 0.25 * arm + (0, 0, 0.1 * down),
            },
            1: {
                "UpperLeg": (0.1 * out, 0.92, 0),
                "LowerLeg": (0.13 * out, 0.5, 0),
                "Foot": (0.16 * out, 0.08, 0),
            },
        }
        for parent, chain in chains.items():
            for name, position in chain.items():
                bones.append((rename(side, name), parent, position))
                parent = len(bones) - 1
    facing = Rotation.from_euler("y", facing_degrees, degrees=True)
    turns = Rotation.random(len(bones), np.random.default_rng(seed)).as_quat()
    return [
        [
            rename("", name) if row < 4 else name,
            parent,
            (size * facing.apply(position)).tolist(),
            turn.tolist(),
        ]
        for row, ((name, parent, position), turn) in enumerate(zip(bones, turns))
    ]


RIGS = [
    (rig(lambda side, name: f"rig.{side}{name}", 0, 0, 1.1, 1), "rig.{}{}", {}),
    (
        rig(lambda side, name: f"mixamorig:{side}{MIXAMO.get(name, name)}", 50, 180, 0.8, 2),
        "mixamorig:{}{}",
        MIXAMO,
    ),
]


def joints(pose):
    return {name: pose[joint] for name, joint in INDEX.items()}


def in_trunk(points, left_handed):
    """The wrists from their shoulders, as the person's own right, up and forward."""
    right = points["ShoulderRight"] - points["ShoulderLeft"]
    right /= np.linalg.norm(right)
    up = points["ShoulderRight"] + points["ShoulderLeft"] - points["HipRight"] - points["HipLeft"]
    up -= right * (up @ right)
    up /= np.linalg.norm(up)
    axes = np.array([right, up, np.cross(right, up) if left_handed else np.cross(up, right)])
    return [
        axes @ (points[f"Wrist{side}"] - points[f"Shoulder{side}"]) for side in ("Left", "Right")
    ]


def on_rig(state, rows, pattern, names):
    """Each wrist is found from the bones' rotations and lengths, as the skin on them would be."""
    rest, points = {row[0]: row for row in rows}, {}
    for side in ("Left", "Right"):
        hip, *arm = (
            pattern.format(side, names.get(bone, bone))
            for bone in ("UpperLeg", "UpperArm", "LowerArm", "Hand")
        )
        now = {name: np.array(state.seen[f"PatientAvatar/{name}"]) for name in (hip, *arm)}
        wrist = now[arm[0]][:3].copy()
        for bone, child in pairwise(arm):
            own = (
                Rotation.from_quat(rest[bone][3])
                .inv()
                .apply(np.subtract(rest[child][2], rest[bone][2]))
            )
            length = np.linalg.norm(now[child][:3] - now[bone][:3])
            wrist += Rotation.from_quat(now[bone][3:]).apply(own) * length / np.linalg.norm(own)
        assert np.linalg.norm(wrist - now[arm[2]][:3]) < 0.001
        points |= {
            f"Hip{side}": now[hip][:3],
            f"Shoulder{side}": now[arm[0]][:3],
            f"Wrist{side}": wrist,
        }
    return points


def check(motion, play, port, folder):
    """Play the motion, hold its last pose, and compare each rig with the file."""
    rate, rows = 1 / (motion.times[1] - motion.times[0]), len(motion)
    held = cut(motion, np.minimum(np.arange(rows + int(30 * rate)), rows - 1))
    write_motion(folder / "rise.csv", replace(held, times=np.arange(len(held)) / rate))
    left, right = in_trunk(joints(motion.positions[-1]), False)
    assert left[1] > right[1] + 0.3

    script = f"session.rest({rows / rate + 1.5})\nsession.say('held')\nsession.rest(60)"
    game = play(built=True)
    with backend(
        port, write_script(folder, script), folder / "rise.csv", "--missing", "right_foot"
    ):
        own = game.until(lambda state: state.text == "held").seen
        assert own["patient/LeftHand"][1] > own["patient/RightHand"][1] + 0.3
        for bones, pattern, names in RIGS:
            game.order(character=bones)
            points = on_rig(game.order(), bones, pattern, names)
            errors = np.linalg.norm(np.subtract(in_trunk(points, True), (left, right)), axis=1)
            print("Wrist errors in metres:", errors)
            assert errors == pytest.approx((0, 0), abs=0.01)
            assert points["WristLeft"] == pytest.approx(own["patient/LeftHand"][:3], abs=0.005)


def test_a_made_up_left_arm_lifts_each_rigs_own_left_arm(play, port, tmp_path):
    times = np.arange(30) / 30
    rising = posed(times, ElbowLeft=np.outer(times, (1.9, 0, -0.6)), WristLeft=(0.5, 0, 0))
    check(rising, play, port, tmp_path)


def test_a_cmu_left_arm_lifts_each_rigs_own_left_arm(play, port, tmp_path, data):
    motion = read_motion(data / "motion" / "cmu" / "05_02.amc.xz")
    wrists = np.array([in_trunk(joints(pose), False) for pose in motion.positions])
    top = int(np.argmax(wrists[:, 0, 1] - wrists[:, 1, 1]))
    assert wrists[top, 0, 1] > wrists[top - 180, 0, 1] + 0.3
    check(cut(motion, slice(top - 180, top + 1, 4)), play, port, tmp_path)
