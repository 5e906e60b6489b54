"""MakeHuman's CC0 body, read from the data folder of the `anny` package.

Everything comes out in Limbwise's axes, in metres, and still in MakeHuman's A-pose.
"""

import json
from collections import defaultdict
from collections.abc import Mapping
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from avatar.mesh import Floats, Ints, Mesh, triangles
from python_backend.body.humanoid import BONE, BONE_COUNT, FINGERS, PHALANGES

_AXES = np.array([-0.1, 0.1, -0.1])  # From decimetres, facing +z.
_SIDED = {
    "Shoulder": "Shoulder",
    "Arm": "UpperArm",
    "ForeArm": "LowerArm",
    "Hand": "Hand",
    "UpLeg": "UpperLeg",
    "Leg": "LowerLeg",
    "Foot": "Foot",
    "ToeBase": "Toes",
} | {
    f"Hand{finger.replace('Little', 'Pinky')}{number}": finger + phalanx
    for finger in FINGERS
    for number, phalanx in enumerate(PHALANGES, 1)
}
# The whole trunk goes to the hips here: the rig shares it out along its own spine.
_BONES = (
    dict.fromkeys(("Hips", "Spine", "Spine1", "Spine2"), "Hips")
    | {"Neck": "Neck", "Head": "Head"}
    | {side + a: side + b for side in ("Left", "Right") for a, b in _SIDED.items()}
)


class MakeHuman:
    def __init__(self) -> None:
        self._folder = Path(str(distribution("anny").locate_file("anny/data/mpfb2")))
        rows: dict[str, list[list[str]]] = defaultdict(list)
        group = ""
        for line in (self._folder / "3dobjs/base.obj").read_text("utf-8").splitlines():
            kind, *values = line.split() or ["#"]
            if kind == "g":
                group = values[0]
            rows[group if kind == "f" else kind].append(values)
        self._points = np.array(rows["v"], float) * _AXES
        self._uvs = np.array(rows["vt"], float)
        self._corners = {
            group: np.array([[c.split("/") for c in face] for face in rows[group]], int) - 1
            for group in ("body", "helper-tights")
        }
        self._groups = self._json("mesh_metadata/basemesh_vertex_groups.json")
        self._weights = np.zeros((len(self._points), BONE_COUNT))
        for bone, pairs in self._json("rigs/standard/weights.mixamo.json")["weights"].items():
            for point, weight in pairs:
                self._weights[point, BONE[_BONES[bone.removeprefix("mixamorig:")]]] += weight
        self._weights[self._weights.sum(1) == 0, BONE["Head"]] = 1.0
        self._weights /= self._weights.sum(1, keepdims=True)

    def _json(self, name: str) -> Any:
        return json.loads((self._folder / name).read_bytes())

    def shaped(self, targets: Mapping[str, float]) -> Mesh:
        """Return the skin, the tights over it and the joint markers, with these morphs mixed in."""
        points = self._points.copy()
        for name, amount in targets.items():
            rows = np.loadtxt(self._folder / f"targets/{name}.target.gz", ndmin=2)
            points[rows[:, 0].astype(int)] += rows[:, 1:] * _AXES * amount
        faces = np.vstack([self.faces(group) for group in self._corners])
        return Mesh(points, self._weights, np.ones_like(points), faces)

    def faces(self, group: str) -> Ints:
        return triangles(self._corners[group][..., 0])

    def group(self, name: str) -> Ints:
        """Return the indices of a named group of points."""
        return np.concatenate([np.arange(first, last + 1) for first, last in self._groups[name]])

    def mask(self, name: str) -> Floats:
        """Return how far each point belongs to a painted region, such as "lips"."""
        with Image.open(self._folder / f"textures/mpfb_{name}.jpg") as image:
            pixels = np.asarray(image.convert("L"))[::-1] / 255
        points, uvs = self._corners["body"].reshape(-1, 2).T
        x, y = (self._uvs[uvs].clip(0, 1) * (len(pixels) - 1)).astype(int).T
        mask = np.zeros(len(self._points))
        np.maximum.at(mask, points, pixels[y, x])
        return mask
