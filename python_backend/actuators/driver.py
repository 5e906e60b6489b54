"""The one interface that every actuator has, and a simulated one."""

from abc import ABC, abstractmethod

from python_backend.actuators.limiter import Pulse


class Actuator(ABC):
    """The loop calls these and must never wait in them."""

    @abstractmethod
    def play(self, now_s: float, pulse: Pulse) -> None:
        """Start a pulse that has passed the limiter, and end it unasked when its time is up."""

    @abstractmethod
    def off(self) -> None:
        """End every output. This is called however the visit ends."""


class SimulatedActuator(Actuator):
    """A motor on every site, for rehearsals and tests."""

    def __init__(self) -> None:
        self.pulses_played = 0
        self._playing: dict[str, tuple[float, float]] = {}

    def play(self, now_s: float, pulse: Pulse) -> None:
        self.pulses_played += pulse.level > 0.0
        self._playing[pulse.site] = (pulse.level, now_s + pulse.seconds)

    def off(self) -> None:
        self._playing.clear()

    def levels(self, now_s: float) -> dict[str, float]:
        """Return the level of each site that is on."""
        return {site: level for site, (level, end_s) in self._playing.items() if now_s < end_s}
