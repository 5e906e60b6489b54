import numpy as np
import pytest
from msgspec import msgpack
from msgspec.structs import replace

from python_backend.core.errors import FormatError
from python_backend.formats import recording
from python_backend.formats.motion import read_motion
from python_backend.formats.recording import Recorder, Recording, VisitHeader
from tests.bodies import LEFT_ARM, exercising, stream

HEADER = VisitHeader(LEFT_ARM, "file", False, 1)
FRAMES = stream(exercising(1))


def record(path, monkeypatch, header=HEADER):
    monkeypatch.setattr(recording, "_MOST_QUEUED", 9)  # Many chunks, as in real time.
    recorder = Recorder(path, header)
    for frame in FRAMES:
        recorder.add("frame", frame.time_s, msgpack.encode(frame))
        recorder.catch_up()
    recorder.close()
    return path.read_bytes()


def test_a_recording_cut_anywhere_reads_as_far_as_it_goes(tmp_path, monkeypatch):
    whole, path = record(tmp_path / "whole.mcap", monkeypatch), tmp_path / "cut.mcap"
    counts = []
    for size in [*range(len(whole) // 2, len(whole), 97), len(whole) - 1]:
        path.write_bytes(whole[:size])
        frames = list(Recording(path).frames())
        assert frames == FRAMES[: len(frames)]
        counts.append(len(frames))
    assert counts == sorted(counts)
    assert 0 < counts[0] < counts[-1] == len(FRAMES)


def test_a_flipped_bit_never_changes_a_frame_unnoticed(tmp_path, monkeypatch):
    whole, path = record(tmp_path / "whole.mcap", monkeypatch), tmp_path / "bad.mcap"
    refused = 0
    for place in range(0, len(whole), 331):
        path.write_bytes(whole[:place] + bytes([whole[place] ^ 16]) + whole[place + 1 :])
        try:
            assert list(Recording(path).frames()) == FRAMES
        except FormatError:
            refused += 1
    assert refused > 50


def test_a_newer_format_or_another_file_gets_a_message(tmp_path, monkeypatch):
    record(tmp_path / "new.mcap", monkeypatch, replace(HEADER, version=99))
    with pytest.raises(FormatError, match="Upgrade Limbwise"):
        Recording(tmp_path / "new.mcap")
    (tmp_path / "text.mcap").write_text("time,x\n" * 9)
    with pytest.raises(FormatError, match="not a Limbwise recording"):
        Recording(tmp_path / "text.mcap")


def test_as_motion_it_has_a_row_a_sample_and_the_phantom_is_not_tracked(tmp_path, monkeypatch):
    record(tmp_path / "visit.mcap", monkeypatch)
    motion = read_motion(tmp_path / "visit.mcap")
    assert len(motion) == 30
    assert motion.positions[-1, :13] == pytest.approx(np.array(FRAMES[-1].pose())[:13])
    assert set(np.flatnonzero(motion.states[-1] == 0)) == LEFT_ARM.missing_joints
