import numpy as np
import pytest

from python_backend.body.footing import Footing
from python_backend.body.skeleton import ANKLE_HEIGHT_M, FOOT_HEIGHT_M, PARENT, Joint
from python_backend.core.motion import as_pose
from python_backend.formats.motion import read_motion
from tests.bodies import distances, posed, poses_of, stream

ANKLES, FEET = [Joint.AnkleLeft, Joint.AnkleRight], [Joint.FootLeft, Joint.FootRight]


def planted(motion):
    poses = motion.positions - (0, motion.positions[0, ANKLES, 1].min() - ANKLE_HEIGHT_M, 0)
    footing = Footing()
    return poses, np.array([footing.plant(as_pose(pose)) for pose in poses])


def test_a_standing_foot_that_wobbles_and_dips_is_flat_and_still_on_the_same_bones():
    t = np.arange(90) / 30
    wobble = np.outer(np.sin(9 * t), (0.05, 0, 0))
    before, after = planted(posed(t, True, AnkleLeft=wobble, FootLeft=(-0.5, 0, 0)))
    assert before[:, Joint.FootLeft, 1].max() < 0.0
    assert after[:, FEET, 1] == pytest.approx(FOOT_HEIGHT_M, abs=0.002)
    assert np.ptp(after[:, ANKLES], axis=0).max() < 0.002
    assert distances(after, after[:, PARENT]) == pytest.approx(distances(before, before[:, PARENT]))


def test_a_lifted_foot_is_left_alone():
    before, after = planted(posed([0.0], KneeLeft=(1.2, 0, 0), AnkleLeft=(-1.0, 0, 0)))
    assert after[0, 13:16] == pytest.approx(before[0, 13:16])


def test_no_toe_sinks_in_a_real_squat(data):
    poses = poses_of(stream(read_motion(data / "motion/uiprmd/m01_s01_e01_positions.txt.gz")))
    assert poses[:, FEET, 1].min() > 0.0
