"""The MyoArmbandDataset's files: a gesture in each, and a session in each folder."""

import re
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from python_backend.formats.signals.signal import Labels, Signal

NAME = re.compile(r"classe_(\d+)\.dat", re.IGNORECASE)
_CHANNELS = 8
_GESTURES = (
    *("neutral", "radial deviation", "wrist flexion", "ulnar deviation", "wrist extension"),
    *("hand close", "hand open"),
)


def read_myo(files: Iterable[Path]) -> Signal:
    parts = {}
    for file in files:
        match = NAME.fullmatch(file.name)
        if match is None:  # Bare numbers in an unknown order would be misread without a sign.
            raise ValueError("a .dat file is read only as the Myo data set's classe_<number>.dat")
        if file.stat().st_size % (2 * _CHANNELS):
            raise ValueError(f"{file.name} does not hold whole samples of {_CHANNELS} channels")
        parts[int(match[1])] = np.fromfile(file, "<i2").reshape(-1, _CHANNELS)
    order = sorted(parts)
    gestures = np.repeat(np.mod(order, len(_GESTURES)), [len(parts[i]) for i in order])
    sets = {"gesture": Labels(("gesture",), gestures[:, None].astype(float), _GESTURES)}
    samples = np.concatenate([parts[i] for i in order])
    return Signal.of(samples, rate=200.0, kind="emg", find_labels=lambda: sets)
