"""A skinned triangle mesh, and the few operations that tailoring needs."""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.spatial import KDTree

from python_backend.body.humanoid import BONE, BONE_COUNT

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]


def unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12))


def ramp(values: Floats, start: float, end: float) -> Floats:
    """Return 0 at `start`, easing to 1 at `end`."""
    t = np.clip((values - start) / (end - start), 0.0, 1.0)
    return np.asarray(t * t * (3 - 2 * t))


@dataclass(frozen=True)
class Mesh:
    points: Floats
    weights: Floats  # A column for each Humanoid bone.
    colours: Floats  # Linear, multiplying the material's colour.
    faces: Ints

    @classmethod
    def grid(cls, points: Floats, bone: str, closed: bool = True) -> "Mesh":
        """Join rows of points into a sheet, or a tube if `closed`, that follows one bone."""
        index = np.arange(points[..., 0].size).reshape(points.shape[:2])
        if closed:
            index = np.hstack([index, index[:, :1]])
        corners = index[:-1, :-1], index[:-1, 1:], index[1:, 1:], index[1:, :-1]
        flat = points.reshape(-1, 3)
        weights = np.zeros((len(flat), BONE_COUNT))
        weights[:, BONE[bone]] = 1.0
        _, first, same = np.unique(flat.round(7), axis=0, return_index=True, return_inverse=True)
        faces = first[same.ravel()][triangles(np.stack(corners, -1))]  # A pole is one point.
        faces = faces[(faces != np.roll(faces, 1, axis=1)).all(1)]
        return cls(flat, weights, np.ones_like(flat), faces).only(faces)

    def __add__(self, other: "Mesh") -> "Mesh":
        faces = np.vstack([self.faces, other.faces + len(self.points)])
        return _from_rows(np.vstack([self._rows(), other._rows()]), faces)

    def _rows(self) -> Floats:
        return np.hstack([self.points, self.weights, self.colours])

    def moved(self, points: Floats) -> "Mesh":
        return replace(self, points=points)

    def swollen(self, metres: Floats | float) -> "Mesh":
        return self.moved(self.points + self.normals() * np.reshape(metres, (-1, 1)))

    def only(self, faces: Ints) -> "Mesh":
        """Return these faces, without the points that they do not use."""
        return _from_rows(self._rows(), faces)

    def share(self, *words: str) -> Floats:
        """Return each point's weight on the bones with any of these words in their name."""
        bones = [bone for name, bone in BONE.items() if any(word in name for word in words)]
        return np.asarray(self.weights[:, bones].sum(1))

    def following(self, other: "Mesh") -> "Mesh":
        """Return this mesh with the weights of the nearest part of `other`."""
        distances, nearest = KDTree(other.points).query(self.points, 6)
        shares = 1 / (distances + 1e-4) ** 2
        weights = np.einsum("pn,pnb->pb", shares, other.weights[nearest])
        return replace(self, weights=weights / weights.sum(1, keepdims=True))

    def height_above(self, other: "Mesh") -> Floats:
        """Return how far each point lies outside `other`."""
        nearest = KDTree(other.points).query(self.points, 3)[1]
        heights = (self.points[:, None] - other.points[nearest]) * other.normals()[nearest]
        return np.asarray(heights.sum(-1).mean(1))

    def mirrored(self) -> "Mesh":
        """Return this mesh on the other side of the body."""
        twins = [
            BONE[n.replace("Left", "Right") if "Left" in n else n.replace("Right", "Left")]
            for n in BONE
        ]
        points = self.points * (-1, 1, 1)
        return Mesh(points, self.weights[:, twins], self.colours, self.faces[:, ::-1])

    def normals(self) -> Floats:
        a, b, c = self.points[self.faces.T]
        total = np.zeros_like(self.points)
        np.add.at(total, self.faces, np.cross(b - a, c - a)[:, None])
        return unit(total)

    def edges(self) -> Ints:
        return self.faces[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2)

    def rim(self) -> Ints:
        """Return the edges that have a face on one side only."""
        edges = self.edges()
        keys = edges @ (len(self.points), 1)
        return edges[~np.isin(edges @ (1, len(self.points)), keys)]

    def blurred(self, values: Floats, steps: int, amount: Floats | float = 0.5) -> Floats:
        """Move each point's values `amount` of the way to its neighbours' mean, `steps` times."""
        start, end = self.edges().T
        links = sparse.csr_array((np.ones(len(start)), (start, end)), (len(self.points),) * 2)
        links = links + links.T
        count = links.sum(1)[:, None]
        for _ in range(steps):
            mean = links @ values / np.maximum(count, 1)
            values = values + (mean - values) * np.reshape(amount, (-1, 1)) * (count > 0)
        return values

    def cut(self, field: Floats) -> "Mesh":
        """Return the part where `field` is positive, cutting faces along its zero line."""
        rows = list(self._rows())
        crossings: dict[tuple[int, int], int] = {}
        inside = (field > 0)[self.faces]
        faces = self.faces[inside.all(1)].tolist()
        for face in self.faces[inside.any(1) & ~inside.all(1)].tolist():
            outline = []
            for a, b in zip(face, face[1:] + face[:1]):
                if field[a] > 0:
                    outline.append(a)
                if (field[a] > 0) != (field[b] > 0):
                    outline.append(crossings.setdefault((min(a, b), max(a, b)), len(rows)))
                    if outline[-1] == len(rows):
                        t = np.clip(field[a] / (field[a] - field[b]), 0.02, 0.98)
                        rows.append(rows[a] + (rows[b] - rows[a]) * t)
            faces += [[outline[0], b, c] for b, c in pairwise(outline[1:])]
        return _from_rows(np.array(rows), np.array(faces))

    def extruded(self, edges: Ints, *rings: Floats) -> "Mesh":
        """Return a band from `edges` through each ring, which holds a place for every point."""
        layers = (self.points, *rings)
        rows = np.vstack([self.moved(layer)._rows() for layer in layers])
        a, b = edges.T
        step = len(self.points)
        quads = [np.stack([b, a, a + step, b + step], -1) + i * step for i in range(len(rings))]
        return _from_rows(rows, triangles(np.array(quads)))


def _from_rows(rows: Floats, faces: Ints) -> Mesh:
    used, renumbered = np.unique(faces, return_inverse=True)
    rows = rows[used]
    return Mesh(rows[:, :3], rows[:, 3:-3], rows[:, -3:], renumbered.reshape(-1, 3))


def triangles(quads: Ints) -> Ints:
    return quads[..., [0, 1, 2, 0, 2, 3]].reshape(-1, 3)


def globe(latitudes: Floats, meridians: int) -> Floats:
    """Return rows of unit vectors, at these angles in degrees from +z."""
    down = np.radians(latitudes)[:, None]
    around = -np.linspace(0, 2 * np.pi, meridians, endpoint=False)
    x, y = np.sin(down) * np.cos(around), np.sin(down) * np.sin(around)
    return np.stack([x, y, np.broadcast_to(np.cos(down), x.shape)], -1)


def strongest(weights: Floats) -> Floats:
    """Keep four bones a point. Taking the fifth's weight off all of them leaves no steps."""
    kept = np.maximum(weights - np.sort(weights, axis=1)[:, -5:-4], 0.0)
    kept[kept < 1e-3] = 0.0
    return np.asarray(kept / kept.sum(1, keepdims=True))
