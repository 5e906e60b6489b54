"""What a decoder is asked to reproduce, and how its scores become the user's columns again."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from python_backend.core.errors import LimbwiseError
from python_backend.core.hand import OUTPUTS

Floats = NDArray[np.float64]
MAX_CLASSES = 64


class Form(StrEnum):
    CONTINUOUS = "continuous"  # Angles, forces or glove readings.
    ON_OFF = "on-off"  # Each column is at rest or at full effort. Decoded as a graded effort.
    ONE_HOT = "one-hot"  # Exactly one column is 1 in every row.
    CLASSES = "classes"  # One column of movement numbers.


@dataclass(frozen=True, slots=True)
class Layout:
    """The user's target columns, and the outputs that a decoder has for them.

    A continuous column is an output as it stands. An on-off column is an output from 0 to 1.
    Exclusive movements, one-hot or numbered, have an output each, and the largest wins.
    """

    columns: tuple[str, ...]
    form: Form
    low: tuple[float, ...]  # Per column, over the calibration.
    high: tuple[float, ...]
    classes: tuple[int, ...] = ()  # The numbers in a column of movement numbers, rising.

    @classmethod
    def of(cls, columns: tuple[str, ...], table: Floats, form: Form | None = None) -> Self:
        """Describe a rows × columns table, recognising its form unless told."""
        low, high = table.min(axis=0), table.max(axis=0)
        if np.array_equal(low, high):
            raise LimbwiseError(
                f"The targets ({', '.join(columns)}) are constant, so there is nothing to learn. "
                "Record both rest and movement, and check that the right columns were saved."
            )
        possible = _possible_forms(table)
        if form is None:
            form = next(f for f in possible if f is not Form.CLASSES or _looks_numbered(table))
        elif form not in possible:
            raise LimbwiseError(
                f"The targets cannot be read as {form}. They can be: {', '.join(possible)}."
            )
        classes = np.unique(table).astype(int).tolist() if form is Form.CLASSES else []
        return cls(columns, form, tuple(low.tolist()), tuple(high.tolist()), tuple(classes))

    @property
    def exclusive(self) -> bool:
        """Whether exactly one output is on at a time."""
        return self.form in (Form.ONE_HOT, Form.CLASSES)

    @property
    def graded(self) -> bool:
        """Whether the outputs are efforts that rise from rest, not postures or choices."""
        of_hand = {name.lower() for name in self.columns} <= {*OUTPUTS}
        return self.form is Form.ON_OFF or (self.form is Form.CONTINUOUS and of_hand)

    @property
    def outputs(self) -> tuple[str, ...]:
        return tuple(f"{self.columns[0]} {n}" for n in self.classes) or self.columns

    @property
    def rest(self) -> int | None:
        """Which exclusive output is rest: class 0, or a column named rest or neutral."""
        if self.form is Form.CLASSES:
            return self.classes.index(0) if 0 in self.classes else None
        named = (i for i, name in enumerate(self.columns) if name.lower() in ("rest", "neutral"))
        return next(named, None) if self.exclusive else None

    def to_outputs(self, table: Floats) -> Floats:
        if self.form is Form.CLASSES:
            return np.equal(table, self.classes).astype(float)
        if self.form is Form.ON_OFF:
            return np.greater(table, self.low).astype(float)
        return table

    def to_columns(self, scores: Floats) -> Floats:
        if self.form is Form.CLASSES:
            return np.array(self.classes, float)[scores.argmax(axis=1), None]
        if self.form is Form.ONE_HOT:
            return winners(scores)
        if self.form is Form.ON_OFF:
            graded: Floats = self.low + scores.clip(0, 1) * np.subtract(self.high, self.low)
            return graded
        return scores


def winners(scores: Floats) -> Floats:
    """Return 1 for the largest of each row, and 0 for the rest."""
    one_hot: Floats = np.eye(scores.shape[1])[scores.argmax(axis=1)]
    return one_hot


def _possible_forms(table: NDArray[Any]) -> list[Form]:
    """Return the forms that fit, the most particular first."""
    forms = []
    if np.isin(table, (0, 1)).all() and (table.sum(axis=1) == 1).all():
        forms.append(Form.ONE_HOT)
    if ((table == table.min(axis=0)) | (table == table.max(axis=0))).all():
        forms.append(Form.ON_OFF)
    if table.shape[1] == 1 and (table == table.round()).all():
        forms += [Form.CLASSES] * (len(np.unique(table)) <= MAX_CLASSES)
    return [*forms, Form.CONTINUOUS]


def _looks_numbered(table: Floats) -> bool:
    """Tell movement numbers from an angle that was rounded to whole degrees."""
    values, steps = np.unique(table), np.diff(table[:, 0])
    steps = steps[steps != 0]
    counted = values[0] >= -1 and values[-1] < 2 * len(values) + 2
    # A rounded angle passes through every value on its way up and again on its way down.
    sweeps = len(values) > 8 and (np.abs(steps) <= 2).all() and np.ptp(np.sign(steps)) > 0
    return bool(counted and not sweeps)
