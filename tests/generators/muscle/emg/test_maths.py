import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.signal import lfilter
from scipy.special import huber, log_softmax

from python_backend.generators.muscle.emg import network
from python_backend.generators.muscle.emg.baseline import hudgins
from python_backend.generators.muscle.emg.moments import is_raw
from python_backend.generators.muscle.emg.response import response_times


@given(
    arrays(np.int8, st.tuples(st.integers(12, 40), st.integers(1, 4))),
    st.integers(3, 12),
    st.integers(1, 15),
)
def test_hudgins_features_follow_their_definitions(samples, window, step):
    expected = []
    for start in range(0, len(samples) - window + 1, step):
        x = samples[start : start + window].astype(float)
        crossings = np.abs(np.diff(np.sign(x), axis=0)) == 2
        turns = (x[1:-1] - x[:-2]) * (x[1:-1] - x[2:]) >= 0
        length = np.abs(np.diff(x, axis=0))
        expected.append([np.abs(x).mean(0), length.sum(0), crossings.sum(0), turns.sum(0)])
    np.testing.assert_allclose(hudgins(samples, window, step), expected)


@pytest.mark.parametrize("classes", [True, False])
def test_gradients_match_finite_differences(classes):
    random = np.random.default_rng(0)
    layers = [random.normal(size=shape) for shape in ((4, 5), (6, 4), (5, 2))]
    rows, targets = random.normal(size=(7, 3)), np.eye(2)[random.integers(2, size=7)]
    nudges = [1e-6 * random.normal(size=layer.shape) for layer in layers]

    def loss(sign):
        output = network.activations([w + sign * n for w, n in zip(layers, nudges)], rows)[-1]
        entropy = -(0.98 * targets + 0.01) * log_softmax(output, axis=1)
        return np.sum(entropy if classes else huber(1, output - targets)) / len(rows)

    slopes = network.gradients(layers, rows, targets, classes)
    change = sum(np.sum(slope * nudge) for slope, nudge in zip(slopes, nudges))
    assert change == pytest.approx((loss(1) - loss(-1)) / 2, rel=1e-4)


@pytest.mark.parametrize("rate", [100, 200, 2000])
def test_raw_emg_and_envelopes_are_told_apart_whatever_their_sign(rate):
    time = np.arange(20 * rate)[:, None] / rate
    level = 1 + 10 * (time % 4 > 2)
    noise = np.random.default_rng(0).standard_normal((len(time), 3))
    raw, smooth = level * noise, lfilter([0.1], [1, -0.9], np.abs(level * noise), axis=0)
    drift, hum = 100 * np.sin(time / 3), 50 * np.sin(2 * np.pi * 60 * time)
    assert all(is_raw(x, rate) for x in (raw, raw + 512, raw + drift, raw + hum + drift))
    envelopes = smooth, smooth - smooth.mean(), np.abs(raw), level + 0.3 * noise
    assert not any(is_raw(x, rate) for x in envelopes)


def test_the_response_of_a_known_delay_is_measured():
    targets = np.eye(3)[np.repeat([0, 1, 2, 1], 300)]
    late = response_times(lambda x: np.roll(x, 12, axis=0), targets, targets, 100)
    stuck = response_times(lambda x: np.tile(targets[0], (len(x), 1)), targets, targets, 100)
    assert np.median(late) == pytest.approx(0.13)
    assert len(stuck) and np.isinf(stuck).all()
