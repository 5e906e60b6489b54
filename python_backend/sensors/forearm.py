"""A simulated forearm, seen by B-mode ultrasound, A-mode ultrasound and surface EMG.

It has the troubles of a real one: speckle that changes as tissue moves, muscles that overlap and
pull on each other, a lag, noise and a probe that slips. It is not a model of anyone's anatomy.
"""

from collections import deque
from collections.abc import Sequence
from functools import cached_property
from math import exp

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter

WRIST_RANGE_RAD = 1.4
"""Full extension. Flexion is negative."""

Floats = NDArray[np.float64]
Singles = NDArray[np.float32]

_SOUND_MM_PER_US = 1.54
_MUSCLE_TIME_CONSTANT_S = 0.08
_WIDTH_MM = 39.0  # Of the image, at any size.
_MARGIN = 0.25  # Of the image: the tissue beyond it that a slip or a contraction can bring in.


class Forearm:
    """Call `step` to pass time, then look with `bmode`, `amode` or `emg`.

    The same `seed` is the same person. `day` changes the speckle and noise but not the anatomy,
    as when the probe is put on again.
    """

    def __init__(
        self,
        seed: int = 0,
        *,
        day: int = 0,
        lag_s: float = 0.25,
        noise: float = 1.0,
        image_shape: tuple[int, int] = (700, 650),
    ) -> None:
        self.slip_mm = (0.0, 0.0)
        """How far the probe has slid across the arm, and how far it has been pressed in."""
        self.gain = 1.0
        self.activation: Floats = np.zeros(6)
        """What the muscles really do: each finger's force as a share of full, then the wrist."""
        self._seed, self._day, self._lag_s, self._noise = seed, day, lag_s, noise
        self._image_shape = image_shape
        self._random = np.random.default_rng([seed, day, 0])
        self._time_s = 0.0
        self._intentions = deque([(-np.inf, np.zeros_like(self.activation))])
        self._wander = np.zeros(len(self.activation) + 3)

    def step(self, efforts: Sequence[float] | Floats, wrist_rad: float, seconds: float) -> None:
        """Intend five finger efforts (0 to 1, thumb first) and this wrist angle for a moment."""
        intention = np.append(np.clip(efforts, 0, 1), np.clip(wrist_rad / WRIST_RANGE_RAD, -1, 1))
        self._intentions.append((self._time_s + self._lag_s, intention))
        self._time_s += seconds
        while len(self._intentions) > 1 and self._intentions[1][0] < self._time_s - 1e-9:
            self._intentions.popleft()
        # Nobody holds a force exactly, and the tissue never lies quite still.
        kept = exp(-seconds / 3.0)
        fresh = self._random.standard_normal(len(self._wander))
        self._wander = kept * self._wander + (1 - kept**2) ** 0.5 * self._noise * fresh
        aim = self._intentions[0][1] * (1 + 0.04 * self._wander[:-3])
        self.activation = aim + (self.activation - aim) * exp(-seconds / _MUSCLE_TIME_CONSTANT_S)

    def bmode(self) -> NDArray[np.uint8]:
        """Return a cross-section, height × width, with the skin at the top."""
        moved_mm = np.add(self.slip_mm, 0.05 * self._wander[-3:-1])
        return self._section.image(self._bulge(), moved_mm, self.gain, self._noise, self._random)

    def amode(self, samples: int = 2048, sampling_mhz: float = 40.0) -> Singles:
        """Return channels × samples of radio-frequency echo, at 5 MHz.

        The first channel lies over the wrist extensors, the other three over the finger flexors.
        """
        tissue = self._lines
        across_mm, pressed_mm = self.slip_mm
        swelling = tissue.swelling @ self._bulge() + 0.003 * self._wander[-1] + 0.003 * across_mm
        shallow, deep = swelling[:, :, None]
        added = deep * tissue.share + (shallow - deep) * np.minimum(tissue.share, 0.45)
        depth_mm = tissue.fat_mm + tissue.muscle_mm * (tissue.share + added)
        depth_mm = np.where(tissue.share < 0, tissue.fat_mm * (1 + tissue.share), depth_mm)
        turn = tissue.turn * ((shallow + deep) / 2 + 0.02 * across_mm) + tissue.phase
        strength = tissue.strength * (1 + tissue.flicker * np.cos(turn)) * np.exp(-depth_mm / 40)
        arrival = 2 * (depth_mm - pressed_mm) / _SOUND_MM_PER_US * sampling_mhz
        arrival[:, 0], strength[:, 0] = 0.3 * sampling_mhz, 2.0  # The transducer's own ringing.
        reach = round(0.6 * sampling_mhz)
        index = arrival.astype(int)[..., None] + np.arange(-reach, reach + 1)
        time_us = ((index - arrival[..., None]) / sampling_mhz).astype(np.float32)
        pulses = np.exp(-((time_us / 0.22) ** 2)) * np.cos(10 * np.pi * time_us)
        pulses *= strength[..., None] * ((index >= 0) & (index < samples))
        lines = np.stack(
            [
                np.bincount(at.clip(0, samples - 1).ravel(), pulse.ravel(), samples)
                for at, pulse in zip(index, pulses)
            ]
        )
        hiss = 0.015 * self._noise * self._random.standard_normal(lines.shape)
        return np.asarray(self.gain * (lines + hiss), np.float32)

    def emg(self, samples: int, rate_hz: float = 1000.0) -> Singles:
        """Return the last `samples` × 8 channels of a ring of electrodes, in volts."""
        sources = np.append(self.activation.clip(0), max(-self.activation[-1], 0))
        around = np.random.default_rng([self._seed, 3]).normal(0, 0.1, 7)
        around += [0.0, 0.65, 1.3, 1.95, 2.6, 4.0, 5.2]
        electrodes = np.arange(8) * np.pi / 4 + self.slip_mm[0] / 40
        pickup = np.exp(4 * (np.cos(electrodes[:, None] - around) - 1))
        spread = np.sqrt(pickup**2 @ (4e-4 * sources) ** 2 + (8e-6 * self._noise) ** 2)
        white = self._random.standard_normal((samples + 3, 8))
        firing = (white[3:] + white[2:-1] - white[1:-2] - white[:-3]) / 2  # Band-pass.
        time_s = self._time_s - np.arange(samples)[::-1, None] / rate_hz
        hum = 1e-5 * self._noise * np.sin(100 * np.pi * time_s + electrodes)
        return np.asarray(self.gain * (firing * spread + hum), np.float32)

    def _bulge(self) -> Floats:
        """Return each muscle's change of shape, which is greatest at low force."""
        bulge: Floats = np.tanh(0.9 * self.activation) / np.tanh(0.9)
        neighbours = np.convolve(bulge[:-1], [0.12, 0, 0.12], "same")
        bulge[:-1] += neighbours
        return bulge

    @cached_property
    def _section(self) -> "_Section":
        return _Section(self._seed, self._day, self._image_shape)

    @cached_property
    def _lines(self) -> "_Lines":
        return _Lines(self._seed, self._day)


