"""Target Achievement Control: bring the hand to a posture, and keep it there."""

import random

from python_backend.analysis.control import mean, target_achievement
from python_backend.body.fingers import TRAVEL_DEGREES
from python_backend.session.script_api import Session
from python_backend.session.script_hand import in_words


def exercise(
    session: Session,
    repetitions: int = 3,
    degrees: float = 40.0,
    tolerance: float = 5.0,
    dwell_seconds: float = 2.0,
    timeout_seconds: float = 30.0,
    calibration_repetitions: int = 3,
    movements: str = "",
) -> None:
    order = session.hand.prepare(calibration_repetitions, movements) * repetitions
    random.shuffle(order)
    scores = []
    for movement in order:
        session.say("Rest.")
        session.rest(2)
        with session.trial(movement) as trial:
            session.say(f"Match the coach's hand, and hold: {in_words(movement)}.")
            session.hand.ask(movement, degrees / TRAVEL_DEGREES, tolerance / TRAVEL_DEGREES)
            windows = session.hand.windows(timeout_seconds)
            score = target_achievement(windows, movement, degrees, tolerance, dwell_seconds)
            if score.completion_s is not None:
                session.vibrate("phantom_hand")
        if trial.outcome == "completed":
            scores.append(score)
    session.report("completion_rate", mean(s.completion_s is not None for s in scores))
    session.report("completion_time", mean(s.completion_s for s in scores), "s")
    session.report("overshoots", mean(s.overshoots for s in scores), "a trial")
    session.report("path_efficiency", mean(s.path_efficiency for s in scores))
