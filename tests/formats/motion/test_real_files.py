import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from python_backend.body.skeleton import Joint
from python_backend.formats.c3d import read_c3d
from python_backend.formats.motion import markers, read_motion, write_motion
from python_backend.formats.motion.space import Z
from tests.formats.motion.bodies import assert_is_a_person

LEGS = list(range(Joint.HipLeft, Joint.FootRight + 1))


@pytest.mark.parametrize(
    "pattern",
    [
        "motion/irds/*",
        "motion/kimore/*",
        "motion/keraal/*",
        "motion/gist_gait/*",
        "motion/uiprmd/m07*",
        "motion/cmu/09*.amc.xz",
        "motion/formats/*.bvh",
        "motion/formats/*.trc",
        "gait/*/*.trc",
        "gait/c3d/*",
        "video/*/*.trc",
    ],
)
def test_each_set_is_in_metres_with_y_up_and_not_mirrored(data, pattern):
    paths = sorted(data.glob(pattern))
    assert paths
    for path in paths[:: len(paths) // 6 + 1]:
        assert_is_a_person(read_motion(path))


def test_cmu_runners_go_the_way_that_their_left_and_right_say(data):
    pose = read_motion(data / "motion/cmu/09_01.amc.xz").positions
    for left, right in (Joint.HipLeft, Joint.HipRight), (Joint.WristLeft, Joint.WristRight):
        forward = np.cross([0, 1, 0], (pose[:, right] - pose[:, left]).mean(axis=0))
        travel = pose[-1, 0] - pose[0, 0]
        assert forward @ travel > 0.9 * np.linalg.norm(forward) * np.linalg.norm(travel)


@pytest.mark.parametrize("exporter", ["mb", "daz"])
def test_two_conversions_of_a_cmu_trial_agree_with_it(data, exporter):
    amc = read_motion(data / "motion/cmu/05_20.amc.xz").positions[:, LEGS]
    bvh = read_motion(data / f"motion/formats/cmu_05_20-{exporter}.bvh").positions[1:, LEGS]
    apart = (amc - amc.mean(axis=1, keepdims=True)) - (bvh - bvh.mean(axis=1, keepdims=True))
    assert np.linalg.norm(apart, axis=2).mean() < (
        0.001 if exporter == "mb" else 0.03
    )  # Another rig.


def test_keraals_quaternions_point_along_its_bones(data):
    motion = read_motion(data / "motion/keraal/G3-Kinect-ELK-P1T1-Unknown-C-0.txt.xz")
    bones = motion.positions[:, Joint.ElbowLeft] - motion.positions[:, Joint.ShoulderLeft]
    axes = Rotation.from_quat(motion.orientations[:, Joint.ElbowLeft]).apply([0, 1, 0])
    np.testing.assert_allclose(axes, bones / np.linalg.norm(bones, axis=1)[:, None], atol=0.01)


@pytest.mark.parametrize("name", ["PiG_Motion3_FF", "PiG_Motion-FlatFoot-Full"])
def test_centres_from_skin_markers_lie_near_plug_in_gaits(data, name):
    path = data / f"gait/c3d/{name}.c3d"
    c3d = read_c3d(path)
    skin = {k: v for k, v in markers.landmarks(c3d.labels, c3d.points).items() if "centre" not in k}
    ours = markers.to_motion(path, c3d.times, skin, "mm", Z).positions[:, LEGS]
    error = np.linalg.norm(ours - read_motion(path).positions[:, LEGS], axis=2).mean(axis=0)
    assert 0.001 < error.max() < 0.035


@pytest.mark.parametrize(
    "name", ["kimore/p1_JointPositionExercise1.csv.xz", "keraal/Assis1_SkeletonSequence1.txt.xz"]
)
def test_kinect_data_comes_back_from_bvh_to_about_a_centimetre(data, tmp_path, name):
    motion = read_motion(data / "motion" / name)
    write_motion(tmp_path / "a.bvh", motion)
    error = np.linalg.norm(read_motion(tmp_path / "a.bvh").positions - motion.positions, axis=2)
    assert error.mean() < 0.016
