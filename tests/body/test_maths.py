import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyquaternion import Quaternion
from scipy.spatial.transform import Rotation

from python_backend.body import quaternions as q
from python_backend.body import vectors as v
from python_backend.body.filters import Kalman, Smoother
from python_backend.body.gaps import Coast, bridge
from python_backend.body.posture import bend
from python_backend.body.skeleton import Joint

vectors = st.tuples(*[st.floats(-3, 3)] * 3)
directions = vectors.filter(lambda a: v.norm(a) > 0.01).map(v.unit)
turns = vectors.map(lambda a: tuple(Rotation.from_rotvec(a).as_quat()))


def reference(turn):
    return Quaternion(turn[3], *turn[:3])


@given(turns, turns, vectors)
def test_products_and_rotations_agree_with_pyquaternion(a, b, point):
    assert q.rotate(q.multiply(a, b), point) == pytest.approx(
        (reference(a) * reference(b)).rotate(point), abs=1e-9
    )
    assert q.unrotate(a, q.rotate(a, point)) == pytest.approx(point, abs=1e-9)


@given(turns)
def test_axes_give_back_their_rotation(turn):
    axes = tuple(q.rotate(turn, axis) for axis in (v.RIGHT, v.UP, v.BACK))
    assert q.nearest_sign(q.from_axes(axes), turn) == pytest.approx(turn, abs=1e-9)


@given(directions, directions)
def test_a_swing_arrives_even_at_the_opposite_direction(a, b):
    for end in (b, v.scale(a, -1)):
        assert q.rotate(q.swing(a, end), a) == pytest.approx(end, abs=1e-5)


@given(directions, directions, st.floats(0, 1))
def test_slerp_turns_at_a_constant_rate(a, b, k):
    assert v.angle(a, v.slerp(a, b, k)) == pytest.approx(k * v.angle(a, b), abs=1e-6)


@given(directions, st.floats(0.1, 0.54), directions)
def test_a_bent_limb_keeps_its_lengths(direction, span, hint):
    end = v.scale(direction, span)
    middle = bend(v.ZERO, end, 0.3, 0.25, hint)
    assert (v.norm(middle), v.norm(v.sub(end, middle))) == pytest.approx((0.3, 0.25), abs=1e-6)


def smoothed(points, rate):
    smoother = Smoother()
    return np.array([smoother.update([tuple(p)] * 25, 1 / rate)[Joint.HandLeft] for p in points])


@pytest.mark.parametrize("rate", [30, 120])
def test_smoothing_holds_a_still_hand_and_keeps_up_with_a_fast_one(rate):
    noise = np.random.default_rng(0).normal(0, 0.003, (10 * rate, 3))
    assert np.diff(smoothed(noise, rate), axis=0).std() < np.diff(noise, axis=0).std() / 5

    t = np.arange(2 * rate) / rate
    reach = np.outer(0.25 - 0.25 * np.cos(np.pi * np.clip(t - 0.5, 0, 0.5) / 0.5), (1, 0, 0))
    assert np.abs(smoothed(reach, rate) - reach).max() < 0.015  # Of 50 cm in half a second.


def test_a_kalman_filter_finds_the_velocity_and_then_coasts_to_a_halt():
    kalman = Kalman(v.ZERO)
    for frame in range(1, 30):
        kalman.predict(1 / 30)
        kalman.update((frame / 30, 0.0, 0.0))
    assert kalman.velocity[0] == pytest.approx(1.0, abs=0.2)
    start, spread = kalman.position[0], kalman.spread
    assert 0.1 < kalman.predict(5.0)[0] - start < 0.25
    assert kalman.spread > 10 * spread


def turning(frames):
    return [(f / 30, (np.cos(f / 15), np.sin(f / 15), 0.0)) for f in frames]


def test_a_short_gap_carries_the_turn_on_and_a_long_one_settles():
    coast = Coast(turning(range(8)))
    for time_s, direction in turning(range(8, 10)):
        assert coast.at(time_s) == pytest.approx(direction, abs=1e-6)
    later = [coast.at(frame / 30) for frame in range(10, 90)]
    steps = [v.angle(a, b) for a, b in zip(later[:-1], later[1:])]  # noqa: RUF007
    assert max(steps) < 1 / 15
    assert steps[-1] < 1e-4


@pytest.mark.parametrize(("frames", "degrees"), [(4, 0.001), (18, 6)])
def test_a_gap_with_both_ends_known_is_bridged(frames, degrees):
    gap = turning(range(8, 8 + frames))
    found = bridge(turning(range(8)), [t for t, _ in gap], turning(range(8 + frames, 16 + frames)))
    assert max(v.angle(a, b) for a, (_, b) in zip(found, gap)) < np.radians(degrees)
