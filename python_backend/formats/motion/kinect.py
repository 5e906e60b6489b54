"""Kinect v2 exports. They differ only in layout, which is recognised from the content."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from python_backend.body.skeleton import JOINT_COUNT, JOINT_NAMES, NOT_TRACKED
from python_backend.core.errors import FormatError
from python_backend.core.motion import Floats, Motion
from python_backend.core.samples import Plane
from python_backend.formats.motion import uiprmd
from python_backend.formats.motion.joints import KINECT_HZ, as_xyzw, finish, steady_times
from python_backend.formats.motion.space import LEVEL_FLOOR, check_units_and_axes, turned_y_up
from python_backend.formats.tables import parse_table
from python_backend.formats.text import read_blocks


@dataclass(frozen=True, slots=True)
class Layout:
    """One row per frame: some leading cells, then the same cells for each of the 25 joints."""

    name: str
    leading: str  # The time is `ms`, or `second` of the minute; other words are skipped.
    joint: str  # Of x y z, q0 q1 q2 q3, state and index; other words are skipped.
    z_up: bool = False
    floor: Plane | None = None

    @property
    def width(self) -> int:
        return len(self.leading.split()) + JOINT_COUNT * len(self.joint.split())

    def cells(self, rows: Floats, fields: str) -> Floats | None:
        """Return these fields as (frames, joints, fields), or None if the layout lacks them."""
        names = self.joint.split()
        if not set(fields.split()) <= set(names):
            return None
        joints = rows[:, len(self.leading.split()) :].reshape(len(rows), JOINT_COUNT, -1)
        return joints[..., [names.index(field) for field in fields.split()]]

    def times(self, rows: Floats) -> Floats:
        for column, word in enumerate(self.leading.split()):
            if word == "ms":
                return rows[:, column] / 1000
            if word == "second":
                minutes = np.cumsum(np.diff(rows[:, column], prepend=0) < -30)
                return np.asarray(rows[:, column] + 60.0 * minutes)
        return steady_times(len(rows), KINECT_HZ)

    def fits(self, rows: Floats) -> bool:
        if rows.shape[1] != self.width:
            return False
        index, state, turn = (self.cells(rows, f) for f in ("index", "state", "q0 q1 q2 q3"))
        checks = []
        if index is not None:
            checks.append(np.isnan(index[..., 0]) | (index[..., 0] == np.arange(JOINT_COUNT)))
        if state is not None:
            checks.append(np.isnan(state) | np.isin(state, (0, 1, 2)))
        if turn is not None:
            length = np.nan_to_num(np.linalg.norm(turn, axis=2))
            checks.append((length == 0) | (abs(length - 1) < 0.05))
        return all(check.mean() > 0.9 for check in checks)


LAYOUTS = (
    Layout("IntelliRehabDS", "frame body ms", "index state x y z u v"),
    Layout("KIMORE", "", "x y z state"),
    Layout("Keraal", "", "x y z q0 q1 q2 q3"),
    Layout("GIST gait", "second", "index x y z", z_up=True, floor=LEVEL_FLOOR),
)

_LARGEST_BODY_M = 2.8
_WORDS = {"NotTracked": "0", "Inferred": "1", "Tracked": "2"} | {
    name: str(index) for index, name in enumerate(JOINT_NAMES)
}
_WORD = re.compile(r"[A-Z][A-Za-z]+")


def _as_numbers(path: Path) -> Iterator[str]:
    """Yield the file with the SDK's names of joints and states replaced by its numbers."""
    for block in read_blocks(path):
        if "(SpineBase" in block:
            bare = block.replace("(", "").replace(")", "")
            block = _WORD.sub(lambda word: _WORDS.get(word[0], word[0]), bare)
        yield block


def read(path: Path) -> Motion:
    """Read a table of Kinect joints in any of `LAYOUTS`, or UI-PRMD's pair of files."""
    rows = parse_table(path, _as_numbers(path)).values
    if rows.shape[1] == uiprmd.WIDTH:
        return uiprmd.read(path, rows)
    layout = next((layout for layout in LAYOUTS if layout.fits(rows)), None)
    positions = None if layout is None else layout.cells(rows, "x y z")
    if layout is None or positions is None:
        raise FormatError(
            f"{path} has {rows.shape[1]} columns, in no layout that Limbwise knows "
            f"({', '.join(known.name for known in LAYOUTS)}, UI-PRMD). To read it as a pose "
            "table, give it the header time,SpineBase_x,SpineBase_y,SpineBase_z and so on."
        )
    if layout.z_up:
        positions = turned_y_up(positions, np.array([0.0, 0.0, 1.0]))
    states, turns = layout.cells(rows, "state"), layout.cells(rows, "q0 q1 q2 q3")
    motion = finish(
        path,
        layout.times(rows),
        positions,
        None if states is None else states[..., 0],
        None if turns is None else as_xyzw(positions, turns),
        layout.floor,
    )
    check_units_and_axes(path, motion, up_stated=True)
    # Some files end on a frame whose joints lie tens of metres apart.
    spread = np.fmax.reduce(motion.positions, axis=1) - np.fmin.reduce(motion.positions, axis=1)
    junk = (spread > _LARGEST_BODY_M).any(axis=1)
    motion.positions[junk], motion.states[junk] = np.nan, NOT_TRACKED
    return motion
