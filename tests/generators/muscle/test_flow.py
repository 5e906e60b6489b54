import json
from dataclasses import replace
from zipfile import ZipFile

import numpy as np
import pytest

from python_backend.core.errors import FormatError, LimbwiseError
from python_backend.generators.muscle import cues
from python_backend.generators.muscle.check import rest_and_grip
from python_backend.generators.muscle.model import MuscleModel
from python_backend.generators.muscle.stream import Stream, decode
from python_backend.generators.muscle.targets import Form, Layout
from python_backend.generators.muscle.training import Recorder, train
from python_backend.generators.muscle.verdict import Grade, held_out_rows
from tests import forearms as sim
from tests.forearms import ON_OFF, RATE, codes

METHODS = ["default", "planes"]
CLASSES = ON_OFF @ np.arange(1, 6)[:, None]


def fit(targets=ON_OFF, columns=cues.FINGERS, rows=300, **options):
    options = {"kind": "bmode", "rate_hz": RATE} | options
    return train(sim.calibration()[:rows], targets[:rows], columns, **options)


@pytest.mark.parametrize(
    ("table", "form"),
    [
        (ON_OFF, Form.ON_OFF),
        (20 * ON_OFF[:, :1], Form.ON_OFF),
        (np.eye(3)[[0, 0, 1, 2]], Form.ONE_HOT),
        (CLASSES, Form.CLASSES),
        (np.arange(13).repeat(5)[:, None], Form.CLASSES),
        (sim.GRADED, Form.CONTINUOUS),
        (np.array([[0], [30], [60], [30]]), Form.CONTINUOUS),
        (np.round(20 * cues.wrist_extensions(30, 15)), Form.CONTINUOUS),
    ],
)
def test_targets_are_recognised_and_come_back_as_given(table, form):
    layout = Layout.of(tuple("abcde"[: table.shape[1]]), table.astype(float))

    assert layout.form is form
    np.testing.assert_array_equal(layout.to_columns(layout.to_outputs(table)), table)


def test_numbered_movements_decode_to_their_numbers():
    decoded = decode(sim.calibration()[150:], fit(CLASSES, ["movement"], 150), RATE)

    assert set(decoded.flat) == {0, 1, 2, 3, 4, 5}
    assert np.mean(decoded[3:] == CLASSES[150:-3]) > 0.95


@pytest.mark.parametrize("lag_s", [0.0, 1.0])
def test_the_lag_behind_the_cue_is_found(lag_s):
    frames = sim.perform(sim.forearm(lag_s=lag_s, image_shape=(100, 100)), ON_OFF)[0]

    about = train(frames, ON_OFF, cues.FINGERS, kind="bmode", rate_hz=RATE).about

    assert about.lag_s == pytest.approx(lag_s, abs=0.11)


def test_whole_last_repetitions_are_held_out():
    for cue in (cues.on_off(RATE, 3, ramp_s=0), cues.graded(RATE, 3)):
        held_out = held_out_rows(Layout.of(cues.FINGERS, cue), cue)

        assert np.count_nonzero(np.diff(held_out)) == 1
        assert held_out[-1]
        assert held_out.mean() == pytest.approx(1 / 3, abs=0.04)


def test_a_sound_calibration_is_good_and_a_single_round_is_untested():
    assert {verdict.grade for verdict in sim.model().about.verdicts} == {Grade.GOOD}
    assert {verdict.grade for verdict in fit(rows=150).about.verdicts} == {Grade.UNTESTED}


def test_a_finger_that_the_patient_cannot_move_apart_is_named():
    done = ON_OFF.copy()
    done[:, 3], done[:, 4] = ON_OFF[:, 3] + ON_OFF[:, 4], 0
    done[:, 0] = 0
    frames = sim.perform(sim.forearm(), done)[0]

    about = train(frames, ON_OFF, cues.FINGERS, kind="bmode", rate_hz=RATE).about

    thumb, index, _, ring, little = about.verdicts
    assert (thumb.grade, index.grade) == (Grade.POOR, Grade.GOOD)
    assert "confused with little" in ring.advice or "confused with ring" in little.advice


@pytest.mark.parametrize("method", METHODS)
def test_decoding_is_causal_and_the_same_in_any_chunks_after_saving(method, tmp_path):
    frames = sim.graded((2.0, 0.4))[0][:60]
    sim.model(method).save(tmp_path / "model")
    stream = Stream(MuscleModel.load(tmp_path / "model"), RATE)

    pieces = [stream.decode(piece) for piece in np.split(frames[:40], [1, 1, 8, 30])]

    whole = decode(frames, sim.model(method), RATE)
    np.testing.assert_allclose(np.vstack(pieces), whole[:40], atol=1e-9)


