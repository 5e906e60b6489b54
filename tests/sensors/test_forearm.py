import numpy as np
import pytest
from scipy.signal import hilbert

from python_backend.sensors.forearm import Forearm

INDEX = [0, 1, 0, 0, 0]


def held(efforts=(0,) * 5, wrist_rad=0.0, **options):
    arm = Forearm(**{"image_shape": (130, 130)} | options)
    for _ in range(20):
        arm.step(efforts, wrist_rad, 0.05)
    return arm


def test_the_muscle_follows_its_intention_after_the_lag():
    arm, forces = Forearm(lag_s=0.3, noise=0), []
    for _ in range(100):
        arm.step(INDEX, 0, 0.01)
        forces.append(arm.activation[1])

    assert np.flatnonzero(forces)[0] == 30
    assert forces[-1] == pytest.approx(1, abs=0.01)


def test_a_seed_is_a_person():
    np.testing.assert_array_equal(held().bmode(), held().bmode())
    assert (held(seed=1).bmode() != held().bmode()).mean() > 0.9


def test_a_slip_moves_the_image():
    arm = held(noise=0)
    before = arm.bmode()

    arm.slip_mm = (3.0, 0.0)

    np.testing.assert_array_equal(arm.bmode()[:, :-10], before[:, 10:])


def test_a_finger_changes_its_own_part_of_the_image():
    change = np.abs(held(INDEX, noise=0).bmode().astype(int) - held(noise=0).bmode())

    assert change[25:55, 70:100].mean() > 3 * change[100:, :30].mean()


def test_extension_pushes_the_bone_echo_deeper():
    def bone(arm):
        return 900 + np.abs(hilbert(arm.amode()[0]))[900:].argmax()

    assert bone(held(wrist_rad=1.4)) > bone(held()) + 100


def test_effort_raises_the_emg_of_nearby_electrodes():
    rise = held(INDEX).emg(500).std(axis=0) / held().emg(500).std(axis=0)

    assert rise[1] > 10
    assert rise[5] < 1.5
