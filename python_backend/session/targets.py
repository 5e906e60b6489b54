"""Where targets go, and when they are touched."""

from math import cos, dist, radians, sin
from random import Random

from python_backend.body.limbs import Chain
from python_backend.body.posture import chest_axes
from python_backend.body.skeleton import INDEX, Pose
from python_backend.body.vectors import UP, Vec, along, axes_from_up, out_of
from python_backend.core.scene import Target
from python_backend.session.calls import ShowTarget

_HAND_RADIUS_M = 0.04
_CLEARANCE_M = 0.15
_TRIES = 12
# Degrees outwards from straight ahead, and upwards from level.
_COMFORTABLE = {"arm": ((-5, 45), (-25, 25)), "leg": ((-5, 20), (-50, -25))}


def place(call: ShowTarget, chain: Chain, limb_m: float, pose: Pose, random: Random) -> Vec:
    """Return a spot within the limb's reach, clear of where its end is now if there is one."""
    axes = axes_from_up(UP, chest_axes(pose)[0])
    outwards, upwards = _COMFORTABLE[chain.kind]
    for _ in range(_TRIES):
        right, up = call.right_degrees, call.up_degrees
        if right is None:
            right = random.uniform(*outwards) * (1 if chain.side == "right" else -1)
        if up is None:
            up = random.uniform(*upwards)
        right, up = radians(right), radians(up)
        direction = out_of(axes, (sin(right) * cos(up), sin(up), -cos(right) * cos(up)))
        spot = along(pose[chain.root], direction, call.reach * limb_m)
        if dist(spot, pose[chain.end]) > call.radius + _CLEARANCE_M:
            break
    return spot


def is_touching(target: Target, pose: Pose) -> bool:
    return dist(target.position, pose[INDEX[target.joint]]) < target.radius_m + _HAND_RADIUS_M
