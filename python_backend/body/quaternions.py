"""Unit quaternions as plain x, y, z, w tuples, for the same reason as in `vectors`."""

from math import atan2, cos, sin, sqrt

from python_backend.body.vectors import RIGHT, Axes, Vec, square_to

Quat = tuple[float, float, float, float]

IDENTITY: Quat = (0.0, 0.0, 0.0, 1.0)


def multiply(a: Quat, b: Quat) -> Quat:
    """Return the rotation that applies `b`, then `a`."""
    ax, ay, az, aw = a
    bx, by, bz, bw = b
    return (
        aw * bx + ax * bw + ay * bz - az * by,
        aw * by - ax * bz + ay * bw + az * bx,
        aw * bz + ax * by - ay * bx + az * bw,
        aw * bw - ax * bx - ay * by - az * bz,
    )


def inverse(q: Quat) -> Quat:
    return (-q[0], -q[1], -q[2], q[3])


def rotate(q: Quat, v: Vec) -> Vec:
    x, y, z, w = q
    vx, vy, vz = v
    tx, ty, tz = 2.0 * (y * vz - z * vy), 2.0 * (z * vx - x * vz), 2.0 * (x * vy - y * vx)
    return (
        vx + w * tx + y * tz - z * ty,
        vy + w * ty + z * tx - x * tz,
        vz + w * tz + x * ty - y * tx,
    )


def unrotate(q: Quat, v: Vec) -> Vec:
    """Undo `rotate`."""
    x, y, z, w = q
    return rotate((x, y, z, -w), v)


def twist_between(a: Quat, b: Quat, axis: Vec) -> float:
    """Return how far the turn from `a` to `b` goes about `axis`, which is in `a`'s own axes."""
    ax, ay, az, aw = a
    x, y, z, w = multiply((-ax, -ay, -az, aw), b)
    return 2.0 * atan2(x * axis[0] + y * axis[1] + z * axis[2], w)


def about(axis: Vec, radians: float) -> Quat:
    """Return the right-handed turn about the unit `axis`."""
    s = sin(radians * 0.5)
    return (axis[0] * s, axis[1] * s, axis[2] * s, cos(radians * 0.5))


def swing(start: Vec, end: Vec) -> Quat:
    """Return the shortest turn that takes the unit `start` to the unit `end`."""
    ax, ay, az = start
    bx, by, bz = end
    x, y, z = ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx
    w = 1.0 + ax * bx + ay * by + az * bz
    if w < 1e-12:
        return (*square_to(start, RIGHT), 0.0)
    k = 1.0 / sqrt(x * x + y * y + z * z + w * w)
    return (x * k, y * k, z * k, w * k)


def from_axes(axes: Axes) -> Quat:
    """Return the rotation that takes x, y and z to these axes."""
    (m00, m10, m20), (m01, m11, m21), (m02, m12, m22) = axes
    # Each branch divides by a component that is known to be large.
    if m00 + m11 + m22 > 0.0:
        x, y, z, w = m21 - m12, m02 - m20, m10 - m01, 1.0 + m00 + m11 + m22
    elif m00 > m11 and m00 > m22:
        x, y, z, w = 1.0 + m00 - m11 - m22, m01 + m10, m02 + m20, m21 - m12
    elif m11 > m22:
        x, y, z, w = m01 + m10, 1.0 + m11 - m00 - m22, m12 + m21, m02 - m20
    else:
        x, y, z, w = m02 + m20, m12 + m21, 1.0 + m22 - m00 - m11, m10 - m01
    k = 1.0 / sqrt(x * x + y * y + z * z + w * w)
    return (x * k, y * k, z * k, w * k)


def nearest_sign(q: Quat, reference: Quat) -> Quat:
    """Return `q` or `-q`, which are one rotation: whichever is nearer `reference`."""
    x, y, z, w = q
    if x * reference[0] + y * reference[1] + z * reference[2] + w * reference[3] < 0.0:
        return (-x, -y, -z, -w)
    return q
