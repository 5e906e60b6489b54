"""Writes a recording that Unity plays with no backend.

python -m unity_project.tools.tape                       the bundled one, from the simulated patient
python -m unity_project.tools.tape VISIT.mcap OUT.bytes  any visit
"""

import gzip
import sys
from math import inf
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from msgspec import msgpack
from msgspec.structs import replace

from python_backend.core.errors import LimbwiseError
from python_backend.core.events import Event, Vibrated
from python_backend.core.frame import Frame
from python_backend.core.patient import Patient
from python_backend.core.scene import Scene
from python_backend.formats.output import replacing
from python_backend.formats.recording import Recording
from python_backend.link.hub import Hub
from python_backend.link.messages import PROTOCOL, Hello, Report
from python_backend.session.visit import run_visit
from unity_project.tools.metas import PACKAGE

BUNDLED = PACKAGE / "Runtime" / "Resources" / "Limbwise" / "Rehearsal.bytes"
VERSION = 1
_RATE_HZ = 30
_SCRIPT = """
def exercise(session):
    session.phantom.mirror()
    session.show_mirror()
    session.say("This is a recording of the simulated patient.")
    for _ in range(4):
        with session.trial("reach"):
            session.wait_for(session.show_target(for_="phantom").touched, seconds=10)
            session.rest(0.4)
        session.rest(2)
"""


def _rounded(floats: bytes) -> bytes:
    """Drop the digits that nobody can see, so that the rest compresses."""
    return bytes((np.round(np.frombuffer(floats, "<f4") * 2048) / 2048 + 0.0).astype("<f4"))


def _welcome() -> bytes:
    said: list[bytes] = []
    Hub(lambda _, data: said.append(data)).receive(
        0.0, b"", msgpack.encode(Hello(PROTOCOL, "tape"))
    )
    return said[0]


def convert(visit: Path, out: Path) -> None:
    """Write the visit's exercise as gzipped msgpack: [version, messages, frames].

    Each message and frame is [seconds, the bytes that the backend would send].
    """
    recording, reports = Recording(visit), msgpack.Decoder(Event | Scene)
    messages, frames, start_s, due_s = [(0.0, _welcome())], [], inf, 0.0
    for topic, time_s, data in recording.messages("frame", "event"):
        played_s = max(time_s - start_s, 0.0)
        if topic == "event":
            report = recording.decode(reports, data)
            if isinstance(report, Scene) and report.status == "running":
                start_s = min(start_s, time_s)
            if start_s < inf and not isinstance(report, Vibrated):
                messages.append((played_s, msgpack.encode(Report(len(messages), report))))
        elif start_s < inf and played_s >= due_s:
            frame = msgpack.decode(data, type=Frame)
            rounded = {
                "rotations": _rounded(frame.rotations),
                "positions": _rounded(frame.positions),
            }
            frames.append((played_s, msgpack.encode(replace(frame, **rounded))))
            due_s = played_s + 0.95 / _RATE_HZ
    if not frames:
        raise LimbwiseError(f"The exercise never began in {visit}. Give another recording.")
    with replacing(out) as path:
        path.write_bytes(gzip.compress(msgpack.encode((VERSION, messages, frames)), mtime=0))


def rehearse(out: Path = BUNDLED, port: int = 25555) -> None:
    with TemporaryDirectory() as folder:
        script, visit = Path(folder, "rehearsal.py"), Path(folder, "rehearsal.mcap")
        script.write_text(_SCRIPT, "utf-8")
        patient = Patient(("left_arm",), posture="seated")
        run_visit(script, "sim", patient, port=port, record=visit, fast=True, seed=1)
        convert(visit, out)


if __name__ == "__main__":
    try:
        if len(sys.argv) == 1:
            rehearse()
        elif len(sys.argv) == 3:
            convert(Path(sys.argv[1]), Path(sys.argv[2]))
        else:
            sys.exit(__doc__)
    except LimbwiseError as error:
        sys.exit(str(error))
