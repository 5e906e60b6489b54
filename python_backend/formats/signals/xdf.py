"""Lab Streaming Layer recordings: one stream is the signal, and the others are its labels."""

from pathlib import Path
from typing import Any

import numpy as np

from python_backend.core.errors import FormatError, no_such, require
from python_backend.formats.signals.signal import Array, Labels, Signal

_Stream = dict[str, Any]


def read_xdf(path: Path, name: str | None = None) -> Signal:
    """Read the stream of this name, or else the one of type EMG, or else the fastest."""
    with path.open("rb") as file:
        if file.read(4) != b"XDF:":
            raise ValueError("it does not start as an XDF file does")
    streams = [s for s in require("pyxdf", "emg").load_xdf(path)[0] if len(s["time_stamps"])]
    numeric = [s for s in streams if _info(s, "channel_format") != "string"]
    if not numeric:
        raise ValueError("none of its streams holds numbers")
    names = [_info(s, "name") for s in numeric]
    if name is not None and name not in names:
        raise FormatError(no_such("stream of numbers", name, names))
    ranks = [
        (n == name, _info(s, "type").lower() == "emg", float(_info(s, "nominal_srate")))
        for n, s in zip(names, numeric)
    ]
    if ranks.count(max(ranks)) > 1:
        raise FormatError(
            f"{path} has several streams that could be the signal ({', '.join(names)}). "
            f"Name one after the file, as in {path.name}#{names[0]}."
        )
    chosen = numeric[ranks.index(max(ranks))]
    others = [s for s in streams if s is not chosen]
    others.sort(key=lambda s: _info(s, "channel_format") != "string")
    return Signal.of(
        chosen["time_series"],
        rate=max(ranks)[2] or None,
        kind="emg" if max(ranks)[1] else None,
        find_labels=lambda: {_info(s, "name"): _labels(s, chosen["time_stamps"]) for s in others},
    )


def _info(stream: _Stream, key: str) -> str:
    return str((stream["info"].get(key) or [""])[0] or "")


def _labels(stream: _Stream, times: Array) -> Labels:
    """Give each time the stream's newest sample. Words become class numbers, with rest as 0."""
    name = _info(stream, "name")
    classes: tuple[str, ...] = ()
    if _info(stream, "channel_format") == "string":
        marks = [sample[0].strip().lower() for sample in stream["time_series"]]
        marks = ["rest" if mark == "neutral" else mark for mark in marks]
        if not all(mark.isdecimal() for mark in marks):
            classes = ("rest", *sorted(set(marks) - {"rest"}))
        numbers = {mark: number for number, mark in enumerate(classes)}
        values = np.array([[numbers.get(mark, mark)] for mark in marks], float)
    else:
        values = np.asarray(stream["time_series"], float)
    before = np.full((1, values.shape[1]), np.nan)
    held = np.vstack([before, values])[np.searchsorted(stream["time_stamps"], times, "right")]
    numbered = tuple(f"{name}_{i + 1}" for i in range(values.shape[1]))
    return Labels(numbered if len(numbered) > 1 else (name,), held, classes)
