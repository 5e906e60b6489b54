"""Smoothing and prediction of moving points."""

from collections.abc import Collection
from math import exp, sqrt, tau

from python_backend.body.limbs import ARMS
from python_backend.body.skeleton import OUTWARD, Pose
from python_backend.body.vectors import ZERO, Vec, add, along, scale, sub

_REST_HZ = 0.5
_SPEED_CUTOFF_HZ = 2.5
_SHAKY_HZ = 3.0
# A joint's noise is the lower third of its squared second differences: 8.5 times the variance.
_FIRST_NOISE, _LEAST_NOISE, _MOST_NOISE = (8.5 * metres**2 for metres in (0.003, 0.0025, 0.012))
_OPENING = 175.0  # A squared speed of this many times the noise adds 1 Hz to the cutoff.
_ANCHOR = {joint: chain.joints[1] for chain in ARMS for joint in chain.joints[2:]}
_ANCHORS = tuple((joint, _ANCHOR.get(joint)) for joint in (0, *OUTWARD))


class Smoother:
    """A low-pass filter for each joint that opens with speed (Casiez et al., CHI 2012).

    The cutoff here rises with the fourth power of speed, measured against that joint's own
    noise, so jitter barely opens it and a reach opens it wide. Hands, which trackers flick
    about, are smoothed relative to their wrist. For them and any `shaky` joint it opens less.
    """

    def __init__(self) -> None:
        self._states: list[tuple[float, ...]] = []

    def update(self, sensed: Pose, elapsed_s: float, shaky: Collection[int] = ()) -> Pose:
        keep = exp(-tau * _SPEED_CUTOFF_HZ * elapsed_s)
        pull = (1.0 - keep) * 30.0  # Errors count as speeds at 30 Hz, whatever the rate.
        decay = -tau * elapsed_s
        louder, quieter = exp(1.6 * elapsed_s), exp(-3.6 * elapsed_s)
        pose, before = list(sensed), self._states
        states: list[tuple[float, ...]] = []
        for number, (joint, anchor) in enumerate(_ANCHORS):
            mx, my, mz = m = sensed[joint] if anchor is None else sub(sensed[joint], sensed[anchor])
            # Its position and velocity, the last measurement, the next one expected, its noise.
            x, y, z, vx, vy, vz, lx, ly, lz, ex, ey, ez, noise = (
                before[number] if before else (*m, *ZERO, *m, *m, _FIRST_NOISE)
            )
            ex, ey, ez = mx - ex, my - ey, mz - ez
            if ex * ex + ey * ey + ez * ez > noise:
                noise = noise * louder if noise < _MOST_NOISE else noise
            elif noise > _LEAST_NOISE:
                noise *= quieter
            dx, dy, dz = mx - x, my - y, mz - z
            vx, vy, vz = vx * keep + dx * pull, vy * keep + dy * pull, vz * keep + dz * pull
            opening = (vx * vx + vy * vy + vz * vz) / (_OPENING * noise)
            cutoff_hz = _REST_HZ + opening * opening
            if cutoff_hz > _SHAKY_HZ and (anchor is not None or joint in shaky):
                cutoff_hz = _SHAKY_HZ
            k = 1.0 - exp(decay * cutoff_hz)
            point = x, y, z = (x + dx * k, y + dy * k, z + dz * k)
            states.append(
                (x, y, z, vx, vy, vz, mx, my, mz, mx + mx - lx, my + my - ly, mz + mz - lz, noise)
            )
            pose[joint] = point if anchor is None else add(pose[anchor], point)
        self._states = states
        return pose


class Kalman:
    """A point whose velocity dies away unless it is seen to go on. All axes share a covariance."""

    COASTING_S = 0.2

    def __init__(self, position: Vec, noise: float = 0.03, acceleration: float = 6.0) -> None:
        self.position = position
        self.velocity = ZERO
        self._noise = noise * noise
        self._drive = acceleration * acceleration
        self._pp, self._pv, self._vv = self._noise, 0.0, 4.0

    @property
    def spread(self) -> float:
        """The standard deviation of the position."""
        return sqrt(self._pp)

    def predict(self, elapsed_s: float) -> Vec:
        keep = exp(-elapsed_s / self.COASTING_S)
        travel = self.COASTING_S * (1.0 - keep)
        self.position = along(self.position, self.velocity, travel)
        self.velocity = scale(self.velocity, keep)
        drive = self._drive * elapsed_s
        self._pp += travel * (2.0 * self._pv + travel * self._vv) + drive * elapsed_s**2 / 3.0
        self._pv = keep * (self._pv + travel * self._vv) + drive * elapsed_s / 2.0
        self._vv = keep * keep * self._vv + drive
        return self.position

    def update(self, measured: Vec) -> None:
        error = sub(measured, self.position)
        total = self._pp + self._noise
        gain_p, gain_v = self._pp / total, self._pv / total
        self.position = along(self.position, error, gain_p)
        self.velocity = along(self.velocity, error, gain_v)
        self._vv -= gain_v * self._pv
        self._pv *= 1.0 - gain_p
        self._pp *= 1.0 - gain_p
