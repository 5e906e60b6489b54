"""Motion files in and out. Each format's module is imported when a file needs it."""

from contextlib import closing
from importlib import import_module
from pathlib import Path

from python_backend.core.errors import FormatError
from python_backend.core.motion import Motion
from python_backend.formats.motion.untracked import as_labelled
from python_backend.formats.text import read_blocks, unpacked

__all__ = ["read_motion", "write_motion"]

_READERS = {".amc": "acclaim", ".bvh": "bvh", ".c3d": "c3d", ".json": "pose_json", ".trc": "trc"}
_WRITERS = {".csv": "pose_table", ".json": "pose_json", ".bvh": "bvh_writer", ".trc": "trc"}


def read_motion(path: Path) -> Motion:
    """Read any motion file or recording, plain or compressed, in metres with y up.

    Tables (pose tables and Kinect exports) are told apart by content, the rest by extension.
    """
    path = Path(path)
    suffix = unpacked(path).suffix.lower()
    if suffix == ".asf":
        raise FormatError(f"{path} is a skeleton with no motion. Give the .amc file beside it.")
    if suffix == ".mcap":
        from python_backend.formats.recording import recorded_motion

        return recorded_motion(path)
    module = _READERS.get(suffix) or _kind_of_table(path)
    motion: Motion = import_module(f"{__name__}.{module}").read(path)
    return as_labelled(path, motion) if module in ("bvh", "trc") else motion


def write_motion(path: Path, motion: Motion) -> None:
    """Write a pose table (.csv), .json, .bvh or .trc; compressed if .gz, .xz or .bz2 follows."""
    path = Path(path)
    module = _WRITERS.get(unpacked(path).suffix.lower())
    if module is None:
        raise FormatError(
            f"Cannot tell what format to write {path} in. End its name with one of: "
            f"{', '.join(_WRITERS)}."
        )
    if not len(motion):
        raise FormatError(f"There are no frames to write to {path}. Check the input.")
    import_module(f"{__name__}.{module}").write(path, motion)


def _kind_of_table(path: Path) -> str:
    from python_backend.formats.motion.pose_table import has_header

    with closing(read_blocks(path)) as blocks:
        return "pose_table" if has_header(next(blocks, "")) else "kinect"
