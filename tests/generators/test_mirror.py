import numpy as np
import pytest

from python_backend.body.limbs import LIMBS
from python_backend.body.skeleton import PARENT, TWIN, Joint
from python_backend.body.vectors import angle
from python_backend.core.errors import LimbwiseError
from python_backend.core.patient import GENERATED, MEASURED, Patient
from python_backend.core.scene import PhantomStyle
from python_backend.formats.motion import read_motion
from python_backend.session.offline import generate
from python_backend.session.puppet import Puppet
from tests.bodies import LEFT_ARM, MIRROR, distances, exercising, moved, posed

ONE_SIDED = [limb for limb in LIMBS if "both" not in limb]


def style(**settings):
    return PhantomStyle({"mirror": 1.0}, **settings)


def bone(pose, joint):
    return tuple(pose[joint] - pose[PARENT[joint]])


def symmetric(seated):
    turns = {}
    for name, (x, y, z) in {
        "Elbow": (1.0, 0.2, 0.6),
        "Wrist": (0.7, 0, 0),
        "Hand": (0, 0, 0.4),
        "Knee": (0.3, 0, 0.2),
        "Ankle": (-0.3, 0, 0),
        "Foot": (0.2, 0, 0),
    }.items():
        turns |= {name + "Right": (x, y, z), name + "Left": (x, -y, -z)}
    return posed([0.0], seated, SpineShoulder=(-0.3, 0, 0), **turns)


@pytest.mark.parametrize("limb", ONE_SIDED)
@pytest.mark.parametrize("seated", [False, True])
@pytest.mark.parametrize("facing", [0, 77, 180])
def test_a_symmetric_pose_is_restored_wherever_the_patient_is(limb, seated, facing):
    truth = moved(symmetric(seated), facing, (3, 1, -2), tilt_degrees=12)
    result = generate(truth, Patient((limb,)), MIRROR)
    assert distances(result.positions, truth.positions).max() < 0.002
    assert set(np.flatnonzero(result.states[0] == 0)) == LIMBS[limb]


def test_the_midline_moves_with_a_leaning_twisting_trunk():
    turns = {"ElbowRight": (1.2, 0, 0.4), "ElbowLeft": (1.2, 0, -0.4)}
    truth = posed([0.0], SpineMid=(0.2, 0.7, 0.3), **turns)
    assert distances(generate(truth, LEFT_ARM, MIRROR).positions, truth.positions).max() < 0.01


@pytest.mark.parametrize("gain", [0.0, 0.5, 1.5])
def test_gain_scales_the_angle_from_rest(gain):
    rest, lifted = posed([0.0]), posed([0.0], ElbowRight=(1.2, 0, 0))
    pose = generate(lifted, LEFT_ARM, style(gain=gain)).positions[0]
    sound, phantom = (
        angle(bone(pose, joint), bone(rest.positions[0], joint))
        for joint in (Joint.ElbowRight, Joint.ElbowLeft)
    )
    assert phantom == pytest.approx(gain * sound, abs=0.01)


def test_gain_scales_a_seated_kick_from_the_bent_knee():
    kicking = posed([0.0], True, AnkleRight=(0.5, 0, 0))
    pose = generate(kicking, Patient(("left_leg",)), style(gain=2.0)).positions[0]
    rest = posed([0.0], True).positions[0]
    assert angle(bone(pose, Joint.AnkleLeft), bone(rest, Joint.AnkleLeft)) == pytest.approx(1, 0.05)


def test_telescoping_shortens_the_limb_but_not_the_hand():
    pose = generate(posed([0.0]), LEFT_ARM, style(length=0.5)).positions[0]
    lengths = distances(pose, pose[list(PARENT)])
    ratios = [lengths[j] / lengths[TWIN[j]] for j in (Joint.ElbowLeft, Joint.WristLeft, 7)]
    assert ratios == pytest.approx([0.5, 0.5, 1.0])


def test_a_loss_below_the_elbow_carries_on_from_the_stump_unless_the_whole_limb_is_asked_for():
    motion = posed([0.0], ElbowRight=(2.9, 0, 0), WristRight=(0.8, 0, 0))
    patient, truth = Patient(("left_forearm",)), motion.positions[0]
    pose = generate(motion, patient, MIRROR).positions[0]
    assert pose[Joint.ElbowLeft] == pytest.approx(truth[Joint.ElbowLeft])
    bends = [angle(bone(pose, j), bone(pose, j + 1)) for j in (Joint.ElbowLeft, Joint.ElbowRight)]
    assert bends[0] == pytest.approx(bends[1])
    assert bone(pose, Joint.WristLeft)[2] < -0.15  # Forwards, as an elbow bends.

    whole = generate(motion, patient, style(whole_limb=True)).positions[0]
    assert whole[Joint.ElbowLeft, 1] == pytest.approx(truth[Joint.ElbowRight, 1])


@pytest.mark.parametrize(
    "patient",
    [
        Patient(("both_legs",)),
        Patient(("left_arm",), ("right_arm",)),
        Patient(("left_hand", "right_forearm")),
    ],
)
def test_mirroring_from_a_missing_or_affected_limb_is_refused(patient):
    with pytest.raises(LimbwiseError, match="needs one sound"):
        Puppet(patient).phantom.restyle(MIRROR)


def test_an_affected_limb_is_replaced_but_still_measured():
    puppet, motion = Puppet(Patient((), ("left_arm",))), symmetric(False)
    motion.positions[0] = posed([0.0], ElbowRight=(1.5, 0, 0)).positions[0]
    puppet.phantom.restyle(MIRROR)
    figure, wrist = puppet.update(next(motion.samples())), Joint.WristLeft
    assert (figure.provenance[wrist], figure.body.provenance[wrist]) == (GENERATED, MEASURED)
    assert figure.body.pose[wrist] == pytest.approx(motion.positions[0, wrist])
    assert figure.pose[wrist][1] > figure.body.pose[wrist][1] + 0.4


def test_changing_style_mid_movement_makes_no_jump():
    puppet, poses = Puppet(LEFT_ARM), []
    styles = {20: MIRROR, 50: style(gain=0.3, length=0.5), 55: PhantomStyle(), 90: style(gain=2.0)}
    for row, sample in enumerate(exercising(5).samples()):
        if row in styles:
            puppet.phantom.restyle(styles[row])
        poses.append(puppet.update(sample).pose)
    assert distances(poses[1:], poses[:-1])[:, Joint.WristLeft].max() < 0.13


def test_a_real_squat_is_restored_from_one_leg(data):
    truth = read_motion(data / "motion/uiprmd/m01_s03_e02_positions.txt.gz")
    result = generate(truth, Patient(("left_leg",)), MIRROR)
    assert distances(result.positions, truth.positions)[:, Joint.KneeLeft].mean() < 0.07


def test_a_file_without_the_sound_limb_cannot_be_mirrored():
    motion = exercising(1)
    motion.states[:, list(LIMBS["right_arm"])] = 0
    with pytest.raises(LimbwiseError, match="no right arm to mirror"):
        generate(motion, LEFT_ARM, MIRROR)
