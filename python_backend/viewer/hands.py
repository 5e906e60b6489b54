"""Close-ups of a hand, and of the keys under it, seen the same way however the arm is held."""

from math import atan2
from struct import iter_unpack

import pygame

from python_backend.body.fingers import HAND_BONES, finger_points, for_side, hand_bone
from python_backend.body.humanoid import BONE_NAMES
from python_backend.body.limbs import Side, other
from python_backend.body.quaternions import Quat, about, multiply, rotate
from python_backend.body.vectors import RIGHT, ZERO, Vec, add, along, lerp, scale, sub
from python_backend.core.frame import Frame
from python_backend.core.scene import PREFABS, Scene
from python_backend.viewer.figure import Colour, View

_KEY: Colour = (252, 251, 247)


def hand_side(scene: Scene) -> Side | None:
    """Return which hand muscles or a glove move, if any."""
    sign = scene.parameters.get("hand_side")
    return None if not sign else "right" if sign > 0 else "left"


def own_turns(frame: Frame, side: Side) -> list[Quat]:
    return frame.quaternions()[hand_bone(side) :][:HAND_BONES]


def cued_turns(frame: Frame, side: Side) -> list[Quat]:
    """Return the coach's hand, which faces the patient's, as theirs would make the movement."""
    turns = list(iter_unpack("<4f", frame.coach[12:]))[hand_bone(other(side)) :][:HAND_BONES]
    return [for_side("left", turn) for turn in turns]


def draw_hand(
    surface: pygame.Surface, scene: Scene, side: Side, turns: list[Quat], colour: Colour, keys: bool
) -> None:
    out = 1.0 if side == "right" else -1.0
    view = View(surface, (0.07 * out, -0.015, 0.0), 142 * out, 0.27, tilt_degrees=32)
    level = about(RIGHT, -2 * atan2(turns[0][0], turns[0][3]))
    view.rod((-0.09 * out, 0.0, 0.0), ZERO, 0.025, colour, behind_m=0.1)
    fingers = finger_points(side, [multiply(level, turns[0]), *turns[1:]], scene.offsets)
    for points in fingers:
        view.rod(lerp(ZERO, points[0], 0.15), points[0], 0.015, colour, behind_m=0.04)
        for start, end, radius_m in zip(points, points[1:], (0.01, 0.0088, 0.0078)):
            view.rod(start, end, radius_m, colour)
    for prop in scene.props if keys else ():
        if prop.prefab == "piano_key" and prop.bone == BONE_NAMES[hand_bone(side) - 1]:
            size = scale(PREFABS["piano_key"], prop.scale)
            centre = rotate(level, sub(prop.position, scene.offsets[hand_bone(side)]))
            centre = add(centre, (0.0, -prop.pressed * size[1] / 2, 0.0))
            red, green, blue, _ = pygame.Color(prop.colour or _KEY)
            _box(view, centre, multiply(level, prop.rotation), size, (red, green, blue))
    view.finish()


def _box(view: View, centre: Vec, turn: Quat, size: Vec, colour: Colour) -> None:
    x, y, z = size
    edges = [rotate(turn, half) for half in ((x / 2, 0, 0), (0, y / 2, 0), (0, 0, z / 2))]
    faces = []
    for axis, sign in ((0, 1), (0, -1), (2, 1), (2, -1), (1, 1)):
        middle, (a, b) = along(centre, edges[axis], sign), edges[:axis] + edges[axis + 1 :]
        corners = ((1, 1), (1, -1), (-1, -1), (-1, 1))
        faces.append([along(along(middle, a, i), b, j) for i, j in corners])
    view.solid(faces[:-1], faces[-1], colour, behind_m=1.0)
