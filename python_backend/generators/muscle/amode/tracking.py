"""Following echoes by cross-correlation, for as long as need be.

Each frame is matched with the echo as first seen, never with the frame before, so errors cannot
add up. The envelope is matched and not the carrier, whose cycles all look alike. A jump costs
more than a creep, so a neighbouring echo has to fit much better to take the window.
"""

from dataclasses import dataclass, replace
from typing import Any, Self

import msgspec
import numpy as np
from numpy.typing import NDArray
from scipy.signal import find_peaks

from python_backend.generators.muscle.amode.envelope import Envelope
from python_backend.generators.muscle.decoder import STILLS_HZ, Settings
from python_backend.generators.muscle.peaks import peak
from python_backend.generators.muscle.regression import require_frames
from python_backend.generators.muscle.targets import Floats

LEAST_MATCH = 0.4
_ECHOES_PER_LINE = 5
_RINGING = 0.03  # Of the line. This much of its start is the transducer, not tissue.
_TRAVEL = 0.2  # Of the line: the furthest that an echo is followed.
_SPARE_TRAVEL = 0.05  # Of the line, beyond where the calibration took an echo.
_SPEED = 0.5  # Lines a second: a brisk contraction.
_JUMP_COST = 0.35


@dataclass(frozen=True, slots=True)
class Echo:
    """Depths are in bins of the envelope."""

    channel: int
    depth: int
    shape: tuple[float, ...]
    shallowest: int
    deepest: int


@dataclass(frozen=True, slots=True)
class Echoes:
    """What to follow, from the first channel's shallowest echo on."""

    envelope: Envelope
    echoes: tuple[Echo, ...]

    @classmethod
    def find(cls, frames: NDArray[Any]) -> Self:
        """Choose the strongest echoes of the first frame in which every live channel shows."""
        envelope = Envelope.fit(frames[:: max(1, len(frames) // 50)])
        live = np.ptp(np.nan_to_num(frames.astype(np.float32)), axis=2) > 0
        require_frames(int(live.any(axis=1).sum()))
        echoes = []
        for channel, line in enumerate(envelope(frames[live.sum(axis=1).argmax()])):
            depths, found = find_peaks(
                np.nan_to_num(line), 2.0, distance=max(1, len(line) // 30), prominence=1, width=0
            )
            halves = np.maximum(2 * found["widths"], 4).astype(int)
            inside = (depths > np.maximum(_RINGING * len(line), halves)) & (
                depths + halves < len(line)
            )
            strength = found["prominences"] * inside
            travel = int(_TRAVEL * len(line))
            for i in sorted(np.argsort(-strength)[:_ECHOES_PER_LINE]):
                if strength[i] > 0.2 * strength.max():
                    depth, half = int(depths[i]), int(halves[i])
                    shape = line[depth - half : depth + half + 1]
                    shape = tuple((shape - shape.mean()).tolist())
                    echoes.append(Echo(channel, depth, shape, depth - travel, depth + travel))
        return cls(envelope, tuple(echoes))

    def follow(self, frames: NDArray[Any], rate_hz: float) -> tuple[Floats, Floats, Floats]:
        """Return the envelopes, then the depths and the matches as frames × echoes."""
        tracker, lines = Tracker(self, rate_hz), np.array([self.envelope(f) for f in frames])
        depths, matches = zip(*map(tracker.step, lines))
        return lines, np.array(depths), np.array(matches)

    def keeping(self, chosen: list[int], depths: Floats, bins: int) -> Self:
        """Keep these echoes, each confined to about the depths that it has reached."""
        spare = _SPARE_TRAVEL * bins
        kept = (
            replace(
                self.echoes[i],
                shallowest=int(depths[:, i].min() - spare - np.ptp(depths[:, i]) / 2),
                deepest=int(depths[:, i].max() + spare + np.ptp(depths[:, i]) / 2),
            )
            for i in chosen
        )
        return replace(self, echoes=tuple(kept))

    def save(self) -> Settings:
        return {"echoes": msgspec.to_builtins(self)}

    @classmethod
    def load(cls, settings: Settings) -> Self:
        return msgspec.convert(settings["echoes"], cls)


class Tracker:
    def __init__(self, echoes: Echoes, rate_hz: float) -> None:
        self._echoes, self._rate_hz = echoes.echoes, rate_hz
        self._shapes = [np.array(echo.shape) for echo in self._echoes]
        self._restart()

    def _restart(self) -> None:
        self._depths = np.array([float(echo.depth) for echo in self._echoes])
        self._unseen_s = np.full(len(self._echoes), 0.3)

    def step(self, lines: Floats) -> tuple[Floats, Floats]:
        """Return each echo's depth and match (up to 1). One that has faded stays where it was."""
        if self._rate_hz <= STILLS_HZ:
            self._restart()
        matches = np.zeros(len(self._echoes))
        for i, (echo, shape) in enumerate(zip(self._echoes, self._shapes)):
            line, half = lines[echo.channel], len(shape) // 2
            first = max(echo.shallowest, half)
            stretch = line[first - half : echo.deepest + half + 1]
            ones = np.ones(len(shape))
            energy = np.correlate(stretch**2, ones) - np.correlate(stretch, ones) ** 2 / len(shape)
            # Unlike a plain correlation, this is 1 only if the strength matches too.
            fit = 2 * np.correlate(stretch, shape) / (energy + shape @ shape)
            stride = _SPEED * len(line) * self._unseen_s[i] + 1
            jump = (np.arange(first, first + len(fit)) - self._depths[i]) / stride
            best = int(np.argmax(fit - _JUMP_COST * np.minimum(jump**2, 1)))
            matches[i] = fit[best] if fit[best] > 0 else 0.0
            if matches[i] >= LEAST_MATCH:
                self._depths[i], self._unseen_s[i] = first + peak(fit, best), 0
        self._unseen_s += 1 / self._rate_hz
        return self._depths.copy(), matches
