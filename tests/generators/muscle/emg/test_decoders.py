from functools import cache

import numpy as np
import pytest
from scipy.signal import lfilter

from python_backend.core.errors import LimbwiseError
from python_backend.formats.signals import read_signal
from python_backend.generators.muscle.model import MuscleModel
from python_backend.generators.muscle.stream import Stream, decode
from python_backend.generators.muscle.training import train

RATE = 200
# Four muscles under a ring of eight electrodes, unevenly placed as on an arm.
PLACES, WIDTHS = np.array([[0.3], [2.0], [4.6], [6.1]]), np.array([[0.7], [1.3], [0.9], [0.6]])
REACH = np.exp(-0.5 * (((np.arange(8) - PLACES + 4) % 8 - 4) / WIDTHS) ** 2)
CUE = np.repeat([0, 1, 0, 2, 0, 3, 0, 4] * 3, 2 * RATE)
TEST = np.repeat([0, 3, 1, 4, 2, 0, 2, 4, 1, 3], 2 * RATE)
SETTLED = np.arange(len(TEST)) % (2 * RATE) > 0.3 * RATE


def efforts(classes):
    return np.eye(5)[classes, 1:]


def emg(effort, seed=1, reach=REACH):
    spread = np.sqrt(1 + (20 * effort) ** 2 @ reach**2)
    return spread * np.random.default_rng(seed).standard_normal(spread.shape)


def envelope(samples):
    return lfilter([0.2], [1, -0.8], np.abs(samples), axis=0)


@cache
def classifier(method="default"):
    return train(emg(efforts(CUE), 0), CUE, ["class"], kind="emg", rate_hz=RATE, method=method)


def run(samples, model=None):
    stream = Stream(model or classifier(), RATE, live=False)
    return stream.decode(samples)[:, 0], {n.code: n.message for n in stream.notices}


def right(decoded):
    return np.mean((decoded == TEST)[SETTLED])


@pytest.mark.parametrize("method", ["default", "htd"])
def test_movements_are_told_apart_in_an_order_never_seen(method):
    decoded, notices = run(emg(efforts(TEST)), classifier(method))
    assert right(decoded) > 0.97
    assert not notices


def test_a_new_movement_is_followed_within_150_ms_and_the_model_says_so():
    hits = (run(emg(efforts(TEST)))[0] == TEST).reshape(-1, 2 * RATE)[1:]
    measured = np.median(hits.argmax(axis=1)) / RATE
    assert measured < 0.15
    assert Stream(classifier(), RATE).delay_s == pytest.approx(measured, abs=0.05)


@pytest.mark.parametrize("method", ["default", "htd"])
def test_scores_depend_neither_on_chunks_nor_on_the_future(method):
    samples = np.roll(emg(efforts(TEST)), 3, axis=1)
    samples[3000:3200, 2], samples[3400:3500], samples[3700:, 5] = (
        0,
        np.nan,
        1e4 * samples[3700:, 5],
    )
    whole, pieces = classifier(method).decoder(), classifier(method).decoder()
    whole.reset(RATE), pieces.reset(RATE)
    cuts = np.unique([1, 2, 3, *np.random.default_rng(0).integers(1, len(samples), 300)])
    parts = [pieces.decode(part) for part in np.split(samples, cuts)]
    np.testing.assert_allclose(np.concatenate(parts), whole.decode(samples), atol=1e-8)


@pytest.mark.parametrize("mains_hz", [50, 50.1, 60])
def test_hum_and_an_offset_that_the_calibration_lacked_change_nothing(mains_hz):
    phase = 2 * np.pi * mains_hz * np.arange(len(TEST))[:, None] / RATE
    decoded, _ = run(emg(efforts(TEST)) + 30 * np.sin(phase) + 5 * np.sin(3 * phase) + 512)
    assert right(decoded) > 0.95


@pytest.mark.parametrize(
    ("value", "code"),
    [
        (0, "dead_channel"),
        (127, "dead_channel"),
        (np.nan, "dead_channel"),
        (np.random.default_rng(2).normal(0, 30, len(TEST)), "loose_channel"),
    ],
)
def test_a_faulty_channel_is_named_and_left_out_until_it_recovers(value, code):
    good = emg(efforts(TEST))
    faulty = good.copy()
    faulty[:, 2] = value
    decoded, notices = run(faulty)
    assert right(decoded) > 0.9
    assert list(notices) == [code]
    assert "channel 3 " in notices[code]
    decoded, notices = run(np.vstack([faulty, good]))
    assert right(decoded[len(good) :]) > 0.95
    assert not notices


def test_a_channel_that_was_dead_in_the_calibration_is_never_trusted():
    samples = emg(efforts(CUE), 0) * (np.arange(8) != 4)
    model = train(samples, CUE, ["class"], kind="emg", rate_hz=RATE)
    decoded, notices = run(emg(efforts(TEST)), model)
    assert right(decoded) > 0.95
    assert "channel 5 " in notices["dead_channel"]


