"""The one gate that every output passes."""

from collections import deque
from dataclasses import dataclass

MAX_LEVEL = 0.8
MAX_PULSE_S = 2.0
DUTY_WINDOW_S = 10.0
MAX_DUTY = 0.5  # The share of any such window that one site may be on.
_SHORTEST_S = 0.005


@dataclass(frozen=True, slots=True)
class Pulse:
    """A level that ends by itself. It replaces any pulse under way at its site."""

    site: str
    level: float
    seconds: float


class Limiter:
    def __init__(self) -> None:
        self._on: dict[str, deque[tuple[float, float]]] = {}  # Starts and ends, by site.
        self._shut = False

    def allow(self, now_s: float, wanted: Pulse) -> Pulse | None:
        """Return as much of `wanted` as is safe, which may be nothing."""
        spans = self._on.setdefault(wanted.site, deque())
        while spans and spans[0][1] < now_s - DUTY_WINDOW_S:
            spans.popleft()
        used_s = sum(min(end, now_s) - max(start, now_s - DUTY_WINDOW_S) for start, end in spans)
        # A pulse that follows on from another counts as part of it.
        began_s = spans[-1][0] if spans and spans[-1][1] >= now_s else now_s
        seconds = min(
            wanted.seconds, MAX_PULSE_S - (now_s - began_s), MAX_DUTY * DUTY_WINDOW_S - used_s
        )
        if self._shut or not (seconds >= _SHORTEST_S and wanted.level > 0.0):
            return None
        if began_s < now_s or (spans and spans[-1][0] == now_s):
            spans.pop()
        spans.append((began_s, now_s + seconds))
        return Pulse(wanted.site, min(wanted.level, MAX_LEVEL), seconds)

    def shut(self, now_s: float) -> list[Pulse]:
        """Allow nothing more, and return the pulses that switch off whatever is on."""
        self._shut = True
        return [Pulse(site, 0.0, 0.0) for site, on in self._on.items() if on and on[-1][1] > now_s]
