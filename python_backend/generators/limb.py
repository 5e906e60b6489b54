"""A limb as the directions of its bones in the trunk's axes, which is what every source gives."""

from math import pi, radians

from python_backend.body.limbs import Chain
from python_backend.body.posture import SEATED, STANDING, chest_axes, pelvis_axes
from python_backend.body.quaternions import multiply, rotate, swing
from python_backend.body.skeleton import PARENT, Pose
from python_backend.body.vectors import (
    FORWARD,
    RIGHT,
    Axes,
    Vec,
    add,
    along,
    angle,
    cross,
    dot,
    into,
    lerp,
    norm,
    smoothstep,
    towards,
    turn,
    unit,
)

Limb = list[Vec]
"""A unit direction for each of a chain's joints."""

_DEEPEST_BEND = radians(145)
_HIGHEST = {"arm": radians(170), "leg": radians(110)}


def axes_of(pose: Pose, chain: Chain) -> Axes:
    return chest_axes(pose) if chain.kind == "arm" else pelvis_axes(pose)


def limb_of(pose: Pose, chain: Chain, axes: Axes) -> Limb:
    return [into(axes, towards(pose[PARENT[joint]], pose[joint])) for joint in chain.joints]


def at_rest(chain: Chain, seated: bool) -> Limb:
    rest = SEATED if seated else STANDING
    return [rest[joint] for joint in chain.joints]


def blend(a: Limb, b: Limb, k: float) -> Limb:
    """Mix two limbs. Opposite bones pass in front of the body and not through their own joint."""
    mixed = (lerp(start, end, k) for start, end in zip(a, b))
    return [unit(along(bone, FORWARD, (1.0 - norm(bone)) ** 2)) for bone in mixed]


def amplify(limb: Limb, chain: Chain, gain: float, seated: bool) -> Limb:
    """Scale how far the shoulder and elbow, or the hip and knee, have moved from rest."""
    if gain == 1.0:
        return limb
    sitting = seated and chain.kind == "leg"
    rest = at_rest(chain, sitting)
    raised = angle(rest[0], limb[0])
    # Straight overhead is reached by any path, so there no one path can be scaled.
    share = gain + (1.0 - gain) * smoothstep(raised, radians(115), pi)
    upper = turn(rest[0], limb[0], min(raised * share, max(raised, _HIGHEST[chain.kind])))
    carry = swing(limb[0], upper)
    lower = rotate(carry, limb[1])
    bent, rest_bent = angle(upper, lower), angle(rest[0], rest[1]) if sitting else 0.0
    wanted = min(max(rest_bent + gain * (bent - rest_bent), 0.0), max(bent, _DEEPEST_BEND))
    # A straight knee shows no plane to bend in, so lean on the one that knees have.
    plane = along(lower, cross(upper, RIGHT), 0.3) if sitting else lower
    bent_lower = turn(upper, plane, wanted)
    carry = multiply(swing(lower, bent_lower), carry)
    return [upper, bent_lower, *(rotate(carry, bone) for bone in limb[2:])]


def from_stump(limb: Limb, own: Limb, level: int) -> Limb:
    """Keep the first `level` bones of `own`, and carry on from them as `limb` does."""
    start, stump = limb[level - 1], own[level - 1]
    # A raised sound arm and a hanging stump are opposite, and no turn between them is shortest.
    halfway = unit(along(add(start, stump), FORWARD, max(-dot(start, stump), 0.0)))
    carry = multiply(swing(halfway, stump), swing(start, halfway))
    return own[:level] + [rotate(carry, bone) for bone in limb[level:]]
