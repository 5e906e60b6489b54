"""MATLAB files of EMG: Ninapro's, and BioPatRec's recording sessions."""

from pathlib import Path
from typing import Any

import numpy as np
from scipy.io import loadmat

from python_backend.formats.signals.arrays import only_array
from python_backend.formats.signals.signal import Labels, Signal


def read_matlab(path: Path) -> Signal:
    try:
        content = loadmat(path, simplify_cells=True)
    except NotImplementedError as error:
        raise ValueError("MATLAB's version 7.3 is not read; use save -v7") from error
    if "emg" in content:
        return _ninapro(content)
    if "recSession" in content:
        return _biopatrec(content["recSession"])
    return only_array(content, "from Ninapro or BioPatRec")


def _ninapro(content: dict[str, Any]) -> Signal:
    emg = np.asarray(content["emg"], float).reshape(len(content["emg"]), -1)
    sets = {}
    for name in ("restimulus", "stimulus", "glove", "force", "rerepetition", "repetition"):
        if np.size(content.get(name, ())) > 1:
            # In some of the databases a label is a row or two shorter than the signal.
            given = content[name].reshape(len(content[name]), -1)[: len(emg)]
            values = np.full((len(emg), given.shape[1]), np.nan)
            values[: len(given)] = given
            numbered = tuple(f"{name}_{i + 1}" for i in range(given.shape[1]))
            sets[name] = Labels(numbered if len(numbered) > 1 else (name,), values)
    rate = float(content["frequency"]) if "frequency" in content else None
    return Signal.of(emg, rate=rate, kind="emg", find_labels=lambda: sets)


def _biopatrec(session: dict[str, Any]) -> Signal:
    """Put the movements one after another, labelled by their cue: contraction, then rest."""
    names = tuple(str(name) for name in np.atleast_1d(session["mov"]))
    rate = float(session["sF"])
    data = session["tdata"].reshape(len(session["tdata"]), -1, len(names))
    contracting = np.arange(len(data)) / rate % (session["cT"] + session["rT"]) < session["cT"]
    cue = np.outer(np.arange(1.0, len(names) + 1), contracting).reshape(-1, 1)
    sets = {"movement": Labels(("movement",), cue, ("Rest", *names))}
    emg = data.transpose(2, 0, 1).reshape(len(cue), -1)
    return Signal.of(emg, rate=rate, kind="emg", find_labels=lambda: sets)
