"""EMG as a table of text, a row for each sample."""

from pathlib import Path

import numpy as np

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
    time = labels.time_column(names)
    rate = None if time is None else labels.rate_of_times(values[:, time])
    sets = labels.label_sets([names[i] for i in others], values[:, others])
    return Signal.of(
        np.delete(values, others, axis=1),
        rate=rate if rate and rate >= _SLOWEST_HZ else None,
        kind="emg",
        find_labels=lambda: sets,
    )
