"""The shipped model, through `generate`."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from python_backend.analysis.likeness import likeness
from python_backend.body.limbs import ARMS, LEGS, LIMBS
from python_backend.body.posture import chest_axes
from python_backend.body.skeleton import PARENT, STANDARD_LENGTH, T_POSE, TWIN, Joint
from python_backend.body.vectors import angle, unit
from python_backend.core.errors import LimbwiseError
from python_backend.core.motion import as_pose
from python_backend.core.patient import Patient
from python_backend.formats.motion import read_motion
from python_backend.generators.learned.bounds import clear_of_trunk, within_range
from python_backend.generators.learned.history import History
from python_backend.generators.learned.model import SHIPPED
from python_backend.session.offline import MIRROR, generate, head_and_hands
from tests.bodies import distances, edited, exercising, moved, posed, swap_sides

BOTH_LEGS = Patient(("both_legs",))
ANKLES = [Joint.AnkleLeft, Joint.AnkleRight]
TIMES = np.arange(0, 8, 1 / 30)
directions = st.tuples(*[st.floats(-1, 1)] * 3).map(unit)


def made(motion, patient=BOTH_LEGS, **settings):
    return generate(motion, patient, **settings).positions


def swinging(seated=False):
    swing = np.outer(0.5 * np.sin(2 * np.pi * 0.8 * TIMES), (1, 0, 0))
    bent = (0.5, 0, 0) if not seated else (0, 0, 0)
    return posed(
        TIMES, seated, 0.001, ElbowLeft=swing, ElbowRight=-swing, WristLeft=bent, WristRight=bent
    )


def test_the_shipped_model_is_under_five_megabytes():
    assert SHIPPED.stat().st_size < 5_000_000


@pytest.mark.parametrize("limb", LIMBS)
@pytest.mark.parametrize("seated", [False, True])
def test_every_limb_rests_near_the_true_one_and_is_still_when_the_patient_is(limb, seated):
    truth = posed(TIMES[:210], seated, 0.001)
    result = made(truth, Patient((limb,), (), "seated" if seated else "standing"))
    joints = list(LIMBS[limb])
    assert distances(result, truth.positions)[:, joints].mean() < 0.2
    assert distances(result[180:], result[180])[:, joints].max() < 0.015
    lengths = distances(result, result[:, PARENT])[180:, joints]
    assert np.ptp(lengths, axis=0).max() < 1e-3
    assert lengths[0] == pytest.approx(np.take(STANDARD_LENGTH, joints), rel=0.2)


@pytest.mark.parametrize(("posture", "stride_m"), [("standing", 0.35), ("seated", 0.15)])
def test_legs_walk_as_the_arms_swing_each_against_its_own_arm(posture, stride_m):
    motion = swinging(posture == "seated")
    floor_m = -motion.positions[0, Joint.FootLeft, 1] + 0.03
    result = made(replace(motion, floor=(0, 1, 0, floor_m)), Patient(("both_legs",), (), posture))
    left, right, wrist = (result[90:, joint, 2] for joint in (*ANKLES, Joint.WristLeft))
    assert np.ptp(left) > stride_m
    assert np.ptp(left) == pytest.approx(np.ptp(right), rel=0.15)
    assert np.corrcoef(left, wrist)[0, 1] < -0.6 < 0.6 < np.corrcoef(right, wrist)[0, 1]
    assert (result[:, [*ANKLES, Joint.FootLeft, Joint.FootRight], 1] + floor_m).min() > 0.0
    assert result[:, 0] == pytest.approx(motion.positions[:, 0], abs=0.01)  # Nobody is stood up.


def test_planted_feet_stay_put_while_the_body_sways_above_them():
    motion = posed(TIMES, noise=0.001)
    heights = motion.positions[..., 1:2] - motion.positions[:, [Joint.AnkleLeft], 1:2]
    motion.positions[..., :1] += 0.07 * np.sin(1.5 * TIMES)[:, None, None] * heights
    result = made(motion)[60:]
    assert np.ptp(result[:, 0, 0]) > 0.1
    assert np.ptp(result[:, ANKLES, 0], axis=0).max() < 0.04


@pytest.mark.parametrize("limb", ["both_legs", "left_arm"])
def test_place_facing_size_and_rate_change_nothing(limb):
    patient, motion = Patient((limb,)), exercising(4, noise=0.0)
    joints, plain = list(LIMBS[limb]), generate(motion, patient)
    elsewhere = {"turn_degrees": 140, "shift": (3, 1, -4)}
    assert made(moved(motion, **elsewhere), patient) == pytest.approx(
        moved(plain, **elsewhere).positions, abs=0.002
    )
    small = made(moved(motion, size=0.7), patient) / 0.7
    assert distances(small, plain.positions)[:, joints].mean() < 0.02
    fast = made(exercising(4, 120.0, noise=0.0), patient)[::4]
    assert distances(fast, plain.positions)[:, joints].mean() < 0.02


def test_a_mirrored_patient_gets_the_mirrored_limb():
    motion = exercising(2)
    reflected = swap_sides(motion, slice(None))
    reflected.positions[..., 0] *= -1
    left, right = made(motion, Patient(("left_arm",))), made(reflected, Patient(("right_arm",)))
    assert left[:, TWIN] * (-1, 1, 1) == pytest.approx(right, abs=0.003)


@pytest.mark.parametrize("lead_s", [0.0, 0.1])
def test_it_is_causal_and_never_looks_at_the_lost_limb(lead_s):
    motion = exercising(3)
    blanked = edited(motion)
    blanked.positions[:, list(LIMBS["both_legs"])] = np.nan
    whole = made(motion, lead_s=lead_s)
    assert np.array_equal(made(blanked.part(slice(50)), lead_s=lead_s), whole[:50])


def test_a_movement_unlike_any_is_reported_and_the_limb_eases_to_rest_and_back():
    tumble = np.interp(TIMES, (1, 2, 4.5, 5.5), (0, 2.8, 2.8, 0))
    motion, notices = posed(TIMES, noise=0.001), []
    turn = np.exp(1j * tumble)[:, None]
    flat = (motion.positions[..., 0] + 1j * motion.positions[..., 1]) * turn
    motion.positions[..., 0], motion.positions[..., 1] = flat.real, flat.imag
    result = made(motion, notify=lambda time_s, text: notices.append((time_s, text)))
    ((time_s, text),) = notices
    assert 1.0 < time_s < 3.5
    assert "unlike any" in text
    assert distances(result, motion.positions)[130, ANKLES].max() < 0.12
    assert distances(result[1:], result[:-1])[:, ANKLES].max() < 0.3


@given(directions, directions, directions)
def test_no_guess_bends_a_knee_backwards_or_folds_a_joint_flat(upper, lower, end):
    thigh, shank, foot = within_range([upper, lower, end], LEGS[1])
    assert angle(thigh, shank) < np.radians(149)
    assert angle(shank, foot) < np.radians(121)
    assert thigh[1] < 0.8
    if abs(thigh[0]) < 0.5:
        assert np.dot(shank, np.cross((1, 0, 0), thigh)) < 1e-6


@given(st.floats(0.3, 1.2), st.floats(-0.4, 0.1))
def test_a_hand_is_kept_out_of_the_trunk(inwards, forwards):
    pose, arm = list(T_POSE), ARMS[1]
    limb = [unit((0.1, -1, 0)), *[unit((-inwards, -0.3, forwards))] * 2]
    limb = clear_of_trunk(limb, arm, pose, chest_axes(pose), list(STANDARD_LENGTH), 1.0)
    x, y, z = pose[arm.root] + np.take(STANDARD_LENGTH, arm.joints[:3]) @ limb
    assert np.hypot(x / 0.15, z / 0.12) > 0.9 or y < pose[0][1] - 0.05


@given(st.lists(st.floats(0.001, 0.1), min_size=40, max_size=300))
def test_history_reads_the_same_past_at_any_rate(intervals):
    history, times = History((0.0, 0.02, 0.5)), np.cumsum(intervals)
    for time_s in times:
        history.push(time_s, np.full((1, 1, 3), time_s, np.float32))
    wanted = np.maximum(times[-1] - np.array([0.0, 0.02, 0.5]), times[0])
    assert history.read()[:, 0, 0, 0] == pytest.approx(wanted, abs=1e-4)


def test_prediction_more_than_halves_the_lag_of_a_smooth_movement():
    motion, ends = exercising(6), [Joint.WristLeft, Joint.WristRight, Joint.AnkleRight]
    future = motion.positions[3:]
    ahead, last = made(motion, Patient(), lead_s=0.1)[:-3], motion.positions[:-3]
    assert distances(ahead, future)[:, ends].mean() < distances(last, future)[:, ends].mean() / 2


@pytest.mark.parametrize("noise", [0.001, 0.005])
def test_prediction_adds_no_tremor_at_rest(noise):
    still = posed(TIMES, noise=noise)
    ahead = made(still, Patient(), lead_s=0.1)
    assert (ahead[30:].std(axis=0).mean(axis=1) < noise)[:20].all()


def test_a_lead_in_milliseconds_gets_a_message():
    with pytest.raises(LimbwiseError, match="in seconds"):
        made(exercising(1), lead_s=100)


def test_a_head_and_hands_give_a_whole_body_that_keeps_to_them():
    motion = moved(exercising(4), 50, (1, 0, 2))
    motion.states[[0, -1]] = 0  # Files begin and end on empty frames.
    result = generate(head_and_hands(motion), Patient())
    errors = distances(result.positions, motion.positions)[1:]
    assert errors[:, [Joint.Head, Joint.HandLeft, Joint.HandRight]].mean() < 0.02
    assert errors[:, :21].mean() < 0.15
    assert set(np.flatnonzero(result.states[-2])) == {Joint.Head, Joint.HandLeft, Joint.HandRight}
    assert np.isfinite(as_pose(result.positions[-1])).all()


def test_on_real_walks_from_an_unseen_sensor_it_beats_the_mirror_and_takes_real_strides(data):
    walks = [read_motion(path) for path in sorted(data.glob("motion/gist_gait/*_normal[12]_*"))]
    patient = Patient(("left_leg",))
    learned, mirror = (
        likeness([(generate(walk, patient, *style), walk) for walk in walks], patient)
        for style in ((), (MIRROR,))
    )
    assert learned.error_cm < 0.7 * mirror.error_cm
    assert 0.7 < learned.range_share < 1.3
    assert learned.correlation > 0.6
    assert learned.jerk_share < 1.0


@pytest.mark.parametrize("limb", ["left_arm", "right_forearm"])
def test_a_head_and_one_hand_are_enough(limb):
    motion = moved(posed(TIMES[:60], True, 0.001), 130, (1, 0, 2))
    result = made(head_and_hands(motion), Patient((limb,), (), "seated"))
    assert distances(result, motion.positions)[-1, :21].mean() < 0.2
