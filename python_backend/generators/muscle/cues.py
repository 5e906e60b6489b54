"""What the patient is asked to do, as one row of five finger efforts per frame."""

import numpy as np

from python_backend.core.hand import FINGERS as FINGERS
from python_backend.generators.muscle.targets import Floats


def on_off(
    rate_hz: float, repetitions: int = 5, hold_s: float = 4.5, ramp_s: float = 1.0
) -> Floats:
    """Rest, then full effort, for each finger from the little one. It takes 275 s by default."""
    time_s = np.arange(round(2 * (hold_s + ramp_s) * rate_hz)) / rate_hz
    corners = np.cumsum([hold_s, ramp_s, hold_s, ramp_s])
    press = np.interp(time_s, corners, [0, 1, 1, 0]) if ramp_s else time_s >= hold_s
    return _in_turn(np.asarray(press, float), repetitions)


def graded(rate_hz: float, repetitions: int = 5) -> Floats:
    """A squared sine up to 0.8 of full effort for each finger. It takes 150 s by default."""
    time_s = np.arange(round(6 * rate_hz)) / rate_hz
    return _in_turn(0.8 * np.sin(np.pi * time_s / 4.5) ** 2 * (time_s < 4.5), repetitions)


def wrist_extensions(rate_hz: float, cycles_per_minute: float, cycles: int = 3) -> Floats:
    """One column, from neutral (0) to full extension (1) and back, at a metronome's pace."""
    per_cycle = 60 / cycles_per_minute * rate_hz
    return np.sin(np.pi * np.arange(round(cycles * per_cycle))[:, None] / per_cycle) ** 2


def _in_turn(press: Floats, repetitions: int) -> Floats:
    return np.tile(np.kron(np.eye(len(FINGERS))[::-1], press[:, None]), (repetitions, 1))
