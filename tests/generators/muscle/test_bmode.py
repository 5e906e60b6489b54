import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from scipy.signal import butter, lfilter

from benchmarks import ultrasound_real
from python_backend.core.errors import LimbwiseError
from python_backend.generators.muscle import cues
from python_backend.generators.muscle.bmode import planes
from python_backend.generators.muscle.bmode.gate import FrameGate
from python_backend.generators.muscle.bmode.separation import Separation
from python_backend.generators.muscle.check import relearn_rest
from python_backend.generators.muscle.ridge import Ridge
from python_backend.generators.muscle.stream import Stream, decode
from python_backend.generators.muscle.training import calibration_of, train
from tests import forearms as sim
from tests.forearms import ON_OFF, RATE, codes, rmse

METHODS = ["default", "planes"]


@given(st.floats(-2, 2), st.floats(-2, 2), st.integers(41, 160), st.integers(41, 160))
def test_a_plane_gives_back_its_slopes_and_height(alpha, beta, height, width):
    y, x = np.mgrid[:height, :width]
    rows, columns = planes.grid((height, width))

    features = planes.plane_features(100 - alpha * x - beta * y).reshape(-1, 3)

    expected = [(alpha, beta, 100 - alpha * c - beta * r) for r in rows for c in columns]
    np.testing.assert_allclose(features, expected, atol=1e-2)


def test_the_filter_is_a_first_order_butterworth_at_one_hertz():
    x = np.append(0, np.random.default_rng(0).random(50))
    low_pass = planes.LowPass(30)

    np.testing.assert_allclose([low_pass(v) for v in x], lfilter(*butter(1, 1, fs=30), x))


@given(st.integers(0, 99), st.integers(1, 29))
def test_updating_sample_by_sample_gives_the_batch_solution(seed, start):
    x, y = np.split(np.random.default_rng(seed).normal(0, 50, (30, 10)), [8], axis=1)
    ridge = Ridge.fit(x[:start], y[:start], 1.0)

    for sample in zip(x[start:], y[start:]):
        ridge.update(*sample)

    batch = np.linalg.inv(x.T @ x + np.eye(8)) @ x.T @ y
    np.testing.assert_allclose(ridge.weights, batch, atol=1e-7)


def test_only_the_last_two_thirds_of_each_held_period_are_learnt():
    def rows(cue):
        signal = np.zeros((len(cue), 1, 1))
        phase = calibration_of(signal, cue, cues.FINGERS, kind="bmode", rate_hz=RATE)
        return planes.settled_rows(phase)

    assert rows(ON_OFF)[:30].tolist() == ([False] * 5 + [True] * 10) * 2
    assert rows(cues.on_off(RATE)).mean() == pytest.approx(2 / 3 * 9 / 11, abs=0.03)
    assert rows(sim.GRADED).all()


def test_torn_and_repeated_frames_are_rejected():
    a, b, c, d = sim.calibration()[:4]
    torn, gate = np.vstack([c[:100], b[100:]]), FrameGate(30)

    admitted = [gate.admits(frame) for frame in (a, b, b, torn, c, d)]

    assert admitted == [True, True, False, False, True, True]


def test_repeated_frames_do_not_advance_the_published_filter():
    frames = sim.graded()[0][:40]

    doubled = decode(frames.repeat(2, axis=0), sim.model("planes"), RATE)

    np.testing.assert_array_equal(doubled[1::2], decode(frames, sim.model("planes"), RATE))


@pytest.mark.parametrize(("method", "limit"), [("default", 0.04), ("planes", 0.08)])
def test_on_off_calibration_gives_graded_effort(method, limit):
    frames, truth = sim.graded()

    assert rmse(decode(frames, sim.model(method), RATE), truth) < limit


def test_the_default_halves_the_error_after_a_slip_and_says_that_the_probe_moved():
    frames, truth = sim.graded((2.0, 0.4))
    stream = Stream(sim.model(), RATE)

    ours = rmse(stream.decode(frames), truth)

    assert ours < min(0.07, rmse(decode(frames, sim.model("planes"), RATE), truth) / 2)
    assert codes(stream) == ["probe_moved"]
    stream.decode(sim.graded()[0][:20])
    assert codes(stream) == []


def test_contractions_are_not_taken_for_a_moved_probe():
    stream = Stream(sim.model(), RATE)

    assert not any(stream.decode(frame[None]).size and codes(stream) for frame in sim.graded()[0])


