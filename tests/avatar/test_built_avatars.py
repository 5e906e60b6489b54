"""The committed avatars, read as a client reads them."""

import json
import re
from pathlib import Path
from struct import unpack_from

import numpy as np
import pytest
from scipy.spatial import ConvexHull, KDTree
from scipy.spatial.transform import Rotation

from python_backend.body.humanoid import (
    BONE,
    BONE_COUNT,
    BONE_NAMES,
    BONE_PARENT,
    FINGERS,
    PHALANGES,
    bone_offsets,
    forward,
)
from python_backend.body.skeleton import STANDARD_OFFSET, T_DIRECTION, T_POSE, Joint

FOLDER = Path(__file__).parents[2] / "unity_project/Packages/org.limbwise.client/Avatars"
LISTING = json.loads((FOLDER / "avatars.json").read_bytes())
LAYOUT = {
    "POSITION": (5126, "VEC3"),
    "NORMAL": (5126, "VEC3"),
    "COLOR_0": (5126, "VEC3"),
    "JOINTS_0": (5121, "VEC4"),
    "WEIGHTS_0": (5126, "VEC4"),
    "indices": (5123, "SCALAR"),
}


class Avatar:
    def __init__(self, path):
        self.data = path.read_bytes()
        (length,) = unpack_from("<I", self.data, 12)
        self.gltf = json.loads(self.data[20 : 20 + length])
        self.buffer = self.data[28 + length :]
        self.offsets = [tuple(node["translation"]) for node in self.gltf["nodes"][:BONE_COUNT]]
        self.starts = self.bones({})[0]
        self.accessors = {
            (mesh["name"], self.gltf["materials"][p["material"]]["name"]): p["attributes"]
            | {"indices": p["indices"]}
            for mesh in self.gltf["meshes"]
            for p in mesh["primitives"]
        }
        self.parts = {
            key: {name: self.read(index) for name, index in accessors.items()}
            for key, accessors in self.accessors.items()
        }

    def read(self, index):
        accessor = self.gltf["accessors"][index]
        width = {"SCALAR": 1, "VEC3": 3, "VEC4": 4, "MAT4": 16}[accessor["type"]]
        dtype = {5121: "u1", 5123: "<u2", 5126: "<f4"}[accessor["componentType"]]
        start = self.gltf["bufferViews"][accessor["bufferView"]]["byteOffset"]
        values = np.frombuffer(self.buffer, dtype, accessor["count"] * width, start)
        return values.reshape(-1, width)

    def bones(self, turns):
        vectors = [turns.get(name, (0, 0, 0)) for name in BONE_NAMES]
        local = Rotation.from_rotvec(vectors, degrees=True).as_quat()
        starts, absolute = forward(self.offsets[0], local, self.offsets)
        return np.array(starts), Rotation.from_quat(absolute).as_matrix()

    def posed(self, part, turns):
        starts, matrices = self.bones(turns)
        joints = part["JOINTS_0"]
        local = part["POSITION"][:, None] - self.starts[joints]
        moved = np.einsum("pkij,pkj->pki", matrices[joints], local) + starts[joints]
        return (moved * part["WEIGHTS_0"][..., None]).sum(1)


@pytest.fixture(scope="module", params=[build["file"] for build in LISTING["builds"]])
def avatar(request):
    return Avatar(FOLDER / request.param)


def test_the_list_names_every_file_and_its_defaults():
    builds, tones = LISTING["builds"], LISTING["skin_tones"]
    assert sorted(b["file"] for b in builds) == sorted(p.name for p in FOLDER.glob("*.glb"))
    assert LISTING["default_build"] in [build["name"] for build in builds]
    assert LISTING["default_skin_tone"] in [tone["name"] for tone in tones]
    assert all(re.fullmatch("#[0-9a-f]{6}", tone["srgb"]) for tone in tones)


