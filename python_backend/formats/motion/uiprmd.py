"""UI-PRMD's Kinect files: a tree of 22 joints, its offsets in one file and its angles in a twin."""

import re
from pathlib import Path

from python_backend.core.errors import FormatError
from python_backend.core.motion import Floats, Motion
from python_backend.formats.motion.hierarchy import rotated, rotation
from python_backend.formats.motion.joints import (
    KINECT_HZ,
    Recipes,
    complete_spine,
    finish,
    place,
    steady_times,
)
from python_backend.formats.motion.space import check_units_and_axes
from python_backend.formats.tables import read_table
from python_backend.formats.text import COMPRESSIONS, unpacked

_CHAINS = (
    "waist spine chest neck head headtip",
    "chest lcollar lupperarm lforearm lhand",
    "chest rcollar rupperarm rforearm rhand",
    "waist lupperleg llowerleg lfoot ltoes",
    "waist rupperleg rlowerleg rfoot rtoes",
)
_PARENTS = {
    child: parent for chain in _CHAINS for parent, child in zip(chain.split(), chain.split()[1:])
}
WIDTH = 3 * (len(_PARENTS) + 1)

_RECIPES: Recipes = {
    "SpineBase": ("waist",),
    "SpineMid": ("spine",),
    "SpineShoulder": ("chest",),
    "Neck": ("head",),
    "Head": ("headtip",),
    "Shoulder{Side}": ("{s}upperarm",),
    "Elbow{Side}": ("{s}forearm",),
    "Wrist{Side}": ("{s}hand",),
    "Hip{Side}": ("{s}upperleg",),
    "Knee{Side}": ("{s}lowerleg",),
    "Ankle{Side}": ("{s}foot",),
    "Foot{Side}": ("{s}toes",),
}
_OTHER = {"positions": "angles", "angles": "positions"}


def read(path: Path, rows: Floats) -> Motion:
    """Read the pair of files, given either one and its rows."""
    twin = _twin(path)
    other = read_table(twin).values
    if other.shape != rows.shape:
        raise FormatError(
            f"{path} has {len(rows)} rows of {WIDTH} numbers, but {twin} has {len(other)} of "
            f"{other.shape[1]}. Use the positions and angles of the same episode."
        )
    if _kind(path) == "angles":
        rows, other = other, rows
    offsets, angles = rows.reshape(len(rows), -1, 3) / 100, other.reshape(len(rows), -1, 3)
    local = rotation("zxy", angles[..., [2, 0, 1]])
    points, turns = {"waist": offsets[:, 0]}, {"waist": local[:, 0]}
    for index, (joint, parent) in enumerate(_PARENTS.items(), 1):
        points[joint] = points[parent] + rotated(turns[parent], offsets[:, index])
        turns[joint] = turns[parent] @ local[:, index]
    positions = place(points, _RECIPES, len(rows))
    times = steady_times(len(rows), KINECT_HZ)
    motion = finish(path, times, positions, complete_spine(positions))
    return check_units_and_axes(path, motion, up_stated=True)


def _kind(path: Path) -> str:
    words = re.findall("|".join(_OTHER), path.name.lower())
    return str(words[-1]) if words else ""


def _twin(path: Path) -> Path:
    kind = _kind(path)
    if kind:
        other = _OTHER[kind]
        name = re.sub(kind, other, unpacked(path).name, flags=re.IGNORECASE)
        # The published set keeps the two kinds in folders of their own.
        beside = re.sub(kind, other.title(), path.parent.name, flags=re.IGNORECASE)
        for folder in path.parent, path.parent.parent / beside:
            for suffix in ("", *COMPRESSIONS):
                if (folder / (name + suffix)).is_file():
                    return folder / (name + suffix)
    raise FormatError(
        f"{path} has the {WIDTH} columns of UI-PRMD, which needs two files. Keep "
        "NAME_positions.txt and NAME_angles.txt in one folder."
    )
