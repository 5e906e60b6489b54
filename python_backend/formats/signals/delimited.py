"""EMG as a table of text, a row for each sample."""

import re
from pathlib import Path

from python_backend.formats.signals import labels
from python_backend.formats.signals.signal import Signal
from python_backend.formats.tables import read_table

SUFFIXES = {".csv", ".tsv", ".txt"}
_TARGETS = {
    *("label", "labels", "class", "gesture", "movement", "state", "stimulus", "restimulus"),
    *("target", "glove", "force", "angle"),
}
_SLOWEST_HZ = 10  # A column of times that gives less is in milliseconds, or counts rows.


def read_delimited(path: Path) -> Signal:
    """Take every column as a channel, except those named as labels or as bookkeeping."""
    table = read_table(path)
    names, values = table.names, table.values
    others = [
        i for i, n in enumerate(names) if labels.is_bookkeeping(n) or labels.words(n) & _TARGETS
    ]
    if len(others) == values.shape[1]:
        raise ValueError(f"none of its columns ({', '.join(names)}) is a channel")
    channels = [i for i in range(values.shape[1]) if i not in others]
    numbered = {i: re.fullmatch(r"(\D+)(\d+)", names[i]) for i in channels if names}
    if len({match and match[1] for match in numbered.values()}) == 1:  # ch1, ch2, … in any order.
        channels.sort(key=lambda i: int(match[2]) if (match := numbered[i]) else 0)
    time = labels.time_column(names)
    rate = None if time is None else labels.rate_of_times(values[:, time])
    sets = labels.label_sets([names[i] for i in others], values[:, others])
    return Signal.of(
        values[:, channels],
        rate=rate if rate and rate >= _SLOWEST_HZ else None,
        kind="emg",
        find_labels=lambda: sets,
    )
