"""From a model's columns, whatever their order and units, to the hand's six efforts."""

import numpy as np

from python_backend.core.errors import LimbwiseError
from python_backend.core.hand import FINGERS, OUTPUTS, Efforts, Judged, as_efforts
from python_backend.generators.muscle.model import Description
from python_backend.generators.muscle.targets import Floats

_STILL = 0.04  # Less effort than this is noise, which would make a resting hand tremble.
_WHOLE_HAND = ("grip", "fist")


class HandMap:
    def __init__(self, about: Description) -> None:
        self._about, names = about, [name.strip().lower() for name in about.layout.columns]
        whole = next((i for i, name in enumerate(names) if name in _WHOLE_HAND), None)
        found = {
            output: names.index(output) if output in names else whole if output in FINGERS else None
            for output in OUTPUTS
        }
        self._columns = {output: column for output, column in found.items() if column is not None}
        if not self._columns or about.layout.classes:
            raise LimbwiseError(
                f"This model's columns ({', '.join(names)}) are not parts of a hand. Train it on "
                f"columns named {', '.join(OUTPUTS)} or grip, or calibrate in the visit."
            )
        # What was judged poor stays at rest, or it would twitch with every other movement.
        poor = [name for name, verdict in self.verdicts.items() if verdict.grade == "poor"]
        self._moving = [None if output in poor else found[output] for output in OUTPUTS]

    @property
    def verdicts(self) -> dict[str, Judged]:
        chosen = {output: self._about.verdicts[column] for output, column in self._columns.items()}
        return {name: Judged(str(v.grade), v.score, v.advice) for name, v in chosen.items()}

    def efforts(self, columns: Floats, sizes: Floats) -> Efforts:
        """Take one row of decoded columns, and its efforts, which have no sign."""
        signed = np.sign(columns - self._about.relaxed) * (sizes - _STILL).clip(0) / (1 - _STILL)
        *fingers, wrist = self._pick(signed)
        return as_efforts([*(max(effort, 0.0) for effort in fingers), wrist])

    def newtons(self, columns: Floats) -> tuple[float, ...] | None:
        if not self._about.force_sensor:
            return None
        return tuple(max(force, 0.0) for force in self._pick(columns)[: len(FINGERS)])

    def _pick(self, row: Floats) -> list[float]:
        return [0.0 if column is None else float(row[column]) for column in self._moving]
