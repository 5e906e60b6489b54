import numpy as np
import pytest

from python_backend.body.skeleton import Joint
from python_backend.core.errors import FormatError
from python_backend.core.motion import Motion
from python_backend.formats.motion import read_motion, write_motion
from tests.formats.motion.bodies import moved, only, waving, z_up

HEADSET = [Joint.Head, Joint.HandLeft, Joint.HandRight]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "pose.csv"


def test_columns_come_in_any_order_and_case_among_others(path):
    path.write_text(
        "Monday\nnote;HEAD_Z;Time (s);head_x;Head_y;head_state\nup;0,3;0;0,1;1,6;0\n;;1;;;\n"
    )
    motion = read_motion(path)
    assert motion.times.tolist() == [0, 1]
    assert motion.positions[0, Joint.Head].tolist() == [0.1, 1.6, 0.3]
    assert not motion.observed.any()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("Head_x,Head_y,Head_z\n0,1,0", "no column called time"),
        ("time,Head_x,Head_y\n0,1,0", "lacks the column Head_z"),
        ("time,Head_x,Head_y,Head_z,head_x\n0,0,1,0,0", "two columns"),
        ("time,Head_x,Head_y,Head_z,ElbowLef_x\n0,0,1,0,0", "Did you mean 'ElbowLeft'"),
        ("time,Head_x,Head_y,Head_z\n1,0,1,0\n0,0,1,0", "time goes back"),
        ("time,Head_x,Head_y,Head_z\n0,0,1,0\n,0,1,0", "frame 2 has no time"),
        ("time,Head_x,Head_y,Head_z,Head_state\n0,0,1,0,3", "state 3"),
    ],
)
def test_a_faulty_table_is_refused_with_the_cause(path, content, message):
    path.write_text(content)
    with pytest.raises(FormatError, match=message):
        read_motion(path)


@pytest.mark.parametrize("joints", [list(Joint), HEADSET])
@pytest.mark.parametrize("scale", [39.37, 100, 1000, 0.001])
def test_other_units_are_refused(path, scale, joints):
    motion = only(waving(), joints)
    write_motion(path, moved(motion, motion.positions * scale))
    with pytest.raises(FormatError, match="must be in metres"):
        read_motion(path)


def test_milliseconds_are_refused(path):
    motion = waving()
    write_motion(path, Motion(motion.times * 1000, motion.positions, motion.states))
    with pytest.raises(FormatError, match="seconds"):
        read_motion(path)


@pytest.mark.parametrize("origin", [(0, 0, 0), (0, -1.0, 2.5), (1, 0, -3)])
def test_z_up_is_refused_unless_the_table_says_y_up(path, origin):
    motion = waving()
    write_motion(path, moved(motion, z_up(motion.positions + origin)))
    with pytest.raises(FormatError, match="z up"):
        read_motion(path)
    path.write_text("y up\n" + path.read_text())
    assert len(read_motion(path)) == len(motion)


def test_z_up_is_refused_for_a_headset_too(path):
    motion = only(waving(), HEADSET)
    motion.positions[:, HEADSET[1:], 1] -= 0.4
    write_motion(path, moved(motion, z_up(motion.positions)))
    with pytest.raises(FormatError, match="z up"):
        read_motion(path)


@pytest.mark.parametrize(
    "change",
    [
        lambda p: p * 0.4,
        lambda p: p * 2,
        lambda p: p - p[:, :1],
        lambda p: z_up(p) + np.array([0, 0.1, -0.9]),
        lambda p: z_up(p) + np.array([0, 0.7, 3.0]),
        lambda p: z_up(p) + np.array([0, -0.8, 1.5]),
        lambda p: p[..., [1, 0, 2]] * [1, -1, 1],
    ],
    ids=["child", "giant", "hips at origin", "on floor", "on couch", "before camera", "on side"],
)
def test_unusual_bodies_are_read_unchanged(path, change):
    motion = moved(waving(), change(waving().positions))
    write_motion(path, motion)
    np.testing.assert_allclose(read_motion(path).positions, motion.positions, atol=1e-6)


def test_zeros_are_not_observed(path):
    motion = waving()
    motion.positions[2], motion.positions[5, Joint.WristLeft] = 0, 0
    write_motion(path, motion)
    observed = read_motion(path).observed
    assert not observed[2].any()
    assert np.flatnonzero(~observed[5]).tolist() == [Joint.WristLeft]
