"""A folder of still images, one per frame."""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image

from python_backend.core.errors import FormatError
from python_backend.formats.signals.signal import Array, Signal

SUFFIXES = {".png", ".jpg", ".jpeg", ".bmp", ".tif", ".tiff"}


def read_images(folder: Path) -> Signal:
    files = sorted((f for f in folder.iterdir() if f.suffix.lower() in SUFFIXES), key=_counting)
    if not files:
        raise FormatError(f"{folder} holds no images. Name the folder that has the frames in it.")

    def frames() -> Iterator[Array]:
        for file in files:
            yield _grey(file)

    return Signal.of_frames((len(files), *_grey(files[0]).shape), frames, kind="bmode")


def _counting(file: Path) -> list[str]:
    return [part.zfill(20) for part in re.split(r"(\d+)", file.name.lower())]


def _grey(file: Path) -> Array:
    with Image.open(file) as image:
        return np.asarray(image.convert("L"))
