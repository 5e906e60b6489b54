"""Body motion from a C3D file's points."""

from pathlib import Path

from python_backend.core.motion import Motion
from python_backend.formats.c3d import read_c3d
from python_backend.formats.motion import markers
from python_backend.formats.motion.space import Y, Z


def read(path: Path) -> Motion:
    """Read the joints, estimating their centres where the file has only markers."""
    c3d = read_c3d(path)
    markers.check_one_person(path, c3d.labels)
    unit = "".join(c3d.texts.get("POINT:UNITS", [])[:1]) or "mm"
    up = Y if c3d.texts.get("POINT:Y_SCREEN") == ["+Y"] else Z
    return markers.to_motion(path, c3d.times, markers.landmarks(c3d.labels, c3d.points), unit, up)