@pytest.mark.parametrize("method", ["default", "htd"])
@pytest.mark.parametrize("lost", [0, np.nan, np.inf])
def test_losing_the_signal_mid_grip_relaxes_the_hand(method, lost):
    samples = emg(efforts(np.repeat([0, 2, 2], RATE)))
    samples[2 * RATE :] = lost
    decoded, notices = run(samples, classifier(method))
    assert decoded[2 * RATE - 1] == 2
    assert not decoded[int(2.3 * RATE) :].any()
    assert "signal_lost" in notices


def test_a_turned_armband_is_found_after_a_few_movements():
    decoded, notices = run(np.roll(emg(efforts(np.tile(TEST, 2))), 3, axis=1))
    assert right(decoded[len(TEST) :]) > 0.95
    assert "3 electrodes" in notices["armband_turned"]


def test_one_movement_held_for_long_is_never_taken_for_a_turn():
    assert not run(np.roll(emg(efforts(np.full(30 * RATE, 2))), 2, axis=1))[1]


def test_a_pattern_unlike_any_movement_is_rejected():
    strange = emg(np.ones((4 * RATE, 1)), reach=np.array([[0.8, 0, 0.7, 0, 0.9, 0, 0, 0.1]]))
    assert np.mean(run(strange)[0] == 0) > 0.8
    assert np.mean(run(strange, classifier("htd"))[0] == 0) < 0.2


def test_late_on_off_cues_give_graded_and_combined_efforts():
    late = np.roll(efforts(CUE), RATE // 2, axis=0)
    model = train(emg(late, 0), efforts(CUE), list("abcd"), kind="emg", rate_hz=RATE)
    wanted = np.array([[0, 0, 0, 0], [0, 0.3, 0, 0], [0, 0.6, 0, 0], [0, 1, 0, 0], [1, 0, 1, 0]])
    decoded = decode(emg(np.repeat(wanted, 3 * RATE, axis=0)), model, RATE)
    assert model.about.lag_s == pytest.approx(0.5, abs=0.12)
    held = decoded.reshape(5, -1, 4)[:, RATE:].mean(axis=1)
    np.testing.assert_allclose(held, wanted, atol=0.25)
    assert (np.diff(held[:4, 1]) > 0.1).all()


def test_an_envelope_gives_proportional_angles_in_any_unit_and_at_another_rate(tmp_path):
    def recording(seconds, seed):
        time = np.arange(seconds * RATE)[:, None] / RATE + 100 * seed
        effort = np.maximum(np.sin(time * [0.9, 1.3, 0.7, 1.9]), 0)
        return 1e-6 * envelope(emg(effort, seed)), 60 * (effort[:, :2] - effort[:, 2:])

    train(*recording(60, 0), ["finger", "wrist"], kind="emg", rate_hz=RATE).save(tmp_path / "m")
    model, (samples, angles) = MuscleModel.load(tmp_path / "m"), recording(20, 1)
    assert not model.settings["raw"]
    for skip in 1, 2:
        error = decode(samples[::skip], model, RATE / skip) - angles[::skip]
        assert (error.var(axis=0) < 0.15 * angles.var(axis=0)).all()


def test_rows_a_second_apart_are_not_smeared():
    classes = np.random.default_rng(0).integers(5, size=200)
    levels = 0.1 + efforts(classes) @ REACH + np.random.default_rng(1).uniform(0, 0.05, (200, 8))
    model = train(levels[:150], classes[:150], ["class"], kind="emg", rate_hz=1)
    assert np.array_equal(decode(levels[150:], model, 1)[:, 0], classes[150:])


def test_one_channel_is_enough_for_a_switch():
    samples = emg(efforts(CUE))[:4000, 0]
    model = train(samples, CUE[:4000] == 1, ["grip"], kind="emg", rate_hz=RATE)
    assert np.mean(decode(emg(efforts(TEST))[:, 0], model, RATE)[:, 0].round() == (TEST == 1)) > 0.9


def test_raw_emg_at_another_rate_is_refused():
    with pytest.raises(LimbwiseError, match="calibrated at 200 Hz"):
        Stream(classifier(), 1000)


@pytest.mark.parametrize(
    ("samples", "cause"),
    [(np.ones((400, 8)), "flat"), (np.eye(400), "400 channels"), (np.eye(20), "under a second")],
)
def test_a_calibration_that_cannot_work_names_the_cause(samples, cause):
    with pytest.raises(LimbwiseError, match=cause):
        train(samples, np.arange(len(samples)) // 10 % 2, ["grip"], kind="emg", rate_hz=RATE)


def test_a_real_armband_session_is_read_better_than_by_the_baseline(data):
    learn, test = (
        read_signal(data / "emg/myo_armband/Female0" / s) for s in ("training0", "Test0")
    )
    scores = {}
    for method in "default", "htd":
        cue = learn.labels["gesture"].values
        model = train(learn, cue, ["gesture"], kind="emg", rate_hz=learn.rate, method=method)
        scores[method] = np.mean(decode(test, model, test.rate) == test.labels["gesture"].values)
    assert scores["default"] > scores["htd"] > 0.85
