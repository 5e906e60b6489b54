"""Ultrasound and EMG recordings, whatever their format, as one lazy `Signal`."""

from pathlib import Path

from python_backend.core.errors import FormatError
from python_backend.formats.signals import arrays, images, video
from python_backend.formats.signals.signal import Labels, Signal

__all__ = ["Labels", "Signal", "read_signal"]


def read_signal(path: Path | str) -> Signal:
    """Open a recording. Frames are read only as `Signal.chunks` is gone through."""
    path = Path(path)
    if not path.exists():
        raise FormatError(f"There is nothing at {path}. Check the path.")
    if path.is_dir():
        return images.read_images(path)
    if path.suffix.lower() in video.SUFFIXES:
        return video.read_video(path)
    return arrays.read_npy(path)
