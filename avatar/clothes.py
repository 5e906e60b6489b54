"""A T-shirt, trousers, socks and shoes, cut to a T-posed body."""

from dataclasses import replace

import numpy as np
from scipy.spatial import KDTree
from scipy.special import softmax

from avatar.mesh import Floats, Ints, Mesh, globe, ramp
from python_backend.body.humanoid import BONE

SLEEVE_M = 0.325
"""How far from the midline the sleeves end."""
_SHIRT_HEM_M, _TROUSER_HEM_M = 0.925, 0.085


def above_collar(points: Floats) -> Floats:
    """Return roughly how far each point is beyond the neckline, which dips at the front."""
    x, y, z = points.T
    return np.asarray(y - 1.437 - 0.36 * z - 4.0 * np.maximum(np.abs(x) - 0.07, 0) ** 1.5)


def _draped(tights: Mesh) -> Mesh:
    """Bridge the body's hollows as cloth does, and let the legs hang straight."""
    x, y, _ = tights.points.T
    free = ramp(above_collar(tights.points), 0.0, -0.05) * ramp(np.abs(x), 0.45, 0.38)
    free *= ramp(y, 0.06, 0.14)
    cloth = tights.moved(tights.blurred(tights.points, 3, 0.5 * free)).swollen(0.003)
    trunk = ramp(y, 0.85, 0.98) * ramp(np.abs(x), 0.19, 0.12) * ramp(y, 1.4, 1.32)
    for _ in range(120):
        normals = cloth.normals()
        pull = cloth.blurred(cloth.points, 1) - cloth.points
        cloth = cloth.swollen(np.maximum((pull * normals).sum(1), 0) * free * (0.06 + 0.94 * trunk))
    points = cloth.points.copy()
    axis = np.stack([np.sign(x) * 0.085, y, np.full_like(y, 0.008)], 1)
    radial = (points - axis) * (1, 0, 1)
    radius = np.linalg.norm(radial, axis=1)
    wanted = np.logaddexp(radius / 0.006, np.interp(y, (0.1, 0.5), (0.047, 0.058)) / 0.006) * 0.006
    points += radial * ((wanted / radius - 1) * ramp(y, 0.7, 0.55))[:, None]
    weights = cloth.blurred(cloth.weights, 2, 0.5 * free)
    return replace(cloth, points=cloth.blurred(points, 2, 0.5 * free), weights=weights)


def _turned_in(garment: Mesh, edges: Ints, under: Mesh) -> Mesh:
    """Return the thickness of a hem, and a shaded lining from it to what is worn beneath."""
    nearest = KDTree(under.points).query(garment.points, 4)[1]
    normals = garment.normals()
    gap = ((garment.points - under.points[nearest].mean(1)) * normals).sum(1, keepdims=True)
    lining = garment.points - normals * (np.maximum(gap, 0) + 0.008)
    band = garment.extruded(edges, garment.points - normals * 0.003, lining)
    shade = np.repeat([0.9, 0.6, 0.3], len(band.points) // 3)
    return replace(band, colours=band.colours * shade[:, None])


def _beyond_shirt(points: Floats) -> Floats:
    x, y, _ = points.T
    return np.asarray(np.max([above_collar(points), np.abs(x) - SLEEVE_M, _SHIRT_HEM_M - y], 0))


def _shirt(cloth: Mesh, skin: Mesh) -> dict[str, Mesh]:
    x, y, _ = cloth.points.T
    ease = 0.002 + 0.008 * ramp(y, 1.15, 0.95) + 0.007 * ramp(np.abs(x), 0.22, SLEEVE_M)
    shirt = cloth.swollen(ease)
    shirt = shirt.cut(-_beyond_shirt(shirt.points))
    rim = shirt.rim()
    at_neck = above_collar(shirt.points[rim[:, 0]]) > -0.02
    # The neck hole is closed inside the neck, so that a hidden head leaves no opening.
    centre = shirt.points[rim[at_neck, 0]].mean(0)
    lid = shirt.extruded(rim[at_neck], centre + (shirt.points - centre) * 0.001)
    depth = -_beyond_shirt(shirt.points) - 0.016
    trim = shirt.cut(-depth) + _turned_in(shirt, rim[~at_neck], skin)
    return {"shirt": shirt.cut(depth) + lid, "shirt_trim": trim}


def _trousers(cloth: Mesh, skin: Mesh) -> Mesh:
    y = cloth.points[:, 1]
    trousers = cloth.swollen(0.002).cut(np.minimum(y - _TROUSER_HEM_M, _SHIRT_HEM_M + 0.04 - y))
    weights = trousers.weights.copy()
    for side in ("Left", "Right"):  # A trouser leg hangs from the shin, whatever the foot does.
        weights[:, BONE[side + "LowerLeg"]] += weights[:, BONE[side + "Foot"]]
        weights[:, BONE[side + "Foot"]] = 0.0
    trousers = replace(trousers, weights=weights)
    rim = trousers.rim()
    return trousers + _turned_in(trousers, rim[trousers.points[rim[:, 0], 1] < 0.5], skin)


def _shoes(skin: Mesh) -> dict[str, Mesh]:
    foot = skin.points[(skin.points[:, 0] > 0) & (skin.points[:, 1] < 0.09)]
    last = np.vstack([foot, foot * (1, 0, 1) - (0, 0.012, 0)])
    centre, size = (last.max(0) + last.min(0)) / 2, np.ptp(last, axis=0) / 2
    # Each ray from the centre stops at the nearest of the planes that enclose the foot.
    planes = globe(np.linspace(2, 178, 30), 40).reshape(-1, 3)
    reach = ((last - centre) @ planes.T).max(0) + 0.006
    rays = globe(np.linspace(0.1, 179.9, 19), 20) * size
    lengths = reach / np.maximum(rays @ planes.T, 1e-6)
    length = (softmax(-lengths * 40, axis=-1) * lengths).sum(-1, keepdims=True)
    shoe = Mesh.grid(centre + rays * length, "RightFoot")
    shoe = shoe.moved(shoe.blurred(shoe.points, 1))
    toes = ramp(shoe.points[:, 2], -0.09, -0.15)
    shoe.weights[:, BONE["RightFoot"]], shoe.weights[:, BONE["RightToes"]] = 1 - toes, toes
    shoe.points[:, 1] = np.maximum(shoe.points[:, 1], 0.0)
    welt = shoe.points[:, 1] - 0.02
    upper, sole = shoe.cut(welt), shoe.cut(-welt)
    return {"shoes": upper + upper.mirrored(), "soles": sole + sole.mirrored()}


def outfit(tights: Mesh, skin: Mesh) -> dict[str, Mesh]:
    """Return the clothes by material."""
    cloth = _draped(tights)
    y = tights.points[:, 1]
    socks = tights.swollen(-0.002).cut(np.minimum(y - 0.055, 0.15 - y))
    return _shirt(cloth, skin) | {"trousers": _trousers(cloth, skin), "socks": socks} | _shoes(skin)
