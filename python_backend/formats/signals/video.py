"""Video files, decoded one frame at a time."""

from collections.abc import Iterator
from pathlib import Path

from python_backend.core.errors import require
from python_backend.formats.signals.signal import Array, Signal

SUFFIXES = {".mp4", ".avi", ".mov", ".mkv", ".webm", ".m4v", ".mpg", ".mpeg", ".wmv"}


def read_video(path: Path) -> Signal:
    av = require("av", "ultrasound")

    def frames() -> Iterator[Array]:
        with path.open("rb") as file, av.open(file) as container:
            for frame in container.decode(video=0):
                yield frame.to_ndarray(format="gray")

    with path.open("rb") as file, av.open(file) as container:
        stream = container.streams.video[0]
        rate = float(stream.average_rate) if stream.average_rate else None
        count = sum(packet.size > 0 for packet in container.demux(stream))
        shape = (count, stream.height, stream.width)
    return Signal.of_frames(shape, frames, rate=rate, kind="bmode")
