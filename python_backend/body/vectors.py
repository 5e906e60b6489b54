"""Three-vectors as plain tuples.

One pose is too small for NumPy: a call there costs about ten of these. Whole recordings go
through NumPy and SciPy instead.
"""

from math import atan2, cos, sin, sqrt

Vec = tuple[float, float, float]
Axes = tuple[Vec, Vec, Vec]
"""A body part's own right, up and back, as unit vectors in the space around it."""

ZERO: Vec = (0.0, 0.0, 0.0)
RIGHT: Vec = (1.0, 0.0, 0.0)
UP: Vec = (0.0, 1.0, 0.0)
BACK: Vec = (0.0, 0.0, 1.0)
DOWN: Vec = (0.0, -1.0, 0.0)
FORWARD: Vec = (0.0, 0.0, -1.0)
UNTURNED: Axes = (RIGHT, UP, BACK)


def add(a: Vec, b: Vec) -> Vec:
    return (a[0] + b[0], a[1] + b[1], a[2] + b[2])


def sub(a: Vec, b: Vec) -> Vec:
    return (a[0] - b[0], a[1] - b[1], a[2] - b[2])


def scale(a: Vec, k: float) -> Vec:
    return (a[0] * k, a[1] * k, a[2] * k)


def along(start: Vec, direction: Vec, k: float) -> Vec:
    """Return `start + k * direction`."""
    return (start[0] + direction[0] * k, start[1] + direction[1] * k, start[2] + direction[2] * k)


def lerp(a: Vec, b: Vec, k: float) -> Vec:
    x, y, z = a
    return (x + (b[0] - x) * k, y + (b[1] - y) * k, z + (b[2] - z) * k)


def dot(a: Vec, b: Vec) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


def cross(a: Vec, b: Vec) -> Vec:
    ax, ay, az = a
    bx, by, bz = b
    return (ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx)


def norm(a: Vec) -> float:
    x, y, z = a
    return sqrt(x * x + y * y + z * z)


def unit(a: Vec, otherwise: Vec = UP) -> Vec:
    """Return the direction of `a`, or `otherwise` when it is too short to have one."""
    x, y, z = a
    length = sqrt(x * x + y * y + z * z)
    return (x / length, y / length, z / length) if length > 1e-9 else otherwise


def towards(start: Vec, end: Vec, otherwise: Vec = UP) -> Vec:
    """Return the direction from `start` to `end`."""
    x, y, z = end[0] - start[0], end[1] - start[1], end[2] - start[2]
    length = sqrt(x * x + y * y + z * z)
    return (x / length, y / length, z / length) if length > 1e-9 else otherwise


def angle(a: Vec, b: Vec) -> float:
    return atan2(norm(cross(a, b)), dot(a, b))


def square_to(direction: Vec, hint: Vec) -> Vec:
    """Return the unit vector at right angles to the unit `direction` that is nearest `hint`."""
    (dx, dy, dz), (x, y, z) = direction, hint
    k = dx * x + dy * y + dz * z
    x, y, z = x - dx * k, y - dy * k, z - dz * k
    length = sqrt(x * x + y * y + z * z)
    if length > 1e-9:
        return (x / length, y / length, z / length)
    return unit(cross(direction, RIGHT if abs(direction[0]) < 0.9 else UP))


def turn(start: Vec, end: Vec, radians: float) -> Vec:
    """Turn the unit `start` by `radians` along the great circle that leads to `end`."""
    return along(scale(start, cos(radians)), square_to(start, end), sin(radians))


def slerp(start: Vec, end: Vec, k: float) -> Vec:
    """Interpolate unit vectors at constant angular speed; `k` past 1 extrapolates."""
    return turn(start, end, k * angle(start, end))


def within_cone(direction: Vec, centre: Vec, radians: float) -> Vec:
    """Return the unit vector nearest `direction` that is at most `radians` from `centre`."""
    return direction if dot(direction, centre) >= cos(radians) else turn(centre, direction, radians)


def axes_from_up(up: Vec, right_hint: Vec) -> Axes:
    """Return axes with exactly this unit `up`."""
    right = square_to(up, right_hint)
    return (right, up, cross(right, up))


def axes_from_right(right: Vec, up_hint: Vec) -> Axes:
    """Return axes with exactly this unit `right`."""
    up = square_to(right, up_hint)
    return (right, up, cross(right, up))


def into(axes: Axes, a: Vec) -> Vec:
    """Express `a` along `axes`."""
    (rx, ry, rz), (ux, uy, uz), (bx, by, bz) = axes
    x, y, z = a
    return (x * rx + y * ry + z * rz, x * ux + y * uy + z * uz, x * bx + y * by + z * bz)


def out_of(axes: Axes, a: Vec) -> Vec:
    """Undo `into`."""
    (rx, ry, rz), (ux, uy, uz), (bx, by, bz) = axes
    x, y, z = a
    return (x * rx + y * ux + z * bx, x * ry + y * uy + z * by, x * rz + y * uz + z * bz)


def smoothstep(value: float, low: float, high: float) -> float:
    """Rise from 0 at `low` to 1 at `high`, level at both ends."""
    if value <= low:
        return 0.0
    if value >= high:
        return 1.0
    k = (value - low) / (high - low)
    return k * k * (3.0 - 2.0 * k)
