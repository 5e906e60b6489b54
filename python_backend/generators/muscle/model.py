"""A calibrated decoder, with whose it is, what it expects and how well it did."""

from dataclasses import dataclass
from math import prod
from pathlib import Path
from typing import Literal, Self

import msgspec
import numpy as np

from python_backend.core.errors import LimbwiseError
from python_backend.formats.models import ModelFile, damaged, load_model, save_model
from python_backend.generators.muscle.decoder import Arrays, Decoder, Settings, method
from python_backend.generators.muscle.targets import Floats, Form, Layout, winners
from python_backend.generators.muscle.verdict import Verdict

Side = Literal["left", "right"]
MAX_ROW_VALUES = 2**26


class Description(msgspec.Struct, frozen=True, kw_only=True):
    kind: str
    method: str
    rate_hz: float
    row_shape: tuple[int, ...]
    layout: Layout
    relaxed: tuple[float, ...]  # The columns of a hand at rest.
    lag_s: float = 0.0
    patient: str | None = None
    side: Side | None = None
    force_sensor: bool = False  # Whether the targets were measured, in newtons.
    verdicts: tuple[Verdict, ...] = ()

    def efforts(self, outputs: Floats) -> Floats:
        """Return how far each output is from rest, as a share of the most in the calibration."""
        layout = self.layout
        if layout.exclusive:
            return winners(outputs)
        if layout.form is Form.ON_OFF:
            return outputs.clip(0, 1)
        relaxed = np.array(self.relaxed)
        span = np.maximum(layout.high - relaxed, relaxed - layout.low)
        shares: Floats = np.abs(outputs - relaxed) / np.where(span > 0, span, np.inf)
        return shares.clip(0, 1)

    def relax(self, scores: Floats) -> Floats:
        """Put the outputs of a hand at rest into the rows where the signal was lost."""
        lost = ~np.isfinite(scores).all(axis=1, keepdims=True)
        return np.where(lost, self.layout.to_outputs(np.array([self.relaxed])), scores)

    def newtons(self, columns: Floats) -> Floats:
        """Return decoded columns as forces, which they are only if a sensor measured them."""
        if not self.force_sensor:
            raise LimbwiseError(
                "This model was calibrated without a force sensor, so it gives a share of the "
                "calibrated effort, not newtons. Use the effort, or calibrate with a sensor."
            )
        return columns


@dataclass(frozen=True, slots=True)
class MuscleModel:
    about: Description
    settings: Settings
    arrays: Arrays

    def decoder(self) -> Decoder:
        """Return a new decoder, which shares no state with any other."""
        about, arrays = self.about, {name: a.copy() for name, a in self.arrays.items()}
        decoder = method(about.kind, about.method).load(self.settings, arrays, about.layout)
        decoder.lag_s = about.lag_s
        return decoder

    def confirm(self, patient: str | None, side: str | None) -> None:
        """Refuse unless this is the patient and the side that the model was calibrated on."""
        about = self.about
        if about.patient is not None and patient != about.patient:
            raise LimbwiseError(
                "This model belongs to one patient. Say who this is with --patient."
                if patient is None
                else f"This model belongs to another patient, not {patient}. "
                "Choose their own model, or calibrate one."
            )
        if about.side is not None and (side or "").lower() != about.side:
            raise LimbwiseError(
                f"This model is of the {about.side} arm. If the sensor is on that arm, say so "
                f"with --side {about.side}; otherwise calibrate the other arm."
            )

    def save(self, path: Path) -> None:
        settings = {"about": msgspec.to_builtins(self.about), "decoder": self.settings}
        save_model(path, ModelFile("muscle", settings, self.arrays))

    @classmethod
    def load(cls, path: Path) -> Self:
        file = load_model(path, "muscle")
        try:
            about = msgspec.convert(file.settings["about"], Description)
            model = cls(about, file.settings["decoder"], file.arrays)
            if not all(np.isfinite(array).all() for array in file.arrays.values()):
                raise ValueError("it holds values that are not numbers")
            if prod(about.row_shape) > MAX_ROW_VALUES:
                raise ValueError("its frames are too large")
            decoder = model.decoder()
            decoder.reset(about.rate_hz)
            # Bright enough not to pass for a lost signal, which would try nothing.
            trial = 1e4 * np.random.default_rng(0).random((1, *about.row_shape), np.float32)
            about.layout.to_columns(about.relax(decoder.decode(trial)))
        except (AttributeError, LookupError, TypeError, ValueError) as error:
            raise damaged(path, error) from error
        return model
