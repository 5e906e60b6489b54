"""Writes a skinned figure as a plain binary glTF file."""

import json
from collections.abc import Mapping
from struct import pack
from typing import Any

import numpy as np
from numpy.typing import NDArray

from avatar.mesh import Floats, Mesh, strongest
from python_backend.body.humanoid import BONE_COUNT, BONE_NAMES, BONE_PARENT

_COMPONENTS = {"uint8": 5121, "uint16": 5123, "float32": 5126}
_TYPES = {1: "SCALAR", 3: "VEC3", 4: "VEC4", 16: "MAT4"}
_VERTICES, _INDICES = 34962, 34963


class _Buffer:
    def __init__(self) -> None:
        self.data = bytearray()
        self.views: list[dict[str, Any]] = []
        self.accessors: list[dict[str, Any]] = []

    def add(self, rows: NDArray[Any], dtype: str, target: int | None = _VERTICES) -> int:
        rows = rows.astype(dtype)
        view = {"buffer": 0, "byteOffset": len(self.data), "byteLength": rows.nbytes}
        self.accessors.append(
            {
                "bufferView": len(self.views),
                "componentType": _COMPONENTS[dtype],
                "count": len(rows),
                "type": _TYPES[rows.shape[1]],
            }
        )
        self.views.append(view | ({"target": target} if target else {}))
        self.data += rows.tobytes() + bytes(-rows.nbytes % 4)
        return len(self.views) - 1

    def primitive(self, mesh: Mesh, material: int) -> dict[str, Any]:
        points = mesh.points.astype("float32")
        position = self.add(points, "float32")
        self.accessors[position] |= {"min": points.min(0).tolist(), "max": points.max(0).tolist()}
        weights = strongest(mesh.weights)
        joints = np.argsort(-weights, axis=1, kind="stable")[:, :4]
        weights = np.take_along_axis(weights, joints, 1)
        attributes = {
            "POSITION": position,
            "NORMAL": self.add(mesh.normals(), "float32"),
            "COLOR_0": self.add(mesh.colours.clip(0, 1), "float32"),
            "JOINTS_0": self.add(joints * (weights > 0), "uint8"),
            "WEIGHTS_0": self.add(weights, "float32"),
        }
        indices = self.add(mesh.faces.reshape(-1, 1), "uint16", _INDICES)
        return {"attributes": attributes, "indices": indices, "material": material}


def _material(name: str, srgb: str, roughness: float) -> dict[str, Any]:
    colour = np.array(list(bytes.fromhex(srgb[1:]))) / 255
    linear = np.where(colour > 0.04045, ((colour + 0.055) / 1.055) ** 2.4, colour / 12.92)
    surface = {
        "baseColorFactor": [*linear.round(5), 1.0],
        "metallicFactor": 0.0,
        "roughnessFactor": roughness,
    }
    return {"name": name, "pbrMetallicRoughness": surface}


def encode(
    starts: Floats,
    meshes: Mapping[str, Mapping[str, Mesh]],
    materials: Mapping[str, tuple[str, float]],
) -> bytes:
    """Return the file for these bone starts, meshes by material, and (sRGB, roughness) pairs."""
    buffer = _Buffer()
    nodes: list[dict[str, Any]] = []
    for bone, (name, parent) in enumerate(zip(BONE_NAMES, BONE_PARENT)):
        offset = starts[bone] - (starts[parent] if bone else 0.0)
        nodes.append({"name": name, "translation": offset.round(6).tolist()})
        if bone:
            nodes[parent].setdefault("children", []).append(bone)
    nodes += [{"name": name, "mesh": index, "skin": 0} for index, name in enumerate(meshes)]
    unbind = np.tile(np.eye(4).ravel(), (BONE_COUNT, 1))
    unbind[:, 12:15] = -starts
    skin = {
        "joints": list(range(BONE_COUNT)),
        "skeleton": 0,
        "inverseBindMatrices": buffer.add(unbind, "float32", None),
    }
    order = list(materials)
    document = {
        "asset": {"version": "2.0", "generator": "Limbwise", "copyright": "CC0 1.0"},
        "scene": 0,
        "scenes": [{"nodes": [0, *range(BONE_COUNT, len(nodes))]}],
        "nodes": nodes,
        "skins": [skin],
        "materials": [_material(name, *look) for name, look in materials.items()],
        "meshes": [
            {
                "name": name,
                "primitives": [buffer.primitive(m, order.index(key)) for key, m in parts.items()],
            }
            for name, parts in meshes.items()
        ],
        "accessors": buffer.accessors,
        "bufferViews": buffer.views,
        "buffers": [{"byteLength": len(buffer.data)}],
    }
    text = json.dumps(document, separators=(",", ":")).encode()
    text += b" " * (-len(text) % 4)
    chunks = pack("<I4s", len(text), b"JSON") + text
    chunks += pack("<I4s", len(buffer.data), b"BIN") + buffer.data
    return pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks
