"""Joint centres from the labelled points of a laboratory's file."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from python_backend.body.skeleton import INDEX, Joint
from python_backend.core.errors import FormatError
from python_backend.core.motion import Floats, Motion
from python_backend.formats.motion import space
from python_backend.formats.motion.joints import (
    KINECT_RECIPES,
    SIDES,
    Recipes,
    complete_spine,
    finish,
    has_kinect_names,
    place,
    sided,
)

Points = dict[str, Floats]

# Each landmark's labels in Plug-in Gait, Helen Hayes, OpenSim's examples, Cortex and pose
# estimators. `#` is l or r. A label that comes twice ends in `again` the second time.
_LABELS = {
    "#asis": "#asi #fwt #ias",
    "#psis": "#psi #bwt #ips",
    "sacrum": "sacr vsac vsacral sacral",
    "#hipcentre": "#fep #hjc #hipjc v#hipjc",
    "#kneecentre": "#feo #kjc #kneejc v#kneejc",
    "#anklecentre": "#tio #ajc #anklejc v#anklejc",
    "#shouldercentre": "#clo #sjc",
    "#elbowcentre": "#huo #ejc",
    "#wristcentre": "#rao #wjc",
    "#knee": "#kne #kneelat #kneelateral #lknee #lfc #fle",
    "#kneemed": "#kneemedial #mknee #knm #mfc #fme #kneagain",
    "#ankle": "#ank #anklelat #anklelateral #lankle #lmal #fal",
    "#anklemed": "#anklemedial #mankle #med #mmal #tam #ankagain",
    "#mt1": "#toemed #bigtoe #fm1",
    "#mt5": "#toelat #smalltoe #fm5",
    "#toe": "#mt2 #fm2 #toetip #footindex",
    "#acromion": "#sho #acromium #acr",
    "#elbow": "#elb #elbowlat",
    "#wrist": "#wri",
    "#wristlat": "#wra",
    "#wristmed": "#wrb",
}
_LANDMARKS = {
    label.replace("#", side): landmark.replace("#", side)
    for landmark, labels in _LABELS.items()
    for label in labels.split()
    for side in "lr"
}
_RECIPES: Recipes = {
    "Hip{Side}": ("{s}hipcentre", "{s}hip"),
    "Knee{Side}": ("{s}kneecentre", "{s}knee {s}kneemed", "{s}knee"),
    "Ankle{Side}": ("{s}anklecentre", "{s}ankle {s}anklemed", "{s}ankle"),
    "Foot{Side}": ("{s}mt1 {s}mt5", "{s}toe", "{s}foot", "{s}mt1"),
    "Shoulder{Side}": ("{s}shouldercentre", "{s}shoulder", "{s}acromion"),
    "Elbow{Side}": ("{s}elbowcentre", "{s}elbow {s}elbowmed", "{s}elbow"),
    "Wrist{Side}": ("{s}wristcentre", "{s}wristlat {s}wristmed", "{s}wrist"),
    "Hand{Side}": ("{s}hand", "0.4*{s}wristcentre 0.6*{s}hno", "{s}fin"),
    "HandTip{Side}": ("{s}handtip",),
    "Thumb{Side}": ("{s}thumb",),
    "SpineShoulder": ("c7 clav", "c7 ij", "lacromion racromion"),
    "Head": (
        "lfhd rfhd lbhd rbhd",
        "lear rear",
        "ltemple rtemple",
        "0.4*head 0.3*nose 0.3*neck",  # Pose estimators put `Head` on the crown.
        "head",
        "nose",
    ),
}
# How far each joint's centre lies from a marker on the skin beside it, in pelvis widths.
_INWARD = {"Knee": 0.22, "Ankle": 0.16}
_SHOULDER_DROP = 0.12  # Below the acromion, in shoulder widths.


def landmarks(labels: Sequence[str], points: Floats) -> Points:
    """Return the (frames, 3) track of each point that was ever seen, under our name for it."""
    named: Points = {}
    used = set()
    for label, track in zip(map(sided, labels), np.moveaxis(points, 1, 0)):
        label += "again" if label in used else ""
        used.add(label)
        if np.isfinite(track).any():
            named.setdefault(_LANDMARKS.get(label, label), track)
    return named


def check_one_person(path: Path, labels: Sequence[str]) -> None:
    """Refuse a file in which the same landmarks come under the names of several subjects."""
    people = {
        label.rpartition(":")[0] for label in labels if ":" in label and sided(label) in _LANDMARKS
    }
    if len(people) > 1:
        raise FormatError(f"{path} holds {' and '.join(sorted(people))}. Export one person alone.")


def to_motion(path: Path, times: Floats, points: Points, unit: str, usual_up: int) -> Motion:
    """Return the joints. The body overrules a stated unit or usual up axis that cannot be right."""
    for metres in space.METRES_PER.get(unit.lower(), 1.0), 1.0, 0.001, 0.01:
        positions = _joints({name: track * metres for name, track in points.items()}, len(times))
        if np.isnan(positions).all():
            raise FormatError(
                f"{path} has no markers that Limbwise knows among {', '.join(list(points)[:8])}. "
                "Label them as Plug-in Gait does (LASI, LKNE) or as Kinect does (KneeLeft)."
            )
        size = space.body_size(positions)
        if size is None or 0.25 < size < 2.4:
            break
    else:
        raise FormatError(
            f"{path}: its markers make a person in none of mm, cm and m. Check the units."
        )
    states = complete_spine(positions)
    positions = space.turned_y_up(positions, space.find_up(positions, usual_up))
    return finish(path, times, positions, states, floor=space.level_floor(positions))


def _unit(vectors: Floats) -> Floats:
    return vectors / _length(vectors)


def _length(vectors: Floats) -> Floats:
    lengths: Floats = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return lengths


def _square_to(vectors: Floats, axis: Floats) -> Floats:
    return _unit(vectors - axis * (vectors * axis).sum(axis=1, keepdims=True))


@np.errstate(invalid="ignore", divide="ignore")
def _joints(points: Points, frames: int) -> Floats:
    if has_kinect_names(points):
        return place(points, KINECT_RECIPES, frames)
    if "lpsis" in points and "rpsis" in points:
        points["sacrum"] = (points["lpsis"] + points["rpsis"]) / 2
    on_skin = {"lasis", "rasis", "sacrum"} <= points.keys()
    if on_skin:
        points = _hip_centres(points) | points
    positions = place(points, _RECIPES, frames)
    for side in SIDES:
        s = side[0].lower()
        if on_skin:
            _move_inward(positions, points, side)
        if not {s + "shouldercentre", s + "shoulder"} & points.keys():
            _lower_shoulder(positions, points, side)
    return positions


def _hip_centres(points: Points) -> Points:
    """Apply the regression of Harrington et al., Journal of Biomechanics 2007, 40:595."""
    across, middle = points["rasis"] - points["lasis"], (points["rasis"] + points["lasis"]) / 2
    right = _unit(across)
    forward = _square_to(middle - points["sacrum"], right)
    width, depth = _length(across), _length(middle - points["sacrum"])
    centre = (
        middle
        - forward * (0.24 * depth + 0.0099)
        - np.cross(right, forward) * (0.30 * width + 0.0109)
    )
    aside = right * (0.33 * width + 0.0073)
    return {"lhipcentre": centre - aside, "rhipcentre": centre + aside}


def _move_inward(positions: Floats, points: Points, side: str) -> None:
    """Move a knee or ankle that has only its outer marker to the middle of the leg."""
    s = side[0].lower()
    across = (points["rasis"] - points["lasis"]) * (1 if side == "Left" else -1)
    for joint, widths in _INWARD.items():
        if not {f"{s}{joint.lower()}{kind}" for kind in ("centre", "med")} & points.keys():
            positions[:, INDEX[joint + side]] += across * widths


def _lower_shoulder(positions: Floats, points: Points, side: str) -> None:
    if {"lacromion", "racromion"} <= points.keys():
        left, right = points["lacromion"], points["racromion"]
        hips = (positions[:, Joint.HipLeft] + positions[:, Joint.HipRight]) / 2
        drop = _unit(hips - (left + right) / 2) * _length(left - right) * _SHOULDER_DROP
        if np.isfinite(drop).any():
            positions[:, INDEX["Shoulder" + side]] += drop


def carry_over(standing: Points, moving: Points) -> Points:
    """Return the knee and ankle markers of a standing trial, carried by the shanks' clusters.

    Laboratories take those markers off for walking. A cluster of another shape carries nothing.
    """
    carried = {}
    for side in "lr":
        cluster = [n for n in moving if n.startswith(side + "shank") and n in standing]
        if len(cluster) < 3:
            continue
        rest = np.stack([np.nanmedian(standing[name], axis=0) for name in cluster])
        tracks = np.stack([moving[name] for name in cluster], axis=1)
        centre = tracks.mean(axis=1, keepdims=True)
        shape, offsets = rest - rest.mean(axis=0), np.nan_to_num(tracks - centre)
        u, _, vt = np.linalg.svd(shape.T @ offsets)
        u[..., 2] *= np.linalg.det(u @ vt)[:, None]
        turns = u @ vt
        misfit = _length(shape @ turns + centre - tracks)
        if np.isnan(misfit).all() or np.nanmedian(misfit) > 0.1 * _length(shape).mean():
            continue
        for name in (side + landmark for landmark in ("knee", "kneemed", "ankle", "anklemed")):
            if name in standing:
                offset = np.nanmedian(standing[name], axis=0) - rest.mean(axis=0)
                carried[name] = centre[:, 0] + offset @ turns
    return carried
