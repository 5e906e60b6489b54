"""The faults that Kinect users complain of, injected into made-up and into real motion."""

from dataclasses import replace

import numpy as np
import pytest
from msgspec import msgpack

from python_backend.body.limbs import LIMBS
from python_backend.body.skeleton import PARENT, Joint
from python_backend.body.vectors import angle
from python_backend.core.errors import LimbwiseError
from python_backend.core.patient import FILLED, MEASURED, Patient
from python_backend.core.samples import BodySample, TrackedBody
from python_backend.core.scene import PhantomStyle
from python_backend.formats.motion import read_motion
from python_backend.sensors.fusion.offline import clean
from python_backend.session.offline import generate
from tests.bodies import (
    LEFT_ARM,
    MIRROR,
    cut,
    distances,
    edited,
    exercising,
    moved,
    posed,
    poses_of,
    stream,
    swap_sides,
    turn_round,
)

REAL = ["kimore/p1_JointPositionExercise2.csv.xz", "keraal/G3-Kinect-ELK-P1T1-Unknown-C-0.txt.xz"]
LONG_BONES = [j for j in range(20) if j not in (7, 11, 15, 19)]


@pytest.fixture(scope="module", params=["made up", *REAL])
def motion(request):
    if request.param == "made up":
        return exercising(6)
    return cut(read_motion(request.getfixturevalue("data") / "motion" / request.param), slice(180))


def shown(motion, patient=LEFT_ARM):
    return generate(motion, patient, MIRROR).positions


def fastest(positions):
    return distances(positions[1:], positions[:-1])[:, LONG_BONES].max()


@pytest.mark.parametrize("frames", [1, 3, 8])
@pytest.mark.parametrize("patient", [LEFT_ARM, Patient((), ("left_leg",))])
@pytest.mark.parametrize(
    "damage",
    [
        swap_sides,
        turn_round,
        lambda motion, rows: swap_sides(motion, rows, LIMBS["both_arms"]),
        lambda motion, rows: swap_sides(motion, rows, LIMBS["both_legs"]),
    ],
)
def test_a_swap_or_flip_does_not_reach_the_avatar(motion, damage, patient, frames):
    rows = slice(100, 100 + frames)
    damaged = damage(motion, rows)
    hidden = edited(motion)
    hidden.states[(damaged.positions != motion.positions).any(axis=2)] = 0
    dropped = edited(motion)
    dropped.states[rows] = 0
    truth = shown(motion, patient)
    damaged_m, *unseen_m = (
        distances(shown(each, patient), truth)[:, LONG_BONES].max()
        for each in (damaged, hidden, dropped)
    )
    assert damaged_m < max(unseen_m) + 0.03  # No worse than if they had not been seen at all.


def test_a_flip_in_depth_does_not_throw_an_arm_behind_the_back():
    reaching = posed(np.arange(60) / 30, noise=0.001, ElbowRight=(1.5, 0, 0))
    flipped = turn_round(reaching, slice(30, 35), signs=(1, 1, -1))
    assert distances(shown(flipped), shown(reaching))[:, LONG_BONES].max() < 0.03


def test_a_turn_that_lasts_is_believed_and_glided_to(motion):
    turned = turn_round(motion, slice(60, None))
    result = shown(turned)
    assert fastest(result) < fastest(shown(motion)) + 0.12
    across = [pose[Joint.ShoulderRight] - pose[4] for pose in (result[-1], turned.positions[-1])]
    assert angle(*map(tuple, across)) < 0.5


def with_people(motion, people):
    """Samples of the patient, for whom `people(row, body)` gives everyone in view."""
    return [
        BodySample(sample.captured_s, people(row, sample.bodies[0]))
        for row, sample in enumerate(motion.samples(0.0))
    ]


def another(body, tracking_id, aside_m=0.0):
    points = [(x + aside_m, y, z) for x, y, z in body.positions]
    return TrackedBody(points, body.states, tracking_id)


def test_someone_walking_past_does_not_steal_the_patient(motion):
    def people(row, patient):
        visitor = [another(patient, 2**63 + 1, 2 - row / 40)] if row > 10 else []
        return [*visitor, patient]

    assert stream(with_people(motion, people)) == stream(with_people(motion, lambda _, p: [p]))