def test_a_live_calibration_gives_the_same_model():
    recorder = Recorder("bmode", cues.FINGERS)
    for frame, cue in zip(sim.calibration(), ON_OFF):
        recorder.add(frame[None], cue)

    live = recorder.train(RATE)

    assert live.about == sim.model().about
    np.testing.assert_array_equal(live.arrays["weights"], sim.model().arrays["weights"])


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("fault", [0.0, np.nan])
def test_a_lost_signal_relaxes_the_hand_until_it_returns(method, fault):
    pressing, stream = sim.calibration()[25:31], Stream(sim.model(method), RATE)
    assert stream.decode(pressing)[-1, 4] > 0.7

    assert not stream.decode(np.full((2, *pressing.shape[1:]), fault)).any()
    assert codes(stream) == ["signal_lost"]
    assert stream.decode(pressing)[-1, 4] > 0.7
    assert codes(stream) == []


def test_a_frozen_scanner_does_not_hold_a_grip():
    frozen, stream = sim.calibration()[28:29].repeat(7, axis=0), Stream(sim.model(), RATE)

    assert stream.decode(frozen)[-1, 4] > 0.7
    assert not stream.decode(frozen)[-1].any()
    assert codes(stream) == ["signal_frozen"]


def test_a_model_refuses_another_patient_or_side():
    model = fit(rows=60, patient="P1", side="Left")

    Stream(model, RATE, patient="P1", side="left")
    for patient, side in (("P2", "left"), (None, "left"), ("P1", "right"), ("P1", None)):
        with pytest.raises(LimbwiseError, match=r"patient|left arm"):
            Stream(model, RATE, patient=patient, side=side)


def test_only_a_force_sensor_gives_newtons():
    newtons = 30 * sim.graded()[1]
    options = {"kind": "bmode", "rate_hz": RATE, "force_sensor": True}
    stream = Stream(train(sim.graded()[0], newtons, cues.FINGERS, **options), RATE)

    assert stream.about.newtons(stream.decode(sim.graded()[0])).max() == pytest.approx(24, abs=4)
    assert stream.efforts.max() == pytest.approx(1, abs=0.05)
    with pytest.raises(LimbwiseError, match="not newtons"):
        sim.model().about.newtons(newtons)


def test_the_check_at_a_later_visit_needs_both_rest_and_grip():
    rest, grip = (sim.perform(sim.forearm(), np.full((20, 5), level))[0] for level in (0, 1))

    def check(*signals):
        return rest_and_grip(Stream(sim.model(), RATE), *signals)

    assert check(rest, grip).passed
    assert not check(rest, rest).passed
    assert "At rest" in check(grip, grip).message


def test_rows_without_a_target_are_not_learnt():
    gappy = ON_OFF.copy()
    gappy[40:80] = np.nan

    assert sim.rmse(decode(sim.graded()[0], fit(gappy), RATE), sim.graded()[1]) < 0.05


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"targets": ON_OFF[:299]}, "300 frames or samples, but the targets have 299"),
        ({"targets": 0 * ON_OFF}, "constant"),
        ({"targets": np.nan * ON_OFF}, "empty cell"),
        ({"columns": ["a"]}, "5 columns and 1 names"),
        ({"kind": "emg"}, "samples × channels"),
        ({"kind": "b-mode"}, "Did you mean 'bmode'"),
        ({"method": "plane"}, "Did you mean 'planes'"),
        ({"rate_hz": 0}, "rate"),
        ({"side": "both"}, "left, right"),
        ({"form": "classes"}, "cannot be read as classes"),
    ],
)
def test_a_bad_calibration_names_its_cause(options, cause):
    with pytest.raises(LimbwiseError, match=cause):
        fit(**options)


def test_a_wrong_frame_size_names_both_sizes():
    with pytest.raises(LimbwiseError, match=r"frame size is 200 × 240.*250 × 240"):
        decode(sim.calibration()[:, :200], sim.model(), RATE)


@pytest.mark.parametrize("name", ["weights", "postures", "centres"])
@pytest.mark.parametrize("harm", [lambda a: a[..., :-1], lambda a: a * np.nan])
def test_a_model_with_a_bad_array_is_damaged(name, harm, tmp_path):
    arrays = sim.model().arrays
    replace(sim.model(), arrays=arrays | {name: harm(arrays[name])}).save(tmp_path / "model")

    with pytest.raises(FormatError, match="damaged"):
        MuscleModel.load(tmp_path / "model")


def test_a_model_without_its_description_is_damaged(tmp_path):
    with ZipFile(tmp_path / "model", "w") as archive:
        archive.writestr("model.json", json.dumps({"version": 1, "kind": "muscle", "settings": {}}))

    with pytest.raises(FormatError, match="damaged"):
        MuscleModel.load(tmp_path / "model")
