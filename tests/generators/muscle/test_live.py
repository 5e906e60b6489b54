from threading import Event

import numpy as np
import pytest

from python_backend.core.errors import LimbwiseError
from python_backend.core.hand import RELAXED, Cued, making
from python_backend.core.signals import ForceSample, SignalSample
from python_backend.formats.signals import Labels, Signal
from python_backend.generators.muscle.files import read_targets
from python_backend.generators.muscle.live import LiveDecoder
from python_backend.generators.muscle.teacher import Teacher
from python_backend.generators.muscle.training import Recorder
from python_backend.sensors.forearm import Forearm
from tests import forearms


def perform(decoder, arm, goal, purpose="", seconds=1.0):
    for _ in range(round(seconds * 25)):
        arm.step(goal[:5], 0.0, 0.04)
        decoded = decoder.take(SignalSample(0, arm.emg(20, 500)), purpose, np.tile(goal, (20, 1)))
    return decoded


def test_emg_is_decoded_throughout_a_retraining_and_follows_graded_effort(monkeypatch):
    done, arm = Event(), Forearm(lag_s=0)
    decoder = LiveDecoder("emg", 500, (8,), None, "left", wake=done.set)

    def teach(purpose, finger):
        done.clear()
        for effort in (0, 0.5, 1) * 3 + (0,):
            perform(decoder, arm, making(finger, effort), purpose)
        decoder.conclude(purpose)

    teach("calibrate", "index")
    assert done.wait(60)
    assert decoder.results()[0].passed
    release, train = Event(), Recorder.train
    monkeypatch.setattr(Recorder, "train", lambda *a, **k: release.wait(60) and train(*a, **k))
    teach("retrain", "little")
    assert perform(decoder, arm, making("index"))[0][1] > 0.7
    assert not decoder.results()
    release.set()
    assert done.wait(60)
    assert decoder.results()[0].passed
    for finger, output in (("index", 1), ("little", 4)):
        seen = [perform(decoder, arm, making(finger, 0.6), seconds=0.2)[0] for _ in range(10)]
        assert np.mean(seen[3:], axis=0)[output] == pytest.approx(0.6, abs=0.12)


def test_a_calibration_without_a_signal_fails_in_words():
    decoder = LiveDecoder("emg", 500, (8,), None, "left")
    decoder.conclude("calibrate")
    (result,) = decoder.results()
    assert not result.passed
    assert "No signal" in result.message


def test_a_model_trained_on_files_moves_the_fingers_that_it_names(tmp_path):
    forearms.model().save(path := tmp_path / "m")
    with pytest.raises(LimbwiseError, match="frame size"):
        LiveDecoder("bmode", 10, (100, 100), None, "left", path)
    decoder = LiveDecoder("bmode", 10, (250, 240), None, "left", path)
    frames = forearms.calibration()[:29]  # Rest, and then the little finger.
    efforts, newtons = decoder.take(SignalSample(0, frames), "", np.zeros((29, 6)))
    assert efforts == pytest.approx(making("little"), abs=0.2)
    assert newtons is None


def test_one_force_sensor_is_the_cued_fingers_and_a_silent_one_teaches_nothing():
    teacher = Teacher(force=True, glove=False)
    teacher.cue(Cued(1.0, making("ring"), "calibrate"))
    teacher.cue(Cued(2.0, RELAXED, "calibrate"))
    teacher.measure(ForceSample(2.1, (4.0,)))
    assert teacher.targets(np.array([0.5]))[0] == ""
    assert teacher.targets(np.array([2.2]))[1].tolist() == [[0, 0, 0, 4, 0, 0]]
    assert np.isnan(teacher.targets(np.array([3.0]))[1][0, :5]).all()


def test_a_column_may_name_a_whole_set_of_labels():
    sets = {
        "movement": Labels(("movement",), np.zeros((4, 1))),
        "glove": Labels(("glove_1", "glove_2"), np.ones((4, 2))),
    }
    signal = Signal.of(np.zeros((4, 8)), find_labels=lambda: sets)
    assert read_targets(signal, None, ["Glove"])[0] == ("glove_1", "glove_2")
    assert read_targets(signal, None, ["glove_2", "movement"])[0] == ("movement", "glove_2")
