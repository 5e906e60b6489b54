import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from python_backend.body.skeleton import INFERRED, NOT_TRACKED, Joint
from python_backend.core.errors import FormatError
from python_backend.core.motion import Motion
from python_backend.formats.motion import read_motion, write_motion
from tests.formats.motion.bodies import moved, only, waving

LEFT_ARM = [Joint.ElbowLeft, Joint.WristLeft, Joint.HandLeft, Joint.HandTipLeft, Joint.ThumbLeft]


def through(path, motion):
    write_motion(path, motion)
    return read_motion(path)


@pytest.mark.parametrize("name", ["a.csv", "a.CSV.gz", "a.json.xz", "a.trc.bz2", "a.bvh"])
@pytest.mark.parametrize("missing", [[], LEFT_ARM, LEFT_ARM[1:]])
def test_each_writer_gives_the_joints_back_and_invents_no_limb(tmp_path, name, missing):
    motion = only(waving(), [joint for joint in Joint if joint not in missing])
    back = through(tmp_path / name, motion)
    np.testing.assert_allclose(back.positions, motion.positions, atol=1e-5)
    np.testing.assert_allclose(back.times, motion.times, atol=1e-6)
    np.testing.assert_array_equal(back.states, motion.states)


@pytest.mark.parametrize("name", ["a.csv", "a.json"])
def test_states_quaternions_and_empty_frames_survive(tmp_path, name):
    plain = waving()
    turns = np.full((len(plain), 25, 4), np.nan)
    turns[4:, Joint.Neck] = 0.1, 0.7, -0.5, 0.5
    plain.states[:, Joint.HandLeft], plain.states[:, Joint.Head] = NOT_TRACKED, INFERRED
    plain.positions[3], plain.states[3] = np.nan, NOT_TRACKED
    back = through(tmp_path / name, Motion(plain.times, plain.positions, plain.states, turns))
    np.testing.assert_allclose(back.positions, plain.positions, atol=1e-6)
    np.testing.assert_allclose(back.orientations, turns, atol=1e-6)
    np.testing.assert_array_equal(back.states, plain.states)


def test_bvh_resamples_dropped_frames_and_bridges_gaps(tmp_path):
    whole = waving(40)
    kept = np.delete(np.arange(40), [5, 6, 20])
    positions = whole.positions[kept]
    positions[10, LEFT_ARM] = np.nan
    back = through(tmp_path / "a.bvh", Motion(whole.times[kept], positions, whole.states[kept]))
    np.testing.assert_allclose(back.positions, whole.positions, atol=0.002)


def test_bvh_follows_a_somersault_with_no_jump_in_any_channel(tmp_path):
    motion = waving(121)
    angles = np.linspace(0, 2 * np.pi, 121)[:, None]
    x, y, z = np.moveaxis(motion.positions, 2, 0)
    cos, sin = np.cos(angles), np.sin(angles)
    motion = moved(motion, np.stack([x, cos * y - sin * z, sin * y + cos * z], axis=2))
    back = through(tmp_path / "a.bvh", motion)
    np.testing.assert_allclose(back.positions, motion.positions, atol=1e-4)
    rows = (tmp_path / "a.bvh").read_text().splitlines()[-121:]
    assert np.abs(np.diff(np.loadtxt(rows), axis=0)).max() <= 180.01


@pytest.mark.parametrize(
    ("name", "message"), [("a.fbx", "what format"), ("a.bvh", "hips"), ("no/a.csv", "folder")]
)
def test_a_write_that_fails_leaves_nothing(tmp_path, name, message):
    with pytest.raises(FormatError, match=message):
        write_motion(tmp_path / name, only(waving(), [Joint.Head]))
    assert not list(tmp_path.iterdir())


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("name", ["a.csv", "a.json", "a.trc", "a.bvh"])
@given(st.floats(0, 1), st.integers(0, 60), st.binary(max_size=3))
def test_a_damaged_file_gives_motion_or_a_message(tmp_path_factory, name, where, cut, patch):
    path = tmp_path_factory.getbasetemp() / name
    write_motion(path, waving(2))
    content = path.read_bytes()
    at = int(where * len(content))
    path.write_bytes(content[:at] + patch + content[at + cut :])
    try:
        motion = read_motion(path)
    except FormatError:
        return
    assert motion.positions.shape == (len(motion), 25, 3)
