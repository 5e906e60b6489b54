from functools import cache

import numpy as np
import pytest
from scipy.signal import hilbert

from python_backend.core.errors import LimbwiseError
from python_backend.generators.muscle import cues
from python_backend.generators.muscle.amode.tracking import Echoes
from python_backend.generators.muscle.model import MuscleModel
from python_backend.generators.muscle.stream import Stream, decode
from python_backend.generators.muscle.training import train
from python_backend.sensors.forearm import Forearm
from tests import forearms as sim
from tests.forearms import RATE, codes, rmse

METHODS = ["default", "svm", "rbf", "bp"]


@cache
def extensions(per_minute, **options):
    cue = cues.wrist_extensions(RATE, per_minute, 4)
    return sim.perform(sim.forearm(**options), cue, lambda arm: arm.amode()[0])


@cache
def model(method):
    return train(*extensions(22.5), ["wrist"], kind="amode", rate_hz=RATE, method=method)


def pulses(depths, strengths, seed=0):
    """Return frames × 1 × 400 samples, for frames × echoes."""
    at = np.arange(400) - depths[..., None]
    lines = np.sum(strengths[..., None] * np.exp(-((at / 4) ** 2)) * np.cos(1.5 * at), axis=1)
    return (lines + np.random.default_rng(seed).normal(0, 0.02, lines.shape))[:, None]


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("per_minute", [15, 30])
def test_a_model_of_one_speed_holds_at_the_others(method, per_minute):
    lines, truth = extensions(per_minute)

    assert rmse(decode(lines, model(method), RATE), truth) < 0.06


@pytest.mark.parametrize("method", METHODS)
def test_a_saved_model_decodes_the_same_in_any_chunks(method, tmp_path):
    lines = extensions(30)[0]
    model(method).save(tmp_path / "model")
    stream = Stream(MuscleModel.load(tmp_path / "model"), RATE)

    pieces = [stream.decode(piece) for piece in np.split(lines, [1, 2, 9, 40])]

    np.testing.assert_allclose(np.vstack(pieces), decode(lines, model(method), RATE), atol=1e-9)


@pytest.mark.parametrize("method", METHODS)
def test_stills_do_not_affect_each_other(method):
    lines = extensions(30)[0][::3]

    backwards = decode(lines[::-1], model(method), 1)

    np.testing.assert_allclose(backwards[::-1], decode(lines, model(method), 1), atol=1e-9)


def test_pressure_gain_and_new_speckle_change_little():
    lines, truth = extensions(30, day=1, slip_mm=(1.0, 1.0))

    assert rmse(decode(0.4 * lines, model("default"), RATE), truth) < 0.07


@pytest.mark.parametrize("seed", range(4))
def test_a_regular_cue_is_not_learnt_upside_down(seed):
    cue = cues.wrist_extensions(RATE, 30, 10)
    lines, truth = sim.perform(Forearm(seed), cue, lambda arm: arm.amode()[0])

    fitted = train(lines, cue, ["wrist"], kind="amode", rate_hz=RATE)

    assert fitted.about.lag_s < 0.5
    assert rmse(decode(lines, fitted, RATE), truth) < 0.1


def test_envelopes_serve_as_well_as_raw_echoes():
    (learnt, angles), (lines, truth) = extensions(22.5), extensions(30)

    fitted = train(np.abs(hilbert(learnt)), angles, ["wrist"], kind="amode", rate_hz=RATE)

    assert rmse(decode(np.abs(hilbert(lines)), fitted, RATE), truth) < 0.04


def test_several_lines_give_five_fingers_and_a_dead_one_is_left_out():
    def lines(cue):
        signal, truth = sim.perform(sim.forearm(), cue, Forearm.amode)
        return signal * [[0], [1], [1], [1]], truth

    fitted = train(lines(sim.ON_OFF)[0], sim.ON_OFF, cues.FINGERS, kind="amode", rate_hz=RATE)
    signal, truth = lines(sim.GRADED)

    assert rmse(decode(signal, fitted, RATE), truth) < 0.1


def test_tracking_neither_drifts_nor_hops_in_ten_minutes():
    time_s = np.arange(600 * 17)[:, None] / 17
    depths = [60, 230, 255] + np.sin(np.pi * time_s / 2) ** 2 * [0, 30, 36]
    strengths = [1, 0.8, 1] * (1 + 0.3 * np.sin(time_s * [0.3, 0.7, 1.1]))
    strengths[5000:5020, 2] = 0  # The bone fades, beside an echo that looks just like it.
    frames = pulses(depths, strengths)

    _, followed, matches = Echoes.find(frames[:100]).follow(frames, 17)

    assert (matches[5000:5020, 2] == 0).all()
    assert np.abs(followed - depths)[strengths > 0].max() < 1


def test_echoes_that_fade_relax_the_hand():
    lines, truth = extensions(15)
    stream = Stream(model("default"), RATE)
    assert stream.decode(lines[: truth.argmax()])[-1] > 0.8
    ringing = lines[:10] * (np.arange(lines.shape[1]) < 100)

    assert stream.decode(ringing)[-1] < 0.05
    assert "echo_lost" in codes(stream)


def test_one_echo_is_too_few_to_measure_a_thickness():
    depths = 100 + np.arange(30.0)[:, None]

    with pytest.raises(LimbwiseError, match="two clear echoes"):
        train(pulses(depths, depths**0), depths, ["a"], kind="amode", rate_hz=17, method="svm")


def test_a_real_echo_is_followed_where_its_peak_is_for_ten_minutes(data):
    lines = np.load(data / "ultrasound/wulpus_amode/example/data_0.npz")["data_arr"].T[:, None]
    there_and_back = np.tile(np.vstack([lines, lines[::-1]]), (60, 1, 1))

    envelopes, depths, matches = Echoes.find(lines).follow(there_and_back, 20)

    deep = depths[:, -1]
    assert np.median(np.abs(deep - (200 + envelopes[:, 0, 200:].argmax(axis=1)))) < 2
    assert 8 < np.ptp(deep) < 20
    assert np.mean(matches[:, -1] > 0.5) > 0.9
    np.testing.assert_allclose(deep[-200:], deep[200:400])
