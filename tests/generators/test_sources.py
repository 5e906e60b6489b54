"""Choosing and blending what moves the phantom."""

import subprocess
import sys

import numpy as np
import pytest

from python_backend.body.skeleton import Joint
from python_backend.core.errors import LimbwiseError
from python_backend.core.patient import GENERATED, Patient
from python_backend.core.scene import PhantomStyle
from python_backend.formats.motion import read_motion, write_motion
from python_backend.formats.recording import Recording
from python_backend.session.offline import generate
from python_backend.session.visit import run_visit
from tests.bodies import LEFT_ARM, distances, exercising, moved, posed, poses_of
from tests.visits import write_script

WEAK_ARM = Patient((), ("left_arm",))


def lift(motion, patient, **sources):
    gain = sources.pop("gain", 1.0)
    pose = generate(motion, patient, PhantomStyle(sources, gain)).positions[-1]
    _, y, z = pose[Joint.ElbowLeft] - pose[Joint.ShoulderLeft]
    return np.arctan2(-z, -y)


def test_a_weak_limbs_own_movement_is_amplified_and_can_be_blended_with_the_mirror():
    motion = posed([0.0], ElbowLeft=(0.3, 0, 0), ElbowRight=(1.3, 0, 0))
    assert lift(motion, WEAK_ARM, own=1.0, gain=3.0) == pytest.approx(0.9, abs=0.05)
    assert lift(motion, WEAK_ARM, own=0.5, mirror=0.5) == pytest.approx(0.8, abs=0.05)


def test_a_missing_limb_has_no_movement_to_amplify():
    with pytest.raises(LimbwiseError, match="--affected"):
        lift(posed([0.0]), LEFT_ARM, own=1.0)


def test_a_script_changes_source_mid_exercise_with_no_jump(tmp_path, port):
    write_motion(tmp_path / "body.csv", exercising(14))
    overhead = moved(posed(np.arange(30) / 30, noise=0.001, ElbowLeft=(2.6, 0, 0)), 90, size=0.8)
    write_motion(tmp_path / "overhead.csv", overhead)
    body = """
        session.phantom.mirror(); session.rest(2)
        session.phantom.learned(); session.rest(2)
        session.phantom.recorded("overhead.csv"); session.rest(3)
        session.phantom.amplified(1.5); session.rest(2)
        session.phantom.blend(learned=0.5, recorded=0.5, own=0.2); session.rest(0.2)
        session.phantom.relax()
    """
    script, path = write_script(tmp_path, body), tmp_path / "visit.mcap"
    run_visit(script, tmp_path / "body.csv", WEAK_ARM, port=port, fast=True, record=path)
    frames = list(Recording(path).frames())
    wrist = poses_of(frames)[:, Joint.WristLeft]
    assert distances(wrist[1:], wrist[:-1]).max() < 0.07
    assert wrist[round(6.5 * 90), 1] > 1.7
    assert {frame.joint_provenance[Joint.WristLeft] for frame in frames} == {GENERATED}


def test_a_recording_exports_the_measured_motion_and_not_the_predicted(tmp_path, port):
    write_motion(tmp_path / "body.csv", exercising(3))
    for lead_s in (0.0, 0.12):
        record = tmp_path / f"{lead_s}.mcap"
        run_visit(
            "mirror_reach",
            tmp_path / "body.csv",
            LEFT_ARM,
            port=port,
            fast=True,
            record=record,
            lead_s=lead_s,
        )
    shown = [poses_of(Recording(tmp_path / f"{s}.mcap").frames()) for s in (0.0, 0.12)]
    plain, ahead = (read_motion(tmp_path / f"{s}.mcap").positions for s in (0.0, 0.12))
    assert distances(*shown)[:, Joint.WristRight].max() > 0.08
    assert distances(plain, ahead)[:, Joint.WristRight].max() < 1e-4


def test_the_shipped_walk_runs_without_torch(tmp_path, port):
    path = tmp_path / "walk.mcap"
    code = (
        "import sys; sys.modules['torch'] = None; from python_backend.cli.main import main; main()"
    )
    visit = (
        "run walk_with_arms --body sim --missing both_legs --standing --headless --fast --seconds 8"
    )
    command = [sys.executable, "-c", code, *visit.split(), "--port", str(port), "--record", path]
    subprocess.run(command, check=True, capture_output=True)
    ankles = poses_of(Recording(path).frames())[360:, [Joint.AnkleLeft, Joint.AnkleRight]]
    assert np.ptp(ankles[:, 0, 2] - ankles[:, 1, 2]) > 0.7
    assert ankles[..., 1].min() > 0.04
