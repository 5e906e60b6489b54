import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from python_backend.body.humanoid import BONE, BONE_COUNT, BONE_PARENT, bone_offsets, joints_of
from python_backend.body.proportions import Proportions
from python_backend.body.quaternions import IDENTITY, multiply, rotate
from python_backend.body.skeleton import T_POSE, Joint
from python_backend.body.solver import Solver
from python_backend.core.motion import as_pose
from python_backend.core.patient import Patient
from python_backend.core.scene import PhantomStyle
from python_backend.formats.motion import read_motion
from tests.bodies import MIRROR, distances, exercising, new_step, posed


def test_the_humanoid_has_unitys_55_bones_each_after_its_parent():
    assert BONE_COUNT == 55
    assert all(parent < bone for bone, parent in enumerate(BONE_PARENT))


def test_the_t_pose_is_the_identity():
    assert np.allclose(Solver().solve(0.0, list(T_POSE)), IDENTITY)


@given(st.integers(0, 10**6))
def test_forward_kinematics_give_back_any_pose(seed):
    proportions = Proportions()
    pose = proportions.fit(as_pose(T_POSE + np.random.default_rng(seed).normal(0, 0.2, (25, 3))))
    rotations = Solver().solve(0.0, pose)
    assert np.allclose(np.linalg.norm(rotations, axis=1), 1.0)
    assert np.allclose(joints_of(pose[0], rotations, bone_offsets(proportions.offsets)), pose)


def test_a_bent_elbow_is_a_hinge_and_not_a_twist():
    motion = posed([0.0], ElbowRight=(0.4, 0.8, 0.3), WristRight=(1.2, 0, 0))
    rotations = Solver().solve(0.0, as_pose(motion.positions[0]))
    _, y, z = rotate(rotations[BONE["RightLowerArm"]], (1.0, 0.0, 0.0))
    assert abs(y) < 0.01  # In the T-pose's axes an elbow bends straight forwards.
    assert z < -0.9


def test_a_hanging_arm_has_its_palm_to_the_thigh():
    rotations = Solver().solve(0.0, as_pose(posed([0.0]).positions[0]))
    hand = IDENTITY
    for bone in ("Shoulder", "UpperArm", "LowerArm", "Hand"):
        hand = multiply(hand, rotations[BONE["Right" + bone]])
    assert rotate(hand, (0.0, -1.0, 0.0))[0] < -0.9


def streamed_error_and_twist(motion, patient, style=MIRROR):
    """The worst joint that a client would misplace, and the fastest twist of a long bone."""
    step, errors, rotations = new_step(patient, style), [], []
    for sample in motion.samples():
        if (frame := step.advance(sample.captured_s, [sample]).frame) and frame.fresh:
            rotations.append(frame.quaternions())
            joints = joints_of(frame.root, rotations[-1], step.stage.scene.offsets)
            errors.append(distances(joints, frame.pose()).max())
    arms = np.array(rotations)[:, [BONE[s + b] for s in ("Left", "Right") for b in ARM_BONES]]
    # The x part of the turn from one frame to the next is the twist about the bone.
    a, b = arms[:-1].T, arms[1:].T
    twist = a[3] * b[0] - a[0] * b[3] - a[1] * b[2] + a[2] * b[1]
    return max(errors), np.degrees(2 * np.arcsin(np.abs(twist).max()))


ARM_BONES = ("UpperArm", "LowerArm", "Hand")


def test_a_telescoped_phantom_keeps_its_rotations_and_offsets_in_step():
    style = PhantomStyle({"mirror": 1.0}, gain=1.4, length=0.5)
    error_m, _ = streamed_error_and_twist(exercising(3), Patient(("left_arm",)), style)
    assert error_m < 0.01


def test_an_arm_circling_overhead_never_flips():
    t = np.arange(0, 6, 1 / 30)
    lift = np.outer(1.5 - 1.5 * np.cos(t * 2), (1, 0, 0))
    lift[:, [0, 2]] = lift[:, :1] * np.c_[np.abs(np.cos(t / 2)), np.abs(np.sin(t / 2))]
    motion = posed(t, noise=0.004, ElbowRight=lift)
    assert motion.positions[:, Joint.WristRight, 1].max() > motion.positions[0, Joint.Head, 1]
    assert streamed_error_and_twist(motion, Patient(("left_arm",)))[1] < 30


@pytest.mark.parametrize(
    "name",
    [
        "kimore/p1_JointPositionExercise1.csv.xz",
        "kimore/p1_JointPositionExercise5.csv.xz",
        "keraal/G3-Kinect-RTK-P1T1-Unknown-C-0.txt.xz",
        "cmu/05_02.amc.xz",
    ],
)
def test_real_recordings_solve_to_a_centimetre_with_no_flip(data, name):
    motion = read_motion(data / "motion" / name)
    error_m, twist_degrees = streamed_error_and_twist(motion, Patient(("left_leg",)))
    assert error_m < 0.01
    assert twist_degrees < 60
