"""The default EMG decoder: a network on averages of the signal, and guards around it."""

from typing import Self

import msgspec
import numpy as np

from python_backend.generators.muscle.decoder import Arrays, Calibration, Decoder, Notice, Settings
from python_backend.generators.muscle.emg.armband import Armband
from python_backend.generators.muscle.emg.channels import Channels
from python_backend.generators.muscle.emg.features import inputs
from python_backend.generators.muscle.emg.hops import Array, Average, Hops, require_rate
from python_backend.generators.muscle.emg.learning import PATTERN_TIME, Learner, Setup
from python_backend.generators.muscle.emg.moments import HOP_S, Moments, hop_length
from python_backend.generators.muscle.emg.network import activations, softmax
from python_backend.generators.muscle.emg.response import response_times
from python_backend.generators.muscle.targets import Floats, Layout

_SMOOTHING_S = 0.04
_CHANGES_PER_S = 1.0  # How often a new movement is expected.
_EVIDENCE_S = 0.04  # Hops overlap in what they see, so this much signal counts as one opinion.
_SURE = 0.5
_BLOCK_VALUES = 2**17


class Default(Decoder):
    def __init__(self, setup: Setup, arrays: Arrays, layout: Layout) -> None:
        self._setup, self._arrays, self._layout = setup, arrays, layout
        self._layers = [arrays[f"layer{i}"] for i in range(3)]
        self.reset(setup.rate_hz)

    @classmethod
    def fit(cls, calibration: Calibration) -> Self:
        return cls._finish(Learner(calibration), calibration, 1.0)

    @classmethod
    def fit_and_test(cls, calibration: Calibration, held_out: Array) -> tuple[Self, Floats]:
        learner = Learner(calibration)
        arrays = learner.lesson(calibration.learn & ~held_out, 0.4)
        scores = cls(learner.setup, arrays, calibration.layout).decode(learner.samples)
        return cls._finish(learner, calibration, 0.8), scores

    @classmethod
    def _finish(cls, learner: Learner, calibration: Calibration, share: float) -> Self:
        layout, setup = calibration.layout, learner.setup
        arrays = learner.lesson(calibration.learn, share)

        def outputs(samples: Array) -> Floats:
            scores = cls(setup, arrays, layout).decode(samples)
            return layout.to_outputs(layout.to_columns(scores)) if layout.exclusive else scores

        times = response_times(outputs, learner.samples, learner.cue, setup.rate_hz)
        delay_s = min(float(np.median(times)), 1.0) if len(times) else HOP_S + _SMOOTHING_S
        decoder = cls(msgspec.structs.replace(setup, delay_s=delay_s), arrays, layout)
        decoder.lag_s = learner.lag_s
        return decoder

    def reset(self, rate_hz: float) -> None:
        setup, arrays, outputs = self._setup, self._arrays, len(self._layout.outputs)
        if setup.raw:
            require_rate(rate_hz, setup.rate_hz)
        setup = msgspec.structs.replace(setup, rate_hz=rate_hz)
        self._step_s = setup.step_s
        self._hops = Hops(hop_length(rate_hz), len(arrays["zero"]), outputs)
        self._moments = Moments(rate_hz, setup.raw, arrays["zero"])
        self._channels = Channels(arrays["limits"], setup.raw, setup.step_s)
        self._features = setup.features()
        self._armband = Armband(arrays["examples"], setup.step_s)
        self._smooth = Average(_SMOOTHING_S, setup.step_s)
        self._belief = np.full(outputs, 1 / outputs)
        self._dead = self._loose = np.zeros(len(arrays["zero"]), bool)

    def decode(self, chunk: Array) -> Floats:
        size = max(1, _BLOCK_VALUES // chunk.shape[1])
        if len(chunk) > size:
            return np.concatenate(
                [self.decode(chunk[i : i + size]) for i in range(0, len(chunk), size)]
            )
        samples = self._hops.take(chunk)
        scores = self._hops.give(self._step(samples) if len(samples) else None)
        scores[~np.isfinite(chunk).any(axis=1)] = np.nan
        return scores

    def _step(self, samples: Floats) -> Floats:
        arrays = self._arrays
        moments, flat = self._moments(samples)
        dead, loose = self._channels(moments[:, 0], flat)
        self._dead, self._loose = dead[-1] | arrays["unused"], loose[-1]
        faulty = dead | loose
        if faulty.any():  # Or the slow averages would remember the fault long after its end.
            moments *= ~faulty[:, None]
            moments[:, 3:] *= ~np.roll(faulty, 1, axis=1)[:, None]
            moments[:, 0] += faulty * arrays["limits"][0] ** 2
        features = self._features(moments)
        order = self._armband(features[:, PATTERN_TIME, 0], faulty | arrays["unused"])
        features = np.take_along_axis(features, order[:, None, None], axis=3)
        missing = np.take_along_axis(faulty, order, axis=1) | arrays["unused"]
        rows = inputs((features - arrays["mean"]) / arrays["spread"], missing)
        scores = activations(self._layers, rows)[-1]
        scores = self._choose(scores) if self._layout.exclusive else self._smooth(scores)
        used = ~arrays["unused"]
        scores[2 * faulty[:, used].sum(axis=1) >= used.sum()] = np.nan
        return scores

    def _choose(self, scores: Floats) -> Floats:
        """Weigh each hop's evidence against the movement so far, as a hidden Markov model does.

        Clear evidence changes the choice at once, and a flicker does not. Every change is as
        likely as any other. When no movement is likelier than all others together, rest wins.
        """
        beliefs = softmax(scores * min(1.0, self._step_s / _EVIDENCE_S))
        change = np.expm1(min(_CHANGES_PER_S * self._step_s, 10)) / scores.shape[1]
        belief = self._belief
        for row in beliefs:
            row *= belief + change
            row /= row.sum()
            belief = row
        self._belief = belief.copy()
        if self._layout.rest is not None:
            beliefs[beliefs.max(axis=1) < _SURE] = np.arange(len(belief)) == self._layout.rest
        return beliefs

    @property
    def notices(self) -> tuple[Notice, ...]:
        found = []
        for code, faulty, trouble in (
            ("dead_channel", self._dead, "gives no signal"),
            ("loose_channel", self._loose, "is far noisier than its neighbours"),
        ):
            if faulty.any():
                numbers = ", ".join(map(str, np.flatnonzero(faulty) + 1))
                message = f"EMG channel {numbers} {trouble} and is being left out."
                found.append(
                    Notice(code, f"{message} Check its contact with the skin and its lead.")
                )
        if turn := self._armband.turn:
            message = f"The armband has turned by about {turn} electrode{'s' * (turn > 1)}."
            found.append(
                Notice(
                    "armband_turned",
                    f"{message} This is allowed for, but turn it back if control is poor.",
                )
            )
        return tuple(found)

    def save(self) -> tuple[Settings, Arrays]:
        return msgspec.to_builtins(self._setup), self._arrays

    @classmethod
    def load(cls, settings: Settings, arrays: Arrays, layout: Layout) -> Self:
        return cls(msgspec.convert(settings, Setup), arrays, layout)

    @property
    def delay_s(self) -> float:
        return self._setup.delay_s