class _Lines:
    """The reflectors under four single transducers: interfaces first, then scatterers."""

    def __init__(self, seed: int, day: int) -> None:
        person, today = np.random.default_rng([seed, 2]), np.random.default_rng([seed, day, 2])
        self.fat_mm = person.uniform(4, 7, (4, 1))
        self.muscle_mm = person.uniform(16, 21, (4, 1))
        shallow = [
            [0, 0, 0, 0, 0, 20],
            [3, 14, 0, 0, 0, -2],
            [0, 5, 14, 3, 0, -2],
            [0, 0, 3, 14, 4, -2],
        ]
        deep = [
            [0, 0, 0, 0, 0, 20],
            [14, 3, 0, 0, 0, -2],
            [2, 6, 6, 4, 0, -2],
            [0, 0, 0, 4, 14, -2],
        ]
        self.swelling = person.uniform(0.008, 0.012, (2, 4, 6)) * [shallow, deep]
        # As shares of the muscle's thickness: ringing, fat to muscle, muscle to bone, two fasciae.
        interfaces = np.array([-1, 0, 1, 0.45, 0.88]) + np.zeros((4, 1))
        interfaces[:, 3:] += person.uniform(-0.04, 0.04, (4, 2))
        self.share = np.hstack([interfaces, today.uniform(-1, 1, (4, 120))])
        self.strength = np.hstack(
            [[[0, 0.8, 1.3, 0.35, 0.55]] * 4, today.normal(0, 0.05, (4, 120))]
        )
        self.flicker = np.append([0, 0.1, 0.2, 0.4, 0.4], np.ones(120))
        self.turn, self.phase = today.uniform(10, 40, (4, 125)), today.uniform(0, 6.3, (4, 125))