def test_a_probe_turned_round_or_a_change_of_gain_is_undone():
    frames, truth = sim.graded()
    stream = Stream(sim.model(), RATE)

    assert rmse(stream.decode(frames[:, :, ::-1] * 0.6), truth) < 0.04
    assert "turned" in stream.notices[0].message


@pytest.mark.parametrize("grey", [lambda g: 255 * (g / 255) ** 0.8, lambda g: g + 30.0])
def test_another_grey_map_changes_little(grey):
    frames, truth = sim.graded()

    assert rmse(decode(grey(frames), sim.model(), RATE), truth) < 0.05


def test_other_anatomy_is_reported():
    stream = Stream(sim.model(), RATE)

    stream.decode(sim.graded()[0][:10, ::-1])

    assert codes(stream) == ["probe_lost"]


@pytest.mark.parametrize("method", METHODS)
def test_retraining_recovers_without_a_pause_and_can_be_kept(method):
    arm, stream = sim.forearm((6.0, 0.0), day=1), Stream(sim.model(method), RATE)
    frames, truth = sim.graded((6.0, 0.0), day=1)
    before = rmse(stream.decode(frames), truth)

    during = stream.learn(sim.perform(arm, ON_OFF[:150])[0], ON_OFF[:150])

    assert during.shape == (150, 5)
    assert rmse(decode(frames, stream.model(), RATE), truth) < before / 2
    assert rmse(decode(frames, sim.model(method), RATE), truth) == pytest.approx(before)


def test_a_few_seconds_of_rest_bring_another_day_closer():
    frames, truth = sim.graded(day=1)
    stream = Stream(sim.model(), RATE)
    before = rmse(stream.decode(frames), truth)

    relearn_rest(stream, sim.perform(sim.forearm(day=1), np.zeros((30, 5)))[0])

    assert rmse(stream.decode(frames), truth) < 0.7 * before


@pytest.mark.parametrize("method", METHODS)
def test_stills_do_not_affect_each_other(method):
    frames = sim.graded((2.0, 0.4))[0][::15]

    backwards = decode(frames[::-1], sim.model(method), 1)

    np.testing.assert_array_equal(backwards[::-1], decode(frames, sim.model(method), 1))


def test_the_default_answers_a_new_movement_in_the_next_frame():
    rest, press = sim.calibration()[10:14], sim.calibration()[28:29]

    assert decode(np.vstack([rest, press]), sim.model(), 30)[-1, 4] > 0.8


def test_fingers_separate_and_are_drawn(tmp_path):
    phase = calibration_of(sim.calibration(), ON_OFF, cues.FINGERS, kind="bmode", rate_hz=RATE)
    features = planes.filtered_features(phase)[0]
    settled = planes.settled_rows(phase)
    thumb, index = (features[settled & (ON_OFF[:, finger] == 1)] for finger in (0, 1))

    separation = Separation.of(phase)
    separation.draw(tmp_path / "view.png")

    assert separation.names == ("rest", *cues.FINGERS)
    apart = np.linalg.norm(thumb.mean(axis=0) - index.mean(axis=0))
    assert separation.safety[1, 2] == pytest.approx(thumb.std(axis=0).max() / apart)
    assert (0xE6, 0x9F, 0) in {c for _, c in Image.open(tmp_path / "view.png").getcolors(9999)}


@pytest.mark.parametrize("method", METHODS)
def test_a_blank_calibration_is_refused(method):
    with pytest.raises(LimbwiseError, match="no usable frames"):
        blank = np.zeros((300, 60, 60), np.uint8)
        train(blank, ON_OFF, cues.FINGERS, kind="bmode", rate_hz=RATE, method=method)


def test_real_recordings_meet_their_marks(data):
    marks = {  # The published method's figure on these files, and the worst allowed to ours.
        "calf, time split": (5.4, 4),
        "calf, other trial": (7.1, 4),
        "calf, shifted 15 px": (22.2, 5),
        "fist, shifted 30 px": (89.1, 95),
        "fist, probe put on again": (60.0, 80),
        "five states, first 70%, shifted 0 px": (98.0, 95),
    }
    for name, splits, measure, rate in ultrasound_real.experiments(data):
        if name in marks:
            published, mark = marks.pop(name)
            theirs, ours = (ultrasound_real.score(splits, measure, rate, m) for m in METHODS[::-1])
            assert theirs == pytest.approx(published, abs=0.7), name
            assert ours <= mark if measure is ultrasound_real.error else ours >= mark, name
        if not marks:
            break
    assert not marks
