"""A T-shirt, trousers, socks and shoes, cut to a T-posed body."""

from dataclasses import replace

import numpy as np
from scipy.special import softmax

from avatar.mesh import Floats, Ints, Mesh, globe, ramp
from python_backend.body.humanoid import BONE

SLEEVE_M = 0.325
"""How far from the midline the sleeves end."""
_SHIRT_HEM_M, _TROUSER_HEM_M = 0.925, 0.09


def above_collar(points: Floats) -> Floats:
    """Return roughly how far each point is beyond the neckline, which dips at the front."""
    x, y, z = points.T
    return np.asarray(y - 1.44 - 0.4 * z - 0.016 * np.logaddexp(0, (np.abs(x) - 0.068) / 0.01))


def _draped(tights: Mesh, skin: Mesh) -> Mesh:
    """Bridge the body's hollows as cloth does, and let the legs hang straight."""
    x, y, _ = tights.points.T
    free = ramp(above_collar(tights.points), 0.0, -0.05) * ramp(np.abs(x), 0.45, 0.38)
    free *= ramp(y, 0.02, 0.08)
    cloth = tights.moved(tights.blurred(tights.points, 3, 0.5 * free)).swollen(0.003)
    sunk = np.maximum(0.004 - cloth.height_above(skin), 0)[:, None]
    cloth = cloth.swollen(cloth.blurred(sunk, 3))
    trunk = ramp(y, 0.72, 0.9) * ramp(np.abs(x), 0.19, 0.12) * ramp(y, 1.4, 1.32)
    for _ in range(400):
        normals = cloth.normals()
        pull = cloth.blurred(cloth.points, 1) - cloth.points
        cloth = cloth.swollen(np.maximum((pull * normals).sum(1), 0) * free * (0.02 + 0.98 * trunk))
    points = cloth.points.copy()
    axis = np.stack([np.sign(x) * 0.085, y, np.full_like(y, 0.0)], 1)
    radial = (points - axis) * (1, 0, 1)
    radius = np.linalg.norm(radial, axis=1)
    wanted = np.logaddexp(radius / 0.006, np.interp(y, (0.1, 0.5), (0.056, 0.064)) / 0.006) * 0.006
    points += radial * ((wanted / radius - 1) * ramp(y, 0.7, 0.55))[:, None]
    return cloth.moved(cloth.blurred(points, 4, 0.5 * free * (0.4 + 0.6 * trunk)))


def _turned_in(garment: Mesh, edges: Ints, under: Mesh) -> Mesh:
    """Return the thickness of a hem, and a shaded lining from it to what is worn beneath."""
    normals = garment.normals()
    lining = garment.points - normals * (garment.height_above(under).clip(0)[:, None] + 0.008)
    band = garment.extruded(edges, garment.points - normals * 0.003, lining)
    shade = np.repeat([0.9, 0.6, 0.3], len(band.points) // 3)
    return replace(band, colours=band.colours * shade[:, None])


def _collar(shirt: Mesh, edges: Ints, skin: Mesh) -> Mesh:
    """Return a band from the shirt to the neck, closed across it so that the head can be hidden."""
    neck = skin.cut(above_collar(skin.points)).swollen(0.004)
    loop = neck.points[neck.rim()[:, 0]]
    loop = loop[np.abs(above_collar(loop)) < 0.01]
    centre = (loop.min(0) + loop.max(0)) / 2
    known, wanted = (np.arctan2(p[:, 0], p[:, 2] - centre[2]) for p in (loop, shirt.points))
    ring = np.stack([np.interp(wanted, known, axis, period=2 * np.pi) for axis in loop.T], 1)
    inward = centre - ring
    rings = (ring + inward * k - (0, drop, 0) for k, drop in ((0, 0), (0.1, 0), (0.999, 0.004)))
    return shirt.extruded(edges, *rings)


def _shirt(cloth: Mesh, skin: Mesh) -> dict[str, Mesh]:
    def within_hems(mesh: Mesh) -> Floats:
        return np.minimum(SLEEVE_M - np.abs(mesh.points[:, 0]), mesh.points[:, 1] - _SHIRT_HEM_M)

    x, y, _ = cloth.points.T
    ease = 0.003 + 0.007 * ramp(y, 1.15, 0.95) + 0.006 * ramp(np.abs(x), 0.22, SLEEVE_M)
    shirt = cloth.swollen(ease)
    shirt = shirt.cut(np.minimum(within_hems(shirt), -0.02 - above_collar(shirt.points)))
    rim = shirt.rim()
    at_neck = within_hems(shirt)[rim[:, 0]] > 0.05
    depth = within_hems(shirt) - 0.016
    trim = shirt.cut(-depth) + _turned_in(shirt, rim[~at_neck], skin)
    trim += _collar(shirt, rim[at_neck], skin)
    return {"shirt": shirt.cut(depth).following(skin), "shirt_trim": trim.following(skin)}


def _trousers(cloth: Mesh, skin: Mesh) -> Mesh:
    y = cloth.points[:, 1]
    trousers = cloth.cut(np.minimum(y - _TROUSER_HEM_M, _SHIRT_HEM_M + 0.04 - y)).following(skin)
    weights, y = trousers.weights.copy(), trousers.points[:, 1]
    # The hem goes with the foot, so that it still meets the shoe on a longer or shorter shin.
    for side, outward in (("Left", -1), ("Right", 1)):
        cuff = 0.85 * np.clip((0.26 - y) / (0.26 - _TROUSER_HEM_M), 0, 1) ** 2
        cuff *= trousers.points[:, 0] * outward > 0
        weights *= 1 - cuff[:, None]
        weights[:, BONE[side + "Foot"]] += cuff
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
    rays = globe(np.linspace(0, 180, 19), 20) * size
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
    cloth = _draped(tights, skin)
    y = tights.points[:, 1]
    socks = tights.swollen(-0.004).cut(np.minimum(y - 0.05, 0.13 - y)).following(skin)
    return _shirt(cloth, skin) | {"trousers": _trousers(cloth, skin), "socks": socks} | _shoes(skin)
