"""An animation of a generated body beside the true one."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pygame
from PIL import Image

from python_backend.analysis.normalise import heading_of
from python_backend.body.posture import BASE
from python_backend.body.skeleton import JOINT_COUNT, PARENT
from python_backend.core.errors import LimbwiseError
from python_backend.core.motion import Motion, as_pose
from python_backend.core.patient import GENERATED, MEASURED
from python_backend.formats.output import replacing
from python_backend.viewer.figure import BACKGROUND, ORIGINS, View

MAX_SECONDS = 30.0
_PANE = (300, 380)
_FRAME_S = 0.06


def check_name(path: Path) -> None:
    if path.suffix.lower() != ".gif":
        raise LimbwiseError(f"An animation's name must end in .gif, and {path.name} does not.")


def draw_beside(path: Path, made: Motion, true: Motion, phantom: frozenset[int]) -> None:
    """Write a GIF of the first `MAX_SECONDS`, with the `phantom` joints in their own colour."""
    check_name(path)
    pictures = _pictures(made, true, phantom)
    with replacing(path) as scratch:
        next(pictures).save(
            scratch, save_all=True, append_images=pictures, duration=_FRAME_S * 1000, loop=0
        )


def _pictures(made: Motion, true: Motion, phantom: frozenset[int]) -> Iterator[Image.Image]:
    rows = np.flatnonzero(np.isfinite(made.positions[:, BASE, 0]))
    times = made.times[rows]
    wanted = np.arange(times[0], min(times[-1], times[0] + MAX_SECONDS) + 1e-6, _FRAME_S)
    rows = rows[np.searchsorted(times, wanted).clip(max=len(rows) - 1)]
    floor_m = np.quantile(made.positions[rows, :, 1].min(axis=1), 0.2) - 0.03
    turn_degrees = 115.0 - np.degrees(np.angle(heading_of(made.positions[rows]).mean()))
    pygame.font.init()
    font, screen = pygame.font.Font(None, 24), pygame.Surface((2 * _PANE[0], _PANE[1]))
    for row in rows:
        screen.fill(BACKGROUND)
        x, _, z = made.positions[row, BASE]
        for place, (title, motion) in enumerate((("Generated", made), ("True", true))):
            pane = screen.subsurface(place * _PANE[0], 0, *_PANE)
            points = motion.positions[row] - (0.0, floor_m, 0.0)
            shown = np.isfinite(points).all(axis=1) & (true.states[row] > 0 if place else True)
            colours = [
                ORIGINS[GENERATED if joint in phantom and not place else MEASURED]
                if shown[joint] and shown[PARENT[joint]]
                else None
                for joint in range(JOINT_COUNT)
            ]
            view = View(pane, (x, 0.9, z), turn_degrees, 2.3)
            view.floor()
            view.body(as_pose(np.nan_to_num(points)), colours)
            view.finish()
            pane.blit(font.render(title, True, ORIGINS[MEASURED]), (12, 10))
        picture = Image.frombytes("RGB", screen.get_size(), pygame.image.tobytes(screen, "RGB"))
        yield picture.quantize(32, Image.Quantize.FASTOCTREE, dither=Image.Dither.NONE)