def test_a_new_id_for_the_patient_changes_nothing_even_with_a_therapist_beside_them(motion):
    def people(row, patient):
        return [another(patient, 9, 0.7), another(patient, 100 + row // 50)][row <= 5 :]

    assert stream(with_people(motion, people)) == stream(with_people(motion, lambda _, p: [p]))


def test_two_people_given_each_others_ids_are_told_apart(motion):
    def people(row, patient):
        mine, theirs = (1, 2) if row < 90 else (2, 1)
        return [another(patient, theirs, 0.8), another(patient, mine)][row <= 5 :]

    assert stream(with_people(motion, people)) == stream(with_people(motion, lambda _, p: [p]))


def test_the_therapist_is_not_taken_for_a_patient_who_has_left(motion):
    def people(row, patient):
        therapist = another(patient, 9, max(1.0 - row / 100, 0.0))
        return [patient][: row < 60] + [therapist][: row > 5]

    assert stream(with_people(motion, people))[-1].presence == 0.0


@pytest.mark.parametrize("device_lost", [False, True])
def test_a_lost_patient_holds_then_fades_then_comes_back(motion, device_lost):
    samples = with_people(motion, lambda row, p: [] if 60 <= row < 130 else [another(p, row > 99)])
    frames = stream([sample for sample in samples if sample.bodies or not device_lost])

    def at(time_s):
        return next(frame for frame in frames if frame.time_s >= time_s)

    assert at(2.4).presence == 1.0
    assert 0.2 < at(3.0).presence < 0.8
    assert at(3.6).presence == 0.0
    assert at(2.3).positions == at(4.2).positions
    assert min(at(2.4).joint_provenance) == FILLED
    assert at(5.0).presence == 1.0
    assert at(5.0).joint_provenance[Joint.SpineBase] == MEASURED
    assert fastest(poses_of(frames)) < 1.5 * fastest(poses_of(stream(motion))) + 0.06


@pytest.mark.parametrize("limb", [name for name in LIMBS if "right" not in name])
def test_joints_invented_for_a_missing_limb_have_no_effect_at_all(motion, limb):
    motion, joints = cut(motion, slice(60)), list(LIMBS[limb])
    invented, absent = edited(motion), edited(motion)
    invented.positions[:, joints] += np.random.default_rng(0).normal(0, 1, (60, len(joints), 3))
    absent.positions[:, joints], absent.states[:, joints] = np.nan, 0
    style = PhantomStyle() if "both" in limb else MIRROR
    results = [stream(each, Patient((limb,)), style) for each in (motion, invented, absent)]
    assert len({msgpack.encode(frames) for frames in results}) == 1


@pytest.mark.parametrize("frames", [1, 5, 25])
@pytest.mark.parametrize("fault", ["empty", "zero", "repeated", "collapsed", "huge"])
def test_broken_frames_give_no_nan_no_jump_and_only_unit_quaternions(motion, fault, frames):
    damaged = edited(motion)
    for start in (0, 70):
        damaged.positions[start : start + frames] = {
            "empty": np.nan,
            "zero": 0.0,
            "repeated": motion.positions[max(start - 1, 0)],
            "collapsed": motion.positions[start, 0],
            "huge": 1e30,
        }[fault]
    result = [frame for frame in stream(damaged) if frame.presence > 0]
    assert np.isfinite(poses_of(result)).all()
    assert np.allclose(np.linalg.norm([f.quaternions() for f in result], axis=2), 1.0, atol=1e-5)
    assert fastest(poses_of(result)) < 1.5 * fastest(poses_of(stream(motion))) + 0.06


@pytest.mark.parametrize("frames", [2, 30])
def test_a_hidden_wrist_is_filled_marked_and_rejoined_without_a_jump(motion, frames):
    hidden, rows = edited(motion), slice(80, 80 + frames)
    hidden.states[rows, list(LIMBS["right_forearm"])] = 0
    result, truth = generate(hidden, LEFT_ARM, MIRROR), shown(motion)
    assert (result.states[rows, Joint.WristRight] == 0).all()
    assert distances(result.positions, truth)[80:82, Joint.WristRight].max() < 0.04
    assert fastest(result.positions) < fastest(truth) + 0.06


def test_bone_lengths_become_constant(motion):
    positions = shown(motion)[165:]
    assert np.ptp(distances(positions, positions[:, PARENT])[:, LONG_BONES], axis=0).max() < 0.002


def test_a_row_depends_on_no_later_row(motion):
    assert np.array_equal(shown(cut(motion, slice(77))), shown(motion)[:77])


@pytest.mark.parametrize("tilt", [-20, 0, 15])
def test_the_floor_is_found_and_levelled_whatever_the_cameras_tilt(tilt):
    standing = moved(posed(np.arange(90) / 30, noise=0.002), 40, (1, 0.3, 0), tilt_degrees=tilt)
    pose = np.array(stream(standing)[-1].pose())
    assert pose[[Joint.FootLeft, Joint.FootRight], 1] == pytest.approx(0.03, abs=0.02)
    assert pose[Joint.Head, [0, 2]] == pytest.approx(0.0, abs=0.03)
    assert pose[Joint.ShoulderRight, 0] > 0.15


def test_a_floor_that_the_tracker_reports_is_taken_as_it_is():
    perched = replace(posed(np.arange(9) / 30, True, 0.001), floor=(0.0, 1.0, 0.0, 1.2))
    assert stream(perched)[-1].root[1] == pytest.approx(0.8, abs=0.005)


def test_cleaning_a_file_bridges_gaps_smooths_without_lag_and_fixes_bones():
    truth = exercising(6, noise=0.0)
    damaged = swap_sides(exercising(6, noise=0.006), slice(40, 43))
    damaged.positions[70:74] = np.nan
    damaged.states[100:115, list(LIMBS["right_forearm"])] = 0
    damaged.positions[:, Joint.ThumbLeft] = np.nan
    cleaned = clean(damaged)
    error = distances(cleaned.positions, truth.positions)[:, LONG_BONES]
    assert error.mean() < 0.75 * np.median(distances(damaged.positions, truth.positions)[:40, :20])
    assert error.max() < 0.06
    assert (
        np.ptp(distances(cleaned.positions, cleaned.positions[:, PARENT])[:, :22], 0).max() < 1e-9
    )
    assert (cleaned.states[70:74] == 0).all()
    assert np.isnan(cleaned.positions[:, Joint.ThumbLeft]).all()


def test_motion_with_no_trunk_gets_a_message():
    headless = edited(exercising(1))
    headless.states[:, :21] = 0
    with pytest.raises(LimbwiseError, match="or both hips"):
        clean(headless)


def test_a_swap_in_the_very_first_frame_is_forgotten(motion):
    damaged, truth = swap_sides(motion, slice(1)), motion.part(slice(1, None))
    assert distances(shown(damaged)[1:], shown(truth)).max() < 1e-9
    assert distances(poses_of(stream(damaged))[-1], poses_of(stream(truth))[-1])[:12].max() < 0.01
    assert distances(clean(damaged).positions[0], motion.positions[0])[:12].max() < 0.1


def test_a_spine_that_stays_collapsed_counts_as_a_lost_patient():
    motion = exercising(5)
    motion.positions[60:, :] += (motion.positions[60:, :1] - motion.positions[60:]) * 0.5
    assert stream(motion)[-1].presence == 0.0


def test_an_upper_body_with_no_hips_is_followed():
    motion = exercising(2)
    seen = edited(motion)
    seen.states[:, [0, *range(12, 20)]] = 0
    assert distances(shown(seen), motion.positions)[:, Joint.WristRight].max() < 0.03


def test_cleaning_copes_with_frames_that_arrive_in_bursts_and_keeps_a_generated_limb():
    motion, rows = generate(exercising(4), LEFT_ARM, MIRROR), np.arange(120)
    cleaned = clean(replace(motion, times=rows // 3 / 10 + rows % 3 * 0.0005))
    assert distances(cleaned.positions, motion.positions)[:, :12].max() < 0.06
    assert not cleaned.states[:, Joint.WristLeft].any()
