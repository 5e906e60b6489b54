"""How well the movements of a calibration separate, by the plane method's safety index and PCA."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont
from scipy.spatial.distance import cdist

from python_backend.core.errors import LimbwiseError
from python_backend.formats.output import replacing
from python_backend.generators.muscle.bmode.planes import filtered_features, settled_rows
from python_backend.generators.muscle.decoder import Calibration
from python_backend.generators.muscle.lag import principal_axes
from python_backend.generators.muscle.targets import Floats, Form

# Okabe and Ito's colours, which stay apart for colour-blind readers.
_COLOURS = ("#555555", "#E69F00", "#56B4E9", "#009E73", "#0072B2", "#D55E00", "#CC79A7", "#F0E442")
_PANEL, _MARGIN = 420, 40


@dataclass(frozen=True, slots=True)
class Separation:
    names: tuple[str, ...]  # Rest, where there is one, and each movement.
    safety: Floats  # Cluster i's greatest spread over its distance from j. Small is good.
    points: Floats  # Frames × the first three principal components.
    clusters: NDArray[np.intp]  # For each point, an index into `names`.

    @classmethod
    def of(cls, calibration: Calibration) -> Self:
        features, _, valid = filtered_features(calibration)
        layout, levels = calibration.layout, calibration.targets
        if layout.form is Form.CONTINUOUS:
            levels = (levels - layout.low) / np.maximum(np.ptp(levels, axis=0), 1e-12)
        on, off = levels > 0.8, levels < 0.2
        clear = (on | off).all(axis=1) & (on.sum(axis=1) <= 1)
        rows = valid & clear & calibration.learn & settled_rows(calibration)
        labels = on[rows] @ np.arange(1, on.shape[1] + 1)
        present, clusters = np.unique(labels, return_inverse=True)
        if len(present) < 2:
            raise LimbwiseError(
                "The picture needs rest and movements made one at a time. "
                "Calibrate that way, or leave the picture out."
            )
        features = features[rows] - features[rows].mean(axis=0)
        groups = [features[labels == label] for label in present]
        means = np.array([group.mean(axis=0) for group in groups])
        distances = cdist(means, means)
        widths = np.array([[group.std(axis=0).max()] for group in groups])
        points = np.zeros((len(features), 3))
        axes = principal_axes(features, 3)
        points[:, : axes.shape[1]] = features @ axes
        names = tuple(("rest", *layout.outputs)[label] for label in present)
        return cls(names, widths / np.where(distances > 0, distances, np.inf), points, clusters)

    def draw(self, path: Path) -> None:
        """Save a PNG: two views of the components, and each movement's nearest neighbour."""
        height = _PANEL + 3 * _MARGIN + 24 * len(self.names)
        image = Image.new("RGB", (2 * _PANEL + 3 * _MARGIN, height), "white")
        pen, font = ImageDraw.Draw(image), ImageFont.load_default(15)
        low, span = self.points.min(axis=0), np.ptp(self.points, axis=0)
        placed = _PANEL / 2 + (self.points - low - span / 2) / span.max() * (_PANEL - 30)
        for panel, upward in enumerate((1, 2)):
            left = _MARGIN + panel * (_PANEL + _MARGIN)
            pen.rectangle((left, _MARGIN, left + _PANEL, _MARGIN + _PANEL), outline="#999999")
            title = f"Principal component 1 across, {upward + 1} up"
            pen.text((left, _MARGIN - 24), title, "black", font)
            for point, cluster in zip(placed, self.clusters):
                self._dot(pen, left + point[0], _MARGIN + _PANEL - point[upward], cluster, 3)
        top = _PANEL + _MARGIN + 20
        heading = "Safety index: a movement's spread over its distance from the nearest other."
        pen.text((_MARGIN, top), f"{heading} Lower is better.", "black", font)
        for i, name in enumerate(self.names):
            y, nearest = top + 30 + 24 * i, int(self.safety[i].argmax())
            self._dot(pen, _MARGIN + 7, y + 9, i, 7)
            line = f"{name}: {self.safety[i, nearest]:.1%}, nearest to {self.names[nearest]}"
            pen.text((_MARGIN + 24, y), line, "black", font)
        with replacing(path) as scratch:
            image.save(scratch, "PNG")

    @staticmethod
    def _dot(pen: ImageDraw.ImageDraw, x: float, y: float, cluster: int, radius: int) -> None:
        box = (x - radius, y - radius, x + radius, y + radius)
        pen.ellipse(box, _COLOURS[cluster % len(_COLOURS)])