def test_files_are_small_and_plain(avatar):
    assert unpack_from("<4sII", avatar.data) == (b"glTF", 2, len(avatar.data))
    assert len(avatar.data) < 2**20
    assert avatar.gltf["buffers"] == [{"byteLength": len(avatar.buffer)}]
    assert not {"extensionsUsed", "images", "textures"} & set(avatar.gltf)
    assert not any("byteStride" in view for view in avatar.gltf["bufferViews"])
    for accessors in avatar.accessors.values():
        found = {name: avatar.gltf["accessors"][index] for name, index in accessors.items()}
        assert {name: (a["componentType"], a["type"]) for name, a in found.items()} == LAYOUT


def test_bones_are_the_streamed_ones_with_no_rest_rotation(avatar):
    nodes, (skin,) = avatar.gltf["nodes"][:BONE_COUNT], avatar.gltf["skins"]
    assert tuple(node["name"] for node in nodes) == BONE_NAMES
    assert skin["joints"] == list(range(BONE_COUNT))
    parents = {child: i for i, node in enumerate(nodes) for child in node.get("children", ())}
    assert tuple(parents.get(bone, -1) for bone in range(BONE_COUNT)) == BONE_PARENT
    assert all(set(node) <= {"name", "translation", "children"} for node in nodes)
    unbind = np.tile(np.eye(4).ravel(), (BONE_COUNT, 1))
    unbind[:, 12:15] = -avatar.starts
    assert np.allclose(avatar.read(skin["inverseBindMatrices"]), unbind, atol=1e-5)


def test_the_rest_pose_is_the_standard_t_pose(avatar):
    standard = [T_POSE[0], *bone_offsets(list(STANDARD_OFFSET))[1:]]
    for name, ours, theirs in zip(BONE_NAMES, avatar.offsets, standard):
        if not name.endswith(PHALANGES):
            assert ours == pytest.approx(theirs, abs=1e-5), name
    for finger in FINGERS:
        direction = T_DIRECTION[Joint.ThumbRight if finger == "Thumb" else Joint.HandTipRight]
        for phalanx in PHALANGES[1:]:
            offset = np.array(avatar.offsets[BONE[f"Right{finger}{phalanx}"]])
            assert offset @ direction / np.linalg.norm(offset) > 0.99
    assert (np.diff([avatar.starts[BONE[f"Right{f}Distal"], 2] for f in FINGERS]) > 0).all()


def test_it_stands_on_the_floor_facing_forwards(avatar):
    soles = avatar.parts["BodyMesh", "soles"]["POSITION"]
    assert soles[:, 1].min() == pytest.approx(0, abs=1e-4)
    assert np.ptp(soles[soles[:, 1] < 0.002, 2]) > 0.18
    assert soles[:, 2].min() < -0.15 < 0 < soles[:, 2].max() < 0.12
    pupils = avatar.parts["HeadMesh", "pupil"]["POSITION"]
    assert pupils.mean(0) == pytest.approx((0, 1.6, -0.11), abs=0.01)


def test_weights_are_whole_and_normals_face_outwards(avatar):
    for key, part in avatar.parts.items():
        assert np.allclose(part["WEIGHTS_0"].sum(1), 1, atol=1e-5), key
        assert (np.diff(part["WEIGHTS_0"]) <= 0).all() and part["WEIGHTS_0"].min() >= 0
        assert np.allclose(np.linalg.norm(part["NORMAL"], axis=1), 1, atol=1e-4), key
        if key[1] != "shirt_trim":
            assert part["NORMAL"][part["POSITION"][:, 2].argmin(), 2] < 0, key


@pytest.mark.parametrize(("side", "outward"), [("Left", -1), ("Right", 1)])
def test_raising_an_arm_lifts_that_hand_alone(avatar, side, outward):
    skin = avatar.parts["BodyMesh", "skin"]
    rise = (avatar.posed(skin, {side + "UpperArm": (0, 0, 60 * outward)}) - skin["POSITION"])[:, 1]
    x = skin["POSITION"][:, 0] * outward
    assert rise[x > 0.7].min() > 0.4
    assert np.abs(rise[x < 0]).max() < 1e-5


