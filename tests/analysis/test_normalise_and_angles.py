import numpy as np
import pytest

from python_backend.analysis.angles import joint_angles
from python_backend.analysis.normalise import normalise
from python_backend.body.skeleton import PARENT, STANDARD_LENGTH, Joint
from tests.bodies import distances, edited, exercising, moved, posed


def test_size_facing_and_place_are_taken_out():
    motion = exercising(2)
    result = normalise(moved(motion, 130, (4, 1, -2), size=0.7)).positions
    assert np.allclose(result, normalise(motion).positions)
    assert np.allclose(distances(result, result[:, PARENT]), STANDARD_LENGTH)
    assert (result[:, Joint.ShoulderRight, 0] > 0.1).all()


def test_each_can_be_left_in():
    motion = moved(exercising(1), 130, (4, 1, -2), size=0.7)
    kept = normalise(motion, size=False, facing=False, origin=False)
    assert np.allclose(kept.positions, motion.positions)


def change(joint, **turns):
    bent = {"WristLeft": (0.6, 0, 0), "WristRight": (0.6, 0, 0)}
    before, after = (joint_angles(posed([0.0], **bent | more))[joint][0] for more in ({}, turns))
    return after - before


@pytest.mark.parametrize(("side", "outward"), [("Left", -1), ("Right", 1)])
def test_flexion_adduction_and_rotation_have_the_same_signs_on_both_sides(side, outward):
    def turned(joint, bone, turn):
        return change(f"{side.lower()}_{joint}", **{bone + side: turn})

    assert turned("hip", "Knee", (0.7, 0, 0)) == pytest.approx((0.7, 0, 0), abs=0.05)
    assert turned("hip", "Knee", (0, 0, 0.4 * outward))[1] == pytest.approx(-0.4, abs=0.02)
    assert turned("knee", "Ankle", (-1.0, 0, 0))[0] == pytest.approx(1.0, abs=0.02)
    assert turned("ankle", "Foot", (0.3, 0, 0))[0] == pytest.approx(0.3, abs=0.02)
    assert turned("shoulder", "Elbow", (1.0, 0, 0))[0] == pytest.approx(1.0, abs=0.05)
    assert turned("shoulder", "Elbow", (0, 0.5 * outward, 0))[2] == pytest.approx(0.5, abs=0.05)
    assert turned("elbow", "Wrist", (1.5, 0, 0))[0] == pytest.approx(0.9, abs=0.03)


def test_an_unmeasured_joint_has_no_angle():
    motion = edited(exercising(1))
    motion.states[10:, Joint.AnkleLeft] = 0
    angles = joint_angles(motion)
    assert np.isnan(angles["left_knee"][10:]).all()
    assert np.isfinite(angles["left_knee"][:10]).all()
    assert np.isfinite(angles["right_knee"]).all()
