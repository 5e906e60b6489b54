"""The interface that every method of every signal kind has, and the table of those methods."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from importlib import import_module
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from python_backend.core.errors import LimbwiseError, no_such
from python_backend.generators.muscle.targets import Floats, Layout

KINDS = ("bmode", "amode", "emg")
"""Each is a module of this package with `METHODS`, its decoders by name, `default` among them."""

STILLS_HZ = 4.0
"""At this rate or below, frames are separate stills: no lag is sought and nothing is smoothed."""

Arrays = dict[str, NDArray[Any]]
Settings = dict[str, Any]


@dataclass(frozen=True, slots=True)
class Calibration:
    """A signal and what the patient was cued to do, one row per frame or sample."""

    chunks: Callable[[], Iterable[NDArray[Any]]]  # Each call passes over the signal, time first.
    targets: Floats  # Rows × `layout.outputs`, as cued: the muscle may lag behind them.
    layout: Layout
    rate_hz: float
    learn: NDArray[np.bool_]  # The rows whose targets may be learnt from.

    def signal(self) -> NDArray[Any]:
        """Return the whole signal, for kinds that are small enough to hold."""
        return np.concatenate(list(self.chunks()))


@dataclass(frozen=True, slots=True)
class Notice:
    """Something the therapist should know, for as long as it is true."""

    code: str  # Such as "probe_moved" or "dead_channel".
    message: str  # The cause and the remedy.


class Decoder(ABC):
    """A causal, stateful map from a muscle signal to one score per output."""

    lag_s = 0.0
    """How far the muscle was found to follow the cue in the calibration."""

    @classmethod
    @abstractmethod
    def fit(cls, calibration: Calibration) -> Self:
        """Learn from a calibration, or raise `LimbwiseError` if its signal does not suit."""

    @staticmethod
    def condense(chunk: NDArray[Any]) -> NDArray[Any]:
        """Return what `fit` needs of these rows. It gives the same fit from either."""
        return chunk

    @classmethod
    def fit_and_test(
        cls, calibration: Calibration, held_out: NDArray[np.bool_]
    ) -> tuple[Self, Floats]:
        """Return the fit to everything, and every row's scores from a fit without `held_out`.

        Override this where the two fits can share their work.
        """
        trial = cls.fit(replace(calibration, learn=calibration.learn & ~held_out))
        trial.reset(calibration.rate_hz)
        scores = np.concatenate([trial.decode(chunk) for chunk in calibration.chunks()])
        return cls.fit(calibration), scores

    @abstractmethod
    def reset(self, rate_hz: float) -> None:
        """Forget the past and expect rows at this rate. Called before the first `decode`."""

    @abstractmethod
    def decode(self, chunk: NDArray[Any]) -> Floats:
        """Return rows × outputs for the next rows (one or more) of the signal.

        A row depends on no later row, nor on where the chunks were cut. The caller has checked
        the shape of a row. A signal that is lost gives `NaN`, which the caller turns to rest.
        """

    @abstractmethod
    def save(self) -> tuple[Settings, Arrays]:
        """Return what was learnt, as JSON values and arrays. The caller keeps `lag_s`."""

    @classmethod
    @abstractmethod
    def load(cls, settings: Settings, arrays: Arrays, layout: Layout) -> Self:
        """Undo `save`. A `KeyError`, `TypeError` or `ValueError` is reported as damage."""

    @property
    @abstractmethod
    def delay_s(self) -> float:
        """How long the output takes to get halfway after a step, at the rate of `reset`."""

    @property
    def notices(self) -> tuple[Notice, ...]:
        """What is wrong with the signal, as of the last row decoded."""
        return ()

    def learn(self, chunk: NDArray[Any], targets: Floats) -> Floats:
        """Decode the next rows as `decode` does, and learn from their cued outputs too."""
        raise LimbwiseError("This method cannot learn during a visit. Calibrate again instead.")


def methods(kind: str) -> Mapping[str, type[Decoder]]:
    """Return the methods for one kind of signal, importing no other kind."""
    if kind not in KINDS:
        raise LimbwiseError(no_such("kind of signal", kind, KINDS))
    table: Mapping[str, type[Decoder]] = import_module(f"{__package__}.{kind}").METHODS
    return table


def method(kind: str, name: str) -> type[Decoder]:
    table = methods(kind)
    if name not in table:
        raise LimbwiseError(no_such(f"{kind} method", name, table))
    return table[name]