def test_every_finger_bone_moves_the_skin_beside_it(avatar):
    skin = avatar.parts["BodyMesh", "skin"]
    for name in BONE_NAMES:
        if name.endswith(PHALANGES):
            points = skin["POSITION"][skin["JOINTS_0"][:, 0] == BONE[name]]
            assert np.linalg.norm(points.mean(0) - avatar.starts[BONE[name]]) < 0.04, name


def test_only_the_arms_neck_and_head_are_bare(avatar):
    assert np.abs(avatar.parts["BodyMesh", "skin"]["POSITION"][:, 0]).min() > 0.28
    assert avatar.parts["HeadMesh", "skin"]["POSITION"][:, 1].min() > 1.36


@pytest.mark.parametrize(
    ("material", "joint", "turns", "least"),
    [
        ("skin", "Hand", {"LowerArm": (45, 0, 0), "Hand": (45, 0, 0)}, 0.85),
        ("skin", "Hand", {"LowerArm": (-45, 0, 0), "Hand": (-45, 0, 0)}, 0.85),
        ("skin", "Hand", {"Hand": (0, 0, -60)}, 0.8),
        ("skin", "LowerArm", {"LowerArm": (0, 90, 0)}, 0.55),
        ("shirt", "UpperArm", {"UpperArm": (0, 0, -80)}, 0.65),
        ("shirt", "UpperArm", {"UpperArm": (68, 76, 23)}, 0.42),  # Overhead, as solved.
        ("trousers", "LowerLeg", {"LowerLeg": (-90, 0, 0)}, 0.65),
    ],
)
def test_joints_keep_their_bulk(avatar, material, joint, turns, least):
    part, centre = avatar.parts["BodyMesh", material], avatar.starts[BONE["Right" + joint]]
    offsets = part["POSITION"] - centre
    along = offsets[:, 1 if "Leg" in joint else 0]
    near = (np.abs(along) < 0.04) & (np.linalg.norm(offsets, axis=1) < 0.11)
    near &= part["POSITION"][:, 0] > 0.01
    posed = avatar.posed(part, {"Right" + bone: turn for bone, turn in turns.items()})
    assert ConvexHull(posed[near]).volume > least * ConvexHull(offsets[near]).volume


def test_the_shirt_does_not_part_from_its_collar_or_hems(avatar):
    shirt, trim = (avatar.parts["BodyMesh", name] for name in ("shirt", "shirt_trim"))
    gap, twin = KDTree(shirt["POSITION"]).query(trim["POSITION"])
    seam = gap < 1e-6
    turns = {"Neck": (-30, 0, 0), "RightUpperArm": (0, 0, -80), "LeftShoulder": (0, 0, -20)}
    assert seam.sum() > 100
    assert np.allclose(avatar.posed(trim, turns)[seam], avatar.posed(shirt, turns)[twin[seam]])


def test_looking_down_without_a_head_shows_no_opening(avatar):
    parts = [avatar.parts["BodyMesh", name] for name in ("shirt", "shirt_trim")]
    corners = np.vstack([p["POSITION"][p["indices"].reshape(-1, 3)] for p in parts])
    eye = np.array([0, 1.615, -0.08])
    edges = corners[:, 1:] - corners[:, :1]
    facing = np.cross(edges[:, 0], edges[:, 1])
    for x in np.linspace(-0.06, 0.06, 6):
        for z in np.linspace(-0.06, 0.04, 6):
            ray = np.array([x, 1.44, z]) - eye
            sides = np.cross(corners - eye, np.roll(corners, -1, axis=1) - eye) @ ray
            hit = (sides < 0).all(1) | (sides > 0).all(1)
            slope = facing[hit] @ ray
            reach = ((corners[hit, 0] - eye) * facing[hit]).sum(1) / slope
            assert slope[reach.argmin()] < 0 and reach.min() < 1.5, (x, z)
