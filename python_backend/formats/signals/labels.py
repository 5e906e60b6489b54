"""Labels that come with a recording: columns of its own table, or a labels.csv beside it."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from python_backend.core.errors import FormatError
from python_backend.formats.signals.signal import Array, Labels
from python_backend.formats.tables import read_table
from python_backend.formats.text import read_blocks

_TIME = {"t", "time", "timestamp", "timestamps", "seconds"}
_BOOKKEEPING = _TIME | {
    *("frame", "sample", "index", "unnamed", "subject", "patient", "day", "session", "trial"),
    *("push", "rep", "repetition", "rerepetition", "repeated", "sd"),
}
_FILE = {"file", "filename", "image"}


def words(name: str) -> set[str]:
    return set(re.findall("[a-z]+", name.lower()))


def is_bookkeeping(name: str) -> bool:
    """Whether a column says when or where a row was recorded, rather than what happened."""
    return not name or bool(words(name) & _BOOKKEEPING)


def label_sets(names: Sequence[str], values: Array) -> dict[str, Labels]:
    """Split columns into likely targets and notes. Notes alone are no labels."""
    sets = {}
    for title, notes in ("labels", False), ("notes", True):
        kept = [i for i, name in enumerate(names) if is_bookkeeping(name) == notes]
        if kept:
            sets[title] = Labels(tuple(names[i] for i in kept), values[:, kept])
    return sets if "labels" in sets else {}


def rate_of_times(times_s: Array) -> float | None:
    """Return the rate of times that rise steadily enough to have one."""
    steps = np.diff(times_s)
    if not len(steps) or not (steps >= 0).all() or not 0 < steps.max() <= 20 * steps.mean():
        return None
    return float(f"{1 / steps.mean():.5g}")


def time_column(names: Sequence[str]) -> int | None:
    """Return the column of times, unless its name gives another unit than seconds."""
    seconds = _TIME | {"s", "sec"}
    return next((i for i, n in enumerate(names) if words(n) & _TIME and words(n) <= seconds), None)


def read_beside(folder: Path, count: int, files: Sequence[str] = ()) -> tuple[list[str], Array]:
    """Return the columns of the folder's labels.csv, with a row for each frame, if there is one.

    Rows are matched to frames by file name or frame number, or else in order.
    """
    path = next((f for f in folder.iterdir() if f.name.lower() == "labels.csv"), None)
    if path is None:
        return [], np.zeros((count, 0))
    lines = [
        [cell.strip(" \"'").lower() for cell in re.split(r"[,;\t]", line)]
        for block in read_blocks(path)
        for line in block.splitlines()
    ]
    header = next((line for line in lines if _FILE & set(line)), None)
    numeric = set(header or ()) - _FILE - {""}
    table = read_table(path, (lambda name: name.lower() in numeric) if header else None)
    names, lower = list(table.names), [name.lower() for name in table.names]
    if header and files:
        column = next(i for i, name in enumerate(header) if name in _FILE)
        places = {name.lower(): i for i, name in enumerate(files)}
        below = [line for line in lines[lines.index(header) + 1 :] if any(line)]
        listed = [re.split(r"[/\\]", "".join(line[column : column + 1]))[-1] for line in below]
        rows = np.array([places.get(name, -1) for name in listed])
    elif "frame" in lower:
        rows = np.nan_to_num(table.values[:, lower.index("frame")], nan=-1).astype(int)
        rows -= rows.min() == 1 and rows.max() == count  # Counted from 1.
    else:
        rows = np.arange(count)
    known = (
        len(rows) == len(table.values) == len(set(rows)) and 0 <= rows.min() <= rows.max() < count
    )
    if not names or not known:
        raise FormatError(
            f"The {len(table.values)} rows of {path} do not match the {count} frames. Give it a "
            "header, and one row for each frame, with its `file` or its `frame` number from 0."
        )
    values = np.full((count, len(names)), np.nan)
    values[rows] = table.values
    return names, values
