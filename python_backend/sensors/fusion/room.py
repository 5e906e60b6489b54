"""From a tracker's own space to the room's."""

from python_backend.body.posture import BASE, chest_axes
from python_backend.body.skeleton import Pose
from python_backend.body.vectors import along, axes_from_up, dot
from python_backend.core.patient import Body


class Room:
    """Levels the floor at y = 0, with the patient first seen at the origin, facing -z."""

    def __init__(self, first: Body) -> None:
        self.proportions = first.proportions  # New ones mean that fusion has started again.
        self._spot = first.pose[BASE]
        self._right = chest_axes(first.pose)[0]

    def place(self, pose: Pose, body: Body) -> Pose:
        normal, offset = body.floor[:3], body.floor[3]
        ox, oy, oz = along(self._spot, normal, -dot(normal, self._spot) - offset)
        (rx, ry, rz), (ux, uy, uz), (bx, by, bz) = axes_from_up(normal, self._right)
        r0, u0, b0 = ox * rx + oy * ry + oz * rz, -offset, ox * bx + oy * by + oz * bz
        return [
            (
                x * rx + y * ry + z * rz - r0,
                x * ux + y * uy + z * uz - u0,
                x * bx + y * by + z * bz - b0,
            )
            for x, y, z in pose
        ]