class _Section:
    """Tissue at rest, and the smooth field by which each muscle displaces it."""

    def __init__(self, seed: int, day: int, shape: tuple[int, int]) -> None:
        person, today = np.random.default_rng([seed, 1]), np.random.default_rng([seed, day, 1])
        # Drawn at half the resolution of the screen, as a scanner's few beams are.
        self._shape, self._step = shape, 2 if min(shape) >= 300 else 1
        self._size = height, width = -(-shape[0] // self._step), -(-shape[1] // self._step)
        top, left = round(_MARGIN * height), round(_MARGIN * width)
        y, x = np.mgrid[-top : height + top, -left : width + left].astype(np.float32)
        y, x = y / height, x / width
        centres = np.array([[0.5, 0.82], [0.3, 0.65], [0.5, 0.5], [0.32, 0.35], [0.48, 0.17]])
        centres = np.vstack([centres, [0.68, 0.6]]) + person.normal(0, 0.025, (6, 2))
        echo = _anatomy(y, x, centres, person)
        grain = [0, 0, 0.7, 1.5]
        speckle = gaussian_filter(today.standard_normal((2, 2, *y.shape), np.float32), grain)
        speckle = np.hypot(speckle[:, 0], speckle[:, 1])
        tissue = 150 * (echo * speckle / speckle.mean()) ** 0.75
        self._tissue = (tissue[0] + 1j * tissue[1]).astype(np.complex64)
        inside = np.s_[top : top + height, left : left + width]
        self._rest = np.stack([y[inside] * height + top, x[inside] * width + left]) + 0.5
        fields = []
        for centre_y, centre_x in centres:
            down, across = y[inside] - centre_y, x[inside] - centre_x
            near = np.exp(-(down**2 + across**2) / (2 * 0.17**2))
            near *= np.tanh(y[inside] / 0.15)  # The probe holds the skin still.
            slide = person.normal(0, 0.012, 2)
            swell = (0.2 * down + slide[0]) * height, (slide[1] - 0.1 * across) * width
            fields.append([swell[0] * near, swell[1] * near, 0.5 * near])
        self._fields = np.array(fields, np.float32).reshape(6, -1)
        self._hiss = today.standard_normal(4 * height * width, np.float32)

    def image(
        self, bulge: Floats, moved_mm: Floats, gain: float, noise: float, rng: np.random.Generator
    ) -> NDArray[np.uint8]:
        height, width = self._size
        down, across, strain = (bulge.astype(np.float32) @ self._fields).reshape(3, height, width)
        moved = (moved_mm * width / _WIDTH_MM).tolist()
        rows = (self._rest[0] - down + moved[1]).astype(np.int32)
        columns = (self._rest[1] - across + moved[0]).astype(np.int32)
        limit_y, limit_x = self._tissue.shape
        seen = self._tissue.take(rows.clip(0, limit_y - 1) * limit_x + columns.clip(0, limit_x - 1))
        # Strained tissue leaves the plane of the image, so other speckle takes its place.
        grey = seen.real + (seen.imag - seen.real) * np.abs(strain).clip(0, 1)
        start = rng.integers(3 * grey.size)
        hiss = self._hiss[start : start + grey.size].reshape(grey.shape)
        grey = (gain * (grey * (1 - 0.15 * strain) + 5 * noise * hiss)).clip(0, 255)
        image: NDArray[np.uint8] = grey.astype(np.uint8).repeat(self._step, 1).repeat(self._step, 0)
        return image[: self._shape[0], : self._shape[1]]


def _anatomy(y: Singles, x: Singles, centres: Floats, person: np.random.Generator) -> Singles:
    """Return how strongly each point echoes: skin, muscles in their fasciae, and a bone."""

    def line(distance: NDArray[np.floating], thickness: float) -> Singles:
        return np.asarray(np.exp(-((distance / thickness) ** 2)), np.float32)

    waves = person.normal(0, [45, 18, 3], (24, 3)).tolist()
    mottle = sum(np.sin(a * y + b * x + c) for a, b, c in waves) / np.float32(12**0.5)
    others = person.uniform([0.15, -0.25], [0.9, 1.25], (6, 2))
    distances = np.sort([np.hypot(y - a, 0.8 * (x - b)) for a, b in [*centres, *others]], axis=0)
    fascia = line(distances[1] - distances[0], 0.014) * (y > 0.12)
    fat = line(y - 0.12 - 0.015 * np.sin(5 * x + person.uniform(0, 6)), 0.008)
    bone = np.hypot(y - 1.0, x - person.uniform(0.15, 0.35)) - 0.2
    echo = 0.2 * np.exp(0.35 * mottle) + 0.6 * fascia + 0.8 * fat + line(y - 0.015, 0.012)
    echo = np.where(bone < 0, 0.03, echo) + 1.2 * line(bone, 0.012)
    return np.asarray(echo * np.exp(-0.7 * y.clip(0)), np.float32)
