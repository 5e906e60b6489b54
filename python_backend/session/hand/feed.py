"""The newest decoded hand, for as long as it can be trusted."""

from math import inf

from python_backend.core.hand import HandSample, HandSource, HandTrouble


class Feed:
    def __init__(self, source: HandSource) -> None:
        self._source = source
        self._sample: HandSample | None = None
        self._until_s = -inf
        self._troubles: set[str] = set()

    def hear(self, item: HandSample | HandTrouble) -> None:
        if isinstance(item, HandTrouble):
            self._troubles.discard(item.subject)
            if item.text and self._source in item.lost:
                self._troubles.add(item.subject)
                self._until_s = -inf
        elif item.source == self._source:
            # Counted from capture, so that a backlog cannot pass for the present.
            self._sample, self._until_s = item, item.captured_s + item.lasts_s

    @property
    def explained(self) -> bool:
        """Whether the therapist has been told why there is no signal."""
        return bool(self._troubles)

    def newest(self, now_s: float) -> HandSample | None:
        return self._sample if now_s <= self._until_s and not self._troubles else None
