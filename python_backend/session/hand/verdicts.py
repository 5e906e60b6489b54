"""Telling the therapist how a calibration came out."""

from python_backend.core.events import Noticed
from python_backend.core.hand import Concluded
from python_backend.session.stage import Stage


def announce(stage: Stage, result: Concluded) -> None:
    _tell(stage, "calibration", result.message, result.passed)
    for name, verdict in result.verdicts.items():
        text = f"{name.title()}: {verdict.grade}. {verdict.advice}"
        _tell(stage, name, text, verdict.grade == "good")
        if verdict.score is not None:
            stage.set_parameter(f"verdict_{name}", verdict.score)


def _tell(stage: Stage, subject: str, text: str, well: bool) -> None:
    """Good news is told once. Bad news stays among the scene's notices."""
    stage.notice(subject, "" if well else text)
    if well:
        stage.events.append(Noticed(stage.now_s, subject, text))
