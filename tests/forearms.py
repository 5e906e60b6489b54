"""Short recordings of a small simulated forearm."""

from functools import cache

import numpy as np

from python_backend.generators.muscle import cues
from python_backend.generators.muscle.training import train
from python_backend.sensors.forearm import WRIST_RANGE_RAD, Forearm

RATE = 10.0
ON_OFF = cues.on_off(RATE, 2, hold_s=1.5, ramp_s=0)
GRADED = cues.graded(RATE, 1)


def forearm(slip_mm=(0.0, 0.0), **options):
    arm = Forearm(1, **{"image_shape": (250, 240), "lag_s": 0.3} | options)
    arm.slip_mm = slip_mm
    return arm


def perform(arm, cue, look=Forearm.bmode):
    """Return the signal and the true activation. A cue of one column is the wrist's."""
    seen, truth = [], []
    wrist = cue.shape[1] == 1
    for row in cue:
        arm.step(np.zeros(5) if wrist else row, wrist * row[0] * WRIST_RANGE_RAD, 1 / RATE)
        seen.append(look(arm))
        truth.append(arm.activation[5:] if wrist else arm.activation[:5])
    return np.array(seen), np.array(truth)


@cache
def calibration():
    return perform(forearm(), ON_OFF)[0]


@cache
def graded(slip_mm=(0.0, 0.0), day=0):
    return perform(forearm(slip_mm, day=day), GRADED)


@cache
def model(method="default"):
    return train(calibration(), ON_OFF, cues.FINGERS, kind="bmode", rate_hz=RATE, method=method)


def rmse(decoded, truth):
    return np.sqrt(np.mean((decoded - truth) ** 2))


def codes(stream):
    return [notice.code for notice in stream.notices]
