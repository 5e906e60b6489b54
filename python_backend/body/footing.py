"""Feet that stand still on the floor, for the pose that is shown. Measures never see this."""

from math import asin, atan2, cos, dist, hypot, radians, remainder, sin, tau

from python_backend.body.limbs import LEGS
from python_backend.body.posture import bend, pelvis_axes
from python_backend.body.posture import heading as heading_of
from python_backend.body.skeleton import ANKLE_HEIGHT_M, FOOT_HEIGHT_M, T_DIRECTION, Pose
from python_backend.body.vectors import Vec, along, lerp, smoothstep, sub, towards

_SLACK_M = 0.04  # A standing foot stays put until the tracker has it this far away.
_SLACK_RAD = radians(25)
_WIDEST_RAD = radians(60)  # How far a standing foot can turn from the hips.
_FLAT_RAD = asin(T_DIRECTION[LEGS[0].end][1])


class Footing:
    """For poses in the room. A generated foot has been held once already, where it landed."""

    def __init__(self) -> None:
        self._prints: dict[str, tuple[float, float, float]] = {}  # Each foot's x, z and heading.

    def plant(self, pose: Pose) -> Pose:
        """Return the pose with no foot below the floor, and those on it flat and still."""
        pose, right = list(pose), pelvis_axes(pose)[0]
        ahead = heading_of(right)
        for leg in LEGS:
            hip, knee, ankle, toe = (pose[joint] for joint in (leg.root, *leg.joints))
            thigh_m, shank_m, foot_m = dist(hip, knee), dist(knee, ankle), dist(ankle, toe)
            dx, dy, dz = towards(ankle, toe)
            heading, pitch = atan2(-dx, -dz), asin(min(max(dy, -1.0), 1.0))
            standing = 1.0 - smoothstep(ankle[1] - ANKLE_HEIGHT_M, 0.03, 0.08)
            x, z, held = self._prints.get(leg.side, (ankle[0], ankle[2], heading))
            away_m = hypot(x - ankle[0], z - ankle[2])
            kept = min(standing * _SLACK_M / away_m, 1.0) if away_m else 0.0
            x, _, z = lerp(ankle, (x, 0.0, z), kept)
            heading += standing * (_near(heading, ahead, _WIDEST_RAD) - heading)
            heading = _near(held, heading, standing * _SLACK_RAD)
            self._prints[leg.side] = x, z, heading
            goal: Vec = (x, ankle[1] + standing * (ANKLE_HEIGHT_M - ankle[1]), z)
            # A knee that is nearly straight would snap to and fro to make up the last millimetres.
            span_m, wanted_m = dist(ankle, hip), dist(goal, hip)
            spare_m = max(thigh_m + shank_m - span_m, 0.0)
            goal = along(hip, towards(hip, goal), min(wanted_m, span_m + 0.6 * spare_m))
            # Toes that are clearly lifted stay lifted.
            pitch += (
                standing * (1.0 - smoothstep(pitch - _FLAT_RAD, 0.15, 0.4)) * (_FLAT_RAD - pitch)
            )
            pitch = max(pitch, asin(min(max((FOOT_HEIGHT_M - goal[1]) / foot_m, -1.0), 1.0)))
            pointing = (-sin(heading) * cos(pitch), sin(pitch), -cos(heading) * cos(pitch))
            hint = along(knee, sub(goal, ankle), 0.5)
            pose[leg.joints[0]] = bend(hip, goal, thigh_m, shank_m, hint)
            pose[leg.joints[1]], pose[leg.end] = goal, along(goal, pointing, foot_m)
        return pose


def _near(angle: float, centre: float, most: float) -> float:
    """Return `angle`, moved the short way round to within `most` of `centre`."""
    off = remainder(angle - centre, tau)
    return angle - off + min(max(off, -most), most)
