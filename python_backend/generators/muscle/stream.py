"""Decoding a signal as it arrives, or from a recording."""

from collections.abc import Iterator
from dataclasses import replace
from math import isfinite
from typing import Any

import numpy as np
from numpy.typing import NDArray

from python_backend.core.errors import LimbwiseError
from python_backend.formats.signals import Signal
from python_backend.generators.muscle.decoder import Decoder, Notice
from python_backend.generators.muscle.model import MuscleModel
from python_backend.generators.muscle.targets import Floats

FROZEN_S = 1.0
_LOST = Notice(
    "signal_lost", "The signal is lost, so the hand is relaxed. Check the sensor and its cable."
)
_FROZEN = Notice(
    "signal_frozen",
    "The signal has stopped changing, so the hand is relaxed. Unfreeze or reconnect the device.",
)


class Stream:
    """One pass of a model over a signal. Rows come in chunks of any length, time first.

    A `live` stream also relaxes the hand when its device has sent the same row for a second.
    """

    def __init__(
        self,
        model: MuscleModel,
        rate_hz: float,
        *,
        patient: str | None = None,
        side: str | None = None,
        live: bool = True,
    ) -> None:
        model.confirm(patient, side)
        self.about, self.rate_hz = model.about, checked_rate(rate_hz)
        self._model, self._live = model, live
        self._decoder = model.decoder()
        self.efforts: Floats = np.zeros((0, len(self.about.layout.outputs)))
        """The last chunk as rows × outputs, from 0 at rest to 1 at the calibrated effort."""
        self.reset()

    def reset(self) -> None:
        """Forget the signal so far, as after a gap, but keep what was learnt."""
        self._decoder.reset(self.rate_hz)
        self._last_row: NDArray[Any] | None = None
        self._repeats = 0
        self._trouble: tuple[Notice, ...] = ()
        self._cues: Floats | None = None

    def decode(self, chunk: NDArray[Any]) -> Floats:
        """Return rows × the calibration's columns."""
        chunk, self._cues = self._checked(chunk), None
        if not len(chunk):
            return np.zeros((0, len(self.about.layout.columns)))
        return self._finish(chunk, self._decoder.decode(chunk))

    def learn(self, chunk: NDArray[Any], cued: Floats) -> Floats:
        """Decode, and also learn that these rows were cued with these rows of columns."""
        chunk, layout = self._checked(chunk), self.about.layout
        if np.shape(cued) != (len(chunk), len(layout.columns)) or not len(chunk):
            raise LimbwiseError(f"Give one row of {', '.join(layout.columns)} for each frame.")
        outputs = layout.to_outputs(np.asarray(cued, float))
        if self._cues is None:  # What the muscle does now was cued before learning began.
            waiting = round(self.about.lag_s * self.rate_hz)
            self._cues = np.full((waiting, outputs.shape[1]), np.nan)
        due, self._cues = np.split(np.vstack([self._cues, outputs]), [len(chunk)])
        return self._finish(chunk, self._decoder.learn(chunk, due))

    def model(self) -> MuscleModel:
        """Return the model with all that this stream has learnt."""
        settings, arrays = self._decoder.save()
        copies = {name: array.copy() for name, array in arrays.items()}
        return replace(self._model, settings=settings, arrays=copies)

    @property
    def notices(self) -> tuple[Notice, ...]:
        return self._decoder.notices + self._trouble

    @property
    def can_learn(self) -> bool:
        return type(self._decoder).learn is not Decoder.learn

    @property
    def delay_s(self) -> float:
        return self._decoder.delay_s

    def _checked(self, chunk: NDArray[Any]) -> NDArray[Any]:
        chunk, expected = as_rows(chunk, self.about.kind), self.about.row_shape
        if chunk.shape[1:] != expected:
            what = {"bmode": "frame size", "amode": "frame size", "emg": "number of channels"}
            raise LimbwiseError(
                f"The {what[self.about.kind]} is {' × '.join(map(str, chunk.shape[1:]))}, but "
                f"this model was calibrated on {' × '.join(map(str, expected))}. "
                "Set the device as it was then, or calibrate again."
            )
        return chunk

    def _finish(self, chunk: NDArray[Any], scores: Floats) -> Floats:
        self._trouble = () if np.isfinite(scores[-1]).all() else (_LOST,)
        if self._live:
            frozen = self._frozen(chunk)
            scores = np.where(frozen[:, None], np.nan, scores)
            self._trouble = (_FROZEN,) if frozen[-1] else self._trouble
        scores = self.about.relax(scores)
        self.efforts = self.about.efforts(scores)
        return self.about.layout.to_columns(scores)

    def _frozen(self, chunk: NDArray[Any]) -> NDArray[np.bool_]:
        rows = chunk.reshape(len(chunk), -1)
        changed = np.ones(len(rows), bool)
        changed[0] = self._last_row is None or not np.array_equal(rows[0], self._last_row)
        changed[1:] = (rows[1:] != rows[:-1]).any(axis=1)
        index = np.arange(len(rows))
        repeats = index - np.maximum.accumulate(np.where(changed, index, -1 - self._repeats))
        self._last_row, self._repeats = rows[-1].copy(), int(repeats[-1])
        frozen: NDArray[np.bool_] = repeats >= FROZEN_S * self.rate_hz
        return frozen


def decode(
    signal: Signal | NDArray[Any],
    model: MuscleModel,
    rate_hz: float,
    *,
    patient: str | None = None,
    side: str | None = None,
) -> Floats:
    """Decode a whole recording, causally, to one row of the model's columns per row."""
    stream = Stream(model, rate_hz, patient=patient, side=side, live=False)
    return np.concatenate([stream.decode(chunk) for chunk in chunks_of(signal)])


def chunks_of(signal: Signal | NDArray[Any]) -> Iterator[NDArray[Any]]:
    if not len(signal):
        raise LimbwiseError("The signal is empty. Record it again.")
    return (signal if isinstance(signal, Signal) else Signal.of(signal)).chunks()


def as_rows(chunk: NDArray[Any], kind: str) -> NDArray[Any]:
    """Give a one-channel A-mode or EMG signal its channel axis, and refuse any other shape."""
    dimensions, layout = {
        "bmode": (3, "frames × height × width"),
        "amode": (3, "frames × samples, or frames × channels × samples"),
        "emg": (2, "samples × channels"),
    }[kind]
    if kind != "bmode" and chunk.ndim == dimensions - 1:
        return chunk[:, None]
    if chunk.ndim != dimensions:
        raise LimbwiseError(
            f"Each row of this signal has the shape {chunk.shape[1:]}, but a {kind} signal is "
            f"{layout}. Check the kind of signal, and that time comes first."
        )
    return chunk


def checked_rate(rate_hz: float) -> float:
    if not (isfinite(rate_hz) and 0 < rate_hz <= 1e6):
        raise LimbwiseError(
            f"The rate is {rate_hz}, but it must be the frames or samples a second, above 0 and "
            "up to a million. For separate stills give 1."
        )
    return float(rate_hz)
