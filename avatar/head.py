"""Hair, eyebrows and eyes for a T-posed head."""

from dataclasses import replace

import numpy as np
from scipy.interpolate import LinearNDInterpolator

from avatar.mesh import Floats, Mesh, globe, ramp

# The hairline's height above the eyes, by degrees round the head from the nose.
_HAIRLINE = (
    (0, 0.068),
    (32, 0.066),
    (48, 0.048),
    (62, 0.012),
    (72, -0.008),
    (80, 0.018),
    (104, 0.018),
    (122, -0.035),
    (150, -0.062),
    (180, -0.066),
)


def _within_hairline(points: Floats, eye: Floats) -> Floats:
    x, y, z = (points - eye * (0, 1, 1) - (0, 0, 0.07)).T
    degrees, heights = np.array(_HAIRLINE).T
    return np.asarray(y - np.interp(np.degrees(np.arctan2(np.abs(x), -z)), degrees, heights))


def _eyebrows(head: Mesh, eye: Floats) -> Mesh:
    face = head.points[(head.normals()[:, 2] < -0.2) & (head.points[:, 2] < eye[2] + 0.02)]
    face = face[face[:, 1] > eye[1] + 0.012]
    t = np.linspace(0, 1, 10)
    x = np.tile(eye[0] - 0.019 + 0.043 * t, (3, 1))
    half = np.interp(t, (0, 0.12, 0.6, 1), (0.0015, 0.0032, 0.0026, 0.0005))
    y = eye[1] + 0.018 + 0.005 * np.sin(t * 2.9) + np.outer((1, 0, -1), half)
    z = LinearNDInterpolator(face[:, :2], face[:, 2], eye[2])(x, y) - 0.0012
    brow = Mesh.grid(np.stack([x, y, z], -1), "Head", closed=False)
    return brow + brow.mirrored()


def hair(head: Mesh, eye: Floats, bun: bool) -> Mesh:
    """Return short hair, or hair gathered in a bun, with the eyebrows."""
    cap = head.cut(_within_hairline(head.points, eye))
    depth = ramp(_within_hairline(cap.points, eye), 0.0, 0.022)
    top = ramp(cap.points[:, 1] - eye[1], 0.02, 0.09)
    cap = cap.swollen(0.0015 + depth * (0.007 + 0.007 * top))
    cap += cap.extruded(cap.rim(), cap.swollen(-0.008).points)
    if bun:
        knot = globe(np.linspace(0, 180, 9), 14) * (0.043, 0.04, 0.036)
        cap += Mesh.grid(
            knot + np.array([0, eye[1] + 0.035, cap.points[:, 2].max() + 0.012]), "Head"
        )
    x, y, _ = cap.points.T
    strands = 0.8 + 0.2 * np.sin(np.arctan2(np.abs(x), y - eye[1] + 0.03) * 37)
    return replace(cap, colours=cap.colours * strands[:, None]) + _eyebrows(head, eye)


def eyes(centre: Floats, radius: float) -> dict[str, Mesh]:
    """Return both eyes by material, given the right one's centre."""
    parts = {}
    for name, latitudes in (
        ("eye_white", (80, 105, 125, 140, 153)),
        ("iris", (153, 162, 170)),
        ("pupil", (170, 180)),
    ):
        part = Mesh.grid(centre + globe(np.array(latitudes, float), 14) * radius, "Head")
        parts[name] = part + part.mirrored()
    return parts
