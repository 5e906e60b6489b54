"""Smoothing and prediction of moving points."""

from math import exp, sqrt, tau

from python_backend.body.vectors import ZERO, Vec, along, scale, sub

_SPEED_CUTOFF_HZ = 2.5


class OneEuro:
    """A low-pass filter that opens with speed (Casiez, Roussel and Vogel, CHI 2012).

    The cutoff here rises with the square of speed, so a tracker's jitter barely opens it and a
    reach opens it wide.
    """

    __slots__ = ("open_m_s", "position", "rest_hz", "velocity")

    def __init__(self, position: Vec, rest_hz: float = 0.5, open_m_s: float = 0.06) -> None:
        self.position = position
        self.velocity = ZERO
        self.rest_hz = rest_hz
        self.open_m_s = open_m_s  # The speed that adds 1 Hz to the cutoff.

    def update(self, measured: Vec, elapsed_s: float) -> Vec:
        x, y, z = self.position
        vx, vy, vz = self.velocity
        dx, dy, dz = measured[0] - x, measured[1] - y, measured[2] - z
        keep = exp(-tau * _SPEED_CUTOFF_HZ * elapsed_s)
        # What is left of the error is scaled as at 30 Hz, so the rate changes nothing.
        pull = (1.0 - keep) * 30.0
        self.velocity = vx, vy, vz = (
            vx * keep + dx * pull,
            vy * keep + dy * pull,
            vz * keep + dz * pull,
        )
        cutoff_hz = self.rest_hz + (vx * vx + vy * vy + vz * vz) / (self.open_m_s * self.open_m_s)
        k = 1.0 - exp(-tau * cutoff_hz * elapsed_s)
        self.position = position = (x + dx * k, y + dy * k, z + dz * k)
        return position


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
