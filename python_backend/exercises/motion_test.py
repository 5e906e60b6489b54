"""The Motion Test: how soon, and how surely, each movement that is asked for is recognised."""

import random

from python_backend.analysis.control import mean, motion_test
from python_backend.session.script_api import Session
from python_backend.session.script_hand import in_words


def exercise(
    session: Session,
    repetitions: int = 3,
    timeout_seconds: float = 10.0,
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
            session.say(f"{in_words(movement).capitalize()}.")
            session.hand.ask(movement, 0.7)
            score = motion_test(session.hand.windows(timeout_seconds), movement)
        if trial.outcome == "completed":
            scores.append(score)
    session.report("completion_rate", mean(s.completion_s is not None for s in scores))
    session.report("selection_time", mean(s.selection_s for s in scores), "s")
    session.report("completion_time", mean(s.completion_s for s in scores), "s")
    session.report("accuracy", mean(s.accuracy for s in scores))
