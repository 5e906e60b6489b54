"""From a tracker's own space to the room's."""

from python_backend.body.posture import BASE, chest_axes
from python_backend.body.skeleton import Pose
from python_backend.body.vectors import axes_from_up, into
from python_backend.core.patient import Body


class Room:
    """Levels the floor at y = 0, with the patient first seen at the origin, facing -z."""

    def __init__(self, first: Body) -> None:
        self.proportions = first.proportions  # New ones mean that fusion has started again.
        self._spot = first.pose[BASE]
        self._right = chest_axes(first.pose)[0]

    def place(self, pose: Pose, body: Body) -> Pose:
        axes = (rx, ry, rz), (ux, uy, uz), (bx, by, bz) = axes_from_up(body.floor[:3], self._right)
        (r0, _, b0), u0 = into(axes, self._spot), -body.floor[3]
        return [
            (
                x * rx + y * ry + z * rz - r0,
                x * ux + y * uy + z * uz - u0,
                x * bx + y * by + z * bz - b0,
            )
            for x, y, z in pose
        ]
