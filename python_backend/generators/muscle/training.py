"""Calibration: from a signal and what was cued to a model and its verdicts."""

from collections.abc import Sequence
from typing import Any, get_args

import numpy as np
from msgspec.structs import replace
from numpy.typing import ArrayLike, NDArray

from python_backend.core.errors import LimbwiseError, no_such
from python_backend.formats.signals import Signal
from python_backend.generators.muscle import decoder as decoders
from python_backend.generators.muscle.lag import performed
from python_backend.generators.muscle.model import Description, MuscleModel, Side
from python_backend.generators.muscle.stream import as_rows, checked_rate, chunks_of
from python_backend.generators.muscle.targets import Floats, Form, Layout
from python_backend.generators.muscle.verdict import held_out_rows, judge

MAX_COLUMNS = 256


def train(
    signal: Signal | NDArray[Any],
    targets: ArrayLike,
    columns: Sequence[str],
    *,
    kind: str,
    rate_hz: float,
    method: str = "default",
    form: str | None = None,
    patient: str | None = None,
    side: str | None = None,
    force_sensor: bool = False,
    row_shape: tuple[int, ...] | None = None,
) -> MuscleModel:
    """Calibrate on a signal and one row of `targets` for each of its rows.

    A row of targets with a NaN is not learnt from. `form` overrides how the targets are read.
    `row_shape` is for a signal that was condensed as it arrived: see `Recorder`.
    """
    decoder_type = decoders.method(kind, method)
    sides: dict[str, Side] = {name: name for name in get_args(Side)}
    if side is not None and side.lower() not in sides:
        raise LimbwiseError(no_such("side", side, sides))
    calibration = calibration_of(signal, targets, columns, kind=kind, rate_hz=rate_hz, form=form)
    layout, outputs, known = calibration.layout, calibration.targets, calibration.learn
    about = Description(
        kind=kind,
        method=method,
        rate_hz=calibration.rate_hz,
        row_shape=row_shape or next(iter(calibration.chunks())).shape[1:],
        layout=layout,
        relaxed=_relaxed(layout, outputs),
        patient=patient,
        side=sides.get((side or "").lower()),
        force_sensor=force_sensor,
    )
    held_out = held_out_rows(layout, about.efforts(outputs)) & known
    if held_out.any():
        decoder, scores = decoder_type.fit_and_test(calibration, held_out)
    else:
        decoder, scores = decoder_type.fit(calibration), outputs
    decoder.reset(about.rate_hz)
    cue, settled = performed(calibration, round(max(decoder.lag_s, 0) * about.rate_hz))
    cue, scores = cue[held_out & settled], about.relax(scores[held_out & settled])
    verdicts = judge(layout, cue, scores, about.efforts(cue), about.efforts(scores))
    about = replace(about, lag_s=float(decoder.lag_s), verdicts=verdicts)
    return MuscleModel(about, *decoder.save())


def calibration_of(
    signal: Signal | NDArray[Any],
    targets: ArrayLike,
    columns: Sequence[str],
    *,
    kind: str,
    rate_hz: float,
    form: str | None = None,
) -> decoders.Calibration:
    """Check a signal against its targets, and join them."""
    if form is not None and form not in list(Form):
        raise LimbwiseError(no_such("form of targets", form, Form))
    as_rows(next(chunks_of(signal)), kind)
    table, known = _table(targets, columns, len(signal))
    layout = Layout.of(tuple(columns), table, Form(form) if form else None)
    return decoders.Calibration(
        lambda: (as_rows(chunk, kind) for chunk in chunks_of(signal)),
        layout.to_outputs(table),
        layout,
        checked_rate(rate_hz),
        known,
    )


class Recorder:
    """Gathers a live calibration, doing what work it can as each row arrives."""

    def __init__(self, kind: str, columns: Sequence[str], method: str = "default") -> None:
        self._kind, self._columns, self._method = kind, columns, method
        self._condense = decoders.method(kind, method).condense
        self._rows: list[NDArray[Any]] = []
        self._cues: list[Floats] = []
        self._row_shape: tuple[int, ...] | None = None

    def add(self, chunk: NDArray[Any], cued: ArrayLike) -> None:
        """Take the next rows of the signal, and a row of the columns for each."""
        chunk = as_rows(chunk, self._kind)
        if self._row_shape not in (None, chunk.shape[1:]):
            raise LimbwiseError("The frame size changed during the calibration. Start it again.")
        self._row_shape = chunk.shape[1:]
        self._rows.append(np.array(self._condense(chunk)))
        self._cues.append(np.array(cued, float).reshape(len(chunk), len(self._columns)))

    def train(self, rate_hz: float, **options: Any) -> MuscleModel:
        """Calibrate on everything so far. The options are those of `train`."""
        if not self._rows:
            raise LimbwiseError("No signal arrived during the calibration. Check the sensor.")
        return train(
            np.concatenate(self._rows),
            np.concatenate(self._cues),
            self._columns,
            kind=self._kind,
            rate_hz=rate_hz,
            method=self._method,
            row_shape=self._row_shape,
            **options,
        )


def _table(
    targets: ArrayLike, columns: Sequence[str], rows: int
) -> tuple[Floats, NDArray[np.bool_]]:
    """Return the targets with their gaps filled from the row before, and the rows without gaps."""
    table = np.asarray(targets, float)
    if len(table) != rows:
        raise LimbwiseError(
            f"The signal has {rows} frames or samples, but the targets have {len(table)} rows. "
            "Give one row of targets for each, and check that time comes first in the signal."
        )
    table = table.reshape(rows, -1)
    if table.shape[1] != len(columns) or len(columns) > MAX_COLUMNS:
        raise LimbwiseError(
            f"The targets have {table.shape[1]} columns and {len(columns)} names. "
            f"Give each column a name, and at most {MAX_COLUMNS} columns."
        )
    known = np.isfinite(table).all(axis=1)
    if not known.any():
        raise LimbwiseError("Every row of the targets has an empty cell. Fill or drop that column.")
    source = np.maximum.accumulate(np.where(known, np.arange(rows), known.argmax()))
    return table[source], known


def _relaxed(layout: Layout, outputs: Floats) -> tuple[float, ...]:
    if layout.exclusive:
        rest = np.eye(len(layout.outputs))[[layout.rest or 0]]
        return tuple(layout.to_columns(rest)[0].tolist())
    if layout.form is Form.ON_OFF:
        return layout.low
    # Zero is rest for a force or an angle. A raw glove reading never gets there.
    nearest = np.clip(0.0, layout.low, layout.high)
    reaches_zero = np.abs(nearest) <= 0.1 * np.subtract(layout.high, layout.low)
    return tuple(np.where(reaches_zero, nearest, np.median(outputs, axis=0)).tolist())
