"""Acclaim motion (.amc) with its skeleton (.asf), as the CMU database has them."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from python_backend.core.errors import FormatError
from python_backend.core.motion import Floats, Motion
from python_backend.formats.motion.hierarchy import rotated, rotation
from python_backend.formats.motion.joints import (
    Recipes,
    complete_spine,
    finish,
    place,
    steady_times,
)
from python_backend.formats.motion.space import LEVEL_FLOOR, METRES_PER
from python_backend.formats.text import read_blocks, unpacked

_RATE_HZ = 120.0  # The format states none. This is CMU's.

# Each bone stands for the point at its far end.
_RECIPES: Recipes = {
    "SpineBase": ("lhipjoint rhipjoint",),
    "SpineMid": ("0.4*lowerback 0.6*upperback",),
    "SpineShoulder": ("lowerneck lclavicle rclavicle",),
    "Neck": ("lowerneck upperneck",),
    "Head": ("head",),
    "Shoulder{Side}": ("{s}clavicle",),
    "Elbow{Side}": ("{s}humerus",),
    "Wrist{Side}": ("{s}wrist", "{s}radius"),
    "Hand{Side}": ("{s}fingers", "{s}hand"),
    "Thumb{Side}": ("{s}thumb",),
    "Hip{Side}": ("{s}hipjoint",),
    "Knee{Side}": ("{s}femur",),
    "Ankle{Side}": ("{s}tibia",),
    "Foot{Side}": ("{s}foot",),
}


@dataclass(frozen=True, slots=True)
class _Bone:
    parent: str
    offset: Floats  # To the far end, at rest, in the file's unit.
    frame: Floats  # The axes that the angles turn about.
    channels: list[str]
    order: str  # The axes in the order in which they are applied.


def read(path: Path) -> Motion:
    """Read an .amc file, with the skeleton that lies beside it."""
    asf = _find_skeleton(path)
    try:
        bones, metres, degrees = _read_skeleton(asf)
    except (ValueError, LookupError, ZeroDivisionError) as error:
        raise FormatError(
            f"{asf} is not a whole Acclaim skeleton (trouble with {error}). Export it again."
        ) from error
    values = _read_channels(path, bones)
    frames = len(values["root"])
    points, turns = {"": np.zeros((frames, 3))}, {"": np.eye(3)}
    for name, bone in bones.items():
        channels = dict(zip(bone.channels, values[name].T))
        axes = [axis for axis in reversed(bone.order) if f"r{axis}" in channels]
        turns[name] = turns[bone.parent]
        if axes:
            angles = np.stack([channels[f"r{axis}"] for axis in axes], axis=1) * degrees
            turns[name] = turns[name] @ (
                bone.frame @ rotation("".join(axes), angles) @ bone.frame.T
            )
        shift = np.stack([channels.get(f"t{axis}", np.zeros(frames)) for axis in "xyz"], axis=1)
        points[name] = points[bone.parent] + shift + rotated(turns[name], bone.offset)
    positions = place(points, _RECIPES, frames) * metres
    if np.isnan(positions).all():
        raise FormatError(f"{asf} has none of the usual bones, such as lfemur. Convert it to BVH.")
    times = steady_times(frames, _RATE_HZ)
    return finish(path, times, positions, complete_spine(positions), floor=LEVEL_FLOOR)


def _find_skeleton(path: Path) -> Path:
    if not path.is_file():
        raise FormatError(f"Cannot read {path}: there is no such file. Check its name.")
    stem = unpacked(path).stem.lower()
    beside = {unpacked(file).stem.lower(): file for file in path.parent.glob("*.[aA][sS][fF]*")}
    subject = stem.split("_")[0]
    for name in stem, stem.rpartition("_")[0], subject:
        if name in beside:
            return beside[name]
    # Another numbered subject's skeleton would give a wrong body without a word.
    if len(beside) == 1 and not subject.isdigit():
        return next(iter(beside.values()))
    raise FormatError(f"{path} needs its skeleton. Put {subject}.asf in the same folder.")


def _text(path: Path) -> str:
    return re.sub(r"#.*", "", "".join(read_blocks(path))).lower()


def _fields(section: str) -> dict[str, list[str]]:
    return {words[0]: words[1:] for line in section.splitlines() if (words := line.split())}


def _read_skeleton(path: Path) -> tuple[dict[str, _Bone], float, float]:
    """Return the bones, parents first, then metres per length and degrees per angle."""
    parts = re.split(r"^[ \t]*:(\w+)", _text(path), flags=re.MULTILINE)
    sections = dict(zip(parts[1::2], parts[2::2]))
    units, root = _fields(sections.get("units", "")), _fields(sections["root"])
    degrees = 180 / np.pi if units.get("angle", [""])[0].startswith("rad") else 1.0

    def bone(
        parent: str, offset: Floats, angles: list[str], order: str, channels: list[str]
    ) -> _Bone:
        turn = np.array([float(angles["xyz".index(axis)]) for axis in order[::-1]]) * degrees
        applied = "".join(channel[1] for channel in channels if channel[0] == "r")
        return _Bone(parent, offset, rotation(order[::-1], turn), channels, applied)

    blocks = [_fields(block) for block in re.split(r"\bbegin\b", sections["bonedata"])[1:]]
    described = {block["name"][0]: block for block in blocks}
    children = _fields(sections["hierarchy"])
    bones = {"root": bone("", np.zeros(3), root["orientation"], root["axis"][0], root["order"])}
    waiting = ["root"]
    while waiting:
        parent = waiting.pop()
        for name in children.get(parent, []):
            block = described.pop(name)
            offset = np.array(block["direction"], float).reshape(3) * float(block["length"][0])
            bones[name] = bone(
                parent, offset, block["axis"], block["axis"][3], block.get("dof", [])
            )
            waiting.append(name)
    return bones, METRES_PER["in"] / float(units.get("length", ["1"])[0]), degrees


def _read_channels(path: Path, bones: dict[str, _Bone]) -> dict[str, Floats]:
    lines: dict[str, list[str]] = {name: [] for name in bones}
    for line in _text(path).splitlines():
        words = line.split(None, 1)
        if len(words) == 2 and not line.startswith(":"):
            lines.setdefault(words[0], []).append(words[1])
    if strange := lines.keys() - bones.keys():
        raise FormatError(
            f"{path} moves {min(strange)[:40]!r}, which its skeleton lacks. Use its own .asf file."
        )
    frames = len(lines["root"])
    if not frames:
        raise FormatError(f"{path} has no frames. Check that it was saved whole.")
    values = {}
    for name, bone in bones.items():
        shape = frames, len(bone.channels)
        try:
            values[name] = (
                np.loadtxt(lines[name]).reshape(shape) if lines[name] else np.zeros(shape)
            )
        except ValueError as error:
            raise FormatError(
                f"{path}: {name} should have {shape[1]} numbers in each of {frames} frames. "
                "Check that the file is whole, and that the .asf file is its own."
            ) from error
    return values
